BIN      ?= bin
PKGS     ?= ./...
FUZZTIME ?= 5000x
PUTLESS_CORPUS ?= ../shared/corpus

# The race detector needs a C compiler. CI passes RACE=-race, so it fails rather than run without.
RACE ?= $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC | cut -d' ' -f1) >/dev/null && echo -race)

.PHONY: help build demo test corpus soak fuzz lint rules-lint vet generate tidy verify control-plane

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/putless
	go build -o "$(BIN)/putless" ./cmd/putless

demo: build ## Run the demo; ARGS passes flags, as in ARGS='-f my.yaml --hold'
	@"$(BIN)/putless" demo $(ARGS)

test: control-plane ## Run all tests, with the race detector; PKGS and ARGS narrow them
	@[ -n "$(RACE)" ] || echo "Testing without the race detector, which needs cgo and a C compiler."
	go test $(RACE) -timeout 45m $(PKGS) $(ARGS)

corpus: ## Replay the recorded ARM traffic in PUTLESS_CORPUS
	@if [ -d "$(PUTLESS_CORPUS)" ]; then \
		PUTLESS_CORPUS="$$(cd "$(PUTLESS_CORPUS)" && pwd)" go test -count=1 -timeout 45m -v -run '^TestCorpus' \
			$$(grep -rl --include='*_test.go' '^func TestCorpus' . | sed 's|/[^/]*$$||' | sort -u); \
	else \
		echo "No corpus at $(PUTLESS_CORPUS), so no corpus test ran. Set PUTLESS_CORPUS to its directory."; \
	fi

soak: ## Compare putless with always-PUT over 100,000 random histories
	go test -count=1 -timeout 6h -v -run '^TestAzureEndsUpAsUnderAlwaysPut$$' ./test/simulation -rapid.checks=100000

fuzz: ## Run each fuzz target for FUZZTIME
	@hack/fuzz.sh $(FUZZTIME)

lint: tool-golangci-lint ## Run golangci-lint on all code
	"$(BIN)/golangci-lint" run --allow-parallel-runners $(PKGS)

rules-lint: ## Hold the built-in rules to their ADRs and cases
	go run ./cmd/putless rules lint

vet: ## Run go vet
	go vet $(PKGS)

generate: tool-controller-gen ## Write the deep copies, the CRD and the role from the Go source
	"$(BIN)/controller-gen" object paths=./pkg/api/...
	"$(BIN)/controller-gen" crd paths=./pkg/api/... output:crd:dir=config/crd
	"$(BIN)/controller-gen" rbac:roleName=putless paths=./pkg/... output:rbac:dir=config/rbac

tidy: ## Tidy every go.mod
	@for mod in go.mod hack/tools/*/go.mod; do (cd "$$(dirname "$$mod")" && go mod tidy) || exit; done

verify: ## Check that generated files are current and every go.mod is tidy
	@hack/verify.sh

control-plane: ## Find or fetch kube-apiserver and etcd, and print their paths
	@hack/control-plane.sh

# Each tool has a module of its own under hack/tools. Go itself knows when one needs building.
tool-%:
	@mkdir -p "$(BIN)" && GOBIN="$$(cd "$(BIN)" && pwd)" go install -C hack/tools/$* tool
