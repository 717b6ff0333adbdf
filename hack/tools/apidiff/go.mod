module github.com/putless/putless/hack/tools/apidiff

go 1.26.0

tool github.com/putless/putless/hack/tools/apidiff

require (
	golang.org/x/exp v0.0.0-20260410095643-746e56fc9e2f
	golang.org/x/tools v0.52.0
)

require (
	golang.org/x/mod v0.42.0 // indirect
	golang.org/x/sync v0.24.0 // indirect
)
