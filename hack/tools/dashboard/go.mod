module github.com/putless/putless/hack/tools/dashboard

go 1.26.0

tool github.com/putless/putless/hack/tools/dashboard

require github.com/grafana/grafana-foundation-sdk/go v0.0.22
