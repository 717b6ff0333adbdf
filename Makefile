BIN      ?= bin
PKGS     ?= ./...
BENCH    ?= .
FUZZTIME ?= 5000x
HISTORIES ?= 100000
SHARDS    ?= $(shell getconf _NPROCESSORS_ONLN)
# The build tags of tests that need programs of their own. Lint and vet cover them too.
TAGS     := controllers,editor,installers,prometheus
PUTLESS_CORPUS ?= ../shared/corpus

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
IMAGE     ?= putless:latest
ARCH      ?= $(shell go env GOARCH)

# The race detector needs a C compiler. CI passes RACE=-race, so it fails rather than run without.
RACE ?= $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC | cut -d' ' -f1) >/dev/null && echo -race)

.PHONY: help both-ends compat bench build dist image test-editor test-install test-teardown demo test test-quick prometheus corpus soak fuzz lint rules-lint vet generate tidy verify control-plane

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/putless
	go build -o "$(BIN)/putless" ./cmd/putless

dist: ## Build dist/putless-OS-ARCH for each of PLATFORMS, with checksums
	@hack/dist.sh dist "$(VERSION)" $(PLATFORMS)

image: tool-mkimage ## Write IMAGE for ARCH to dist/putless-image-ARCH.tar, and check it; needs no Docker
	@hack/dist.sh dist/image "$(VERSION)" linux/$(ARCH)
	@"$(BIN)/mkimage" -binary dist/image/putless-linux-$(ARCH) -arch $(ARCH) -version "$(VERSION)" -tag "$(IMAGE)" -out dist/putless-image-$(ARCH).tar

demo: build ## Run the demo; ARGS passes flags, as in ARGS='-f my.yaml --hold'
	@"$(BIN)/putless" demo $(ARGS)

test: control-plane ## Run all tests, all but the simulation with the race detector; PKGS and ARGS narrow them
	@[ -n "$(RACE)" ] || echo "Testing without the race detector, which needs cgo and a C compiler."
	@RACE="$(RACE)" PKGS="$(PKGS)" hack/test.sh $(ARGS)

test-quick: ## Run the tests that need no API server, less the simulation; ARGS passes flags
	go test -short ./pkg/... ./test/docs $(ARGS)

test-install: export PUTLESS_KUBERNETES = $(shell sed -n 's/^kubeVersion: ">=\(.*\)\.0-0"/\1/p' config/chart/Chart.yaml)
test-install: control-plane ## Test the chart, the kustomizations and the admission policy, with helm and kustomize, on the oldest Kubernetes that works
	HELM="$$(hack/program.sh helm)" KUSTOMIZE="$$(hack/program.sh kustomize)" KUBECTL="$$(hack/program.sh kubectl)" \
		go test -count=1 -tags installers -run '^Test(Admission|Chart|Kustomization|Component)' ./test/install ./pkg/proxy $(ARGS)

test-editor: ## Test putless schema with the real yaml-language-server, which npm installs
	npm install --prefix "$(BIN)/npm" --no-save --no-package-lock --no-audit --no-fund --ignore-scripts --silent yaml-language-server@1.19.2
	YAML_LANGUAGE_SERVER="$$(cd "$(BIN)" && pwd)/npm/node_modules/.bin/yaml-language-server" go test -count=1 -timeout 5m -tags editor ./test/editor $(ARGS)

test-teardown: control-plane ## Test the deletion of namespaces and CRDs, with the real kube-controller-manager
	@hack/program.sh kube-controller-manager
	go test $(RACE) -count=1 -timeout 30m -tags controllers ./test/teardown $(ARGS)

prometheus: control-plane ## Test the dashboard and the alerts on a real Prometheus, installed if need be
	@hack/prometheus.sh
	go test -count=1 -tags prometheus ./test/prometheus $(ARGS)

corpus: ## Replay the recorded ARM traffic in PUTLESS_CORPUS
	@if [ -d "$(PUTLESS_CORPUS)" ]; then \
		PUTLESS_CORPUS="$$(cd "$(PUTLESS_CORPUS)" && pwd)" go test -count=1 -timeout 45m -v -run '^TestCorpus' \
			$$(grep -rl --include='*_test.go' '^func TestCorpus' . | sed 's|/[^/]*$$||' | sort -u); \
	else \
		echo "No corpus at $(PUTLESS_CORPUS), so no corpus test ran. Set PUTLESS_CORPUS to its directory."; \
	fi

compat: tool-apidiff control-plane ## Check that what each release promised and stored still works, and list the intended breaks
	go test -C hack/tools/apidiff .
	go build ./test/compat/testdata/*/example
	go test -C test/compat $(RACE) $(ARGS) -apidiff "$$(cd "$(BIN)" && pwd)/apidiff"

soak: ## Play HISTORIES random histories of one resource, and a fifth as many of each other sort, in SHARDS processes; ARGS passes flags
	go test -c -o "$(BIN)/simulation.test" ./test/simulation
	@# One process per core, since each history seeds the process's jitter. The seeds lie too far apart to meet.
	binary="$$(cd "$(BIN)" && pwd)/simulation.test" && cd test/simulation && play() { seq $(SHARDS) | GOMAXPROCS=1 xargs -P $(SHARDS) -I SHARD \
		"$$binary" -test.timeout 6h -test.v -test.run "$$1" -rapid.seed=SHARD000000000000 -rapid.checks=$$((($$2 + $(SHARDS) - 1) / $(SHARDS))) $(ARGS); } && \
		play '^TestAzureEndsUpAsUnderAlwaysPut$$' $(HISTORIES) && play '^TestNothingInAStack|^TestNoValueOfSomeoneElses|^TestNoWritePasses' $$(($(HISTORIES) / 5))

bench: control-plane ## Run the benchmarks for a quarter of an hour, and print their tables; LONG=1 adds three hours of others, and BENCH picks some
	PUTLESS_CORPUS="$$(cd "$(PUTLESS_CORPUS)" 2>/dev/null && pwd)" go test -v -run '^$$' -bench '$(BENCH)' ./pkg/fingerprint
	PUTLESS_CORPUS="$$(cd "$(PUTLESS_CORPUS)" 2>/dev/null && pwd)" PUTLESS_LONG="$(LONG)" go test -v -run '^$$' -bench '$(BENCH)' $(if $(LONG),,-skip '^BenchmarkProxy$$') -benchtime 1x -timeout 5h -p 1 ./pkg/proxy ./test/bench

fuzz: ## Run each fuzz target for FUZZTIME
	@hack/fuzz.sh $(FUZZTIME)

both-ends: ## Build a program that imports the library with the oldest Kubernetes libraries, and with the newest
	@hack/both-ends.sh

lint: tool-golangci-lint ## Run golangci-lint on all code
	"$(BIN)/golangci-lint" run --allow-parallel-runners --build-tags $(TAGS) $(PKGS)
	lint="$$(cd "$(BIN)" && pwd)/golangci-lint" && for tool in apidiff dashboard mkimage; do \
		(cd hack/tools/$$tool && "$$lint" run --allow-parallel-runners) || exit; done

rules-lint: ## Hold the built-in rules to their ADRs and cases
	go run ./cmd/putless rules lint

vet: ## Run go vet
	go vet -tags $(TAGS) $(PKGS)

generate: tool-controller-gen tool-dashboard ## Write the deep copies, the CRDs and the role from the Go source, the dashboard, and the manifests from the chart
	"$(BIN)/controller-gen" object paths=./pkg/api/...
	"$(BIN)/controller-gen" crd paths=./pkg/api/... output:crd:dir=config/crd
	"$(BIN)/controller-gen" rbac:roleName=putless paths=./pkg/... output:rbac:dir=config/rbac
	"$(BIN)/controller-gen" object crd paths=./test/example output:crd:dir=test/example/crd
	"$(BIN)/controller-gen" object crd paths=./test/dropin/cluster output:crd:dir=test/dropin/crd
	"$(BIN)/dashboard" >config/grafana/dashboard.json
	hack/manifests.sh

tidy: ## Tidy every go.mod
	@for mod in go.mod hack/tools/*/go.mod; do (cd "$$(dirname "$$mod")" && go mod tidy) || exit; done

verify: ## Check that generated files are current and every go.mod is tidy
	@hack/verify.sh

control-plane: ## Find or fetch kube-apiserver and etcd, and print their paths
	@hack/control-plane.sh

# Each tool has a module of its own under hack/tools. Go itself knows when one needs building.
tool-%:
	@mkdir -p "$(BIN)" && GOBIN="$$(cd "$(BIN)" && pwd)" go install -C hack/tools/$* tool
