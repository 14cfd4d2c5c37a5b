URL ?= https://example.com
HOST ?= $(firstword $(subst /, ,$(lastword $(subst ://, ,$(URL)))))
LINT_VERSION := 2.16.0
# An installed golangci-lint of that version is used as it is, because compiling one takes minutes.
LINT = $(if $(filter $(LINT_VERSION),$(shell golangci-lint version --short 2>/dev/null)),golangci-lint,go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION))
# The integration tests with the most concurrency inside one glass process.
RACE_TESTS := TestSessionConcurrentStartWithLongPath|TestSessionCallCancellation|TestKillSwitchInterruptsRunningSession|TestMCPSessions|TestMCPPolicyConfirmIsOneTokenForTheServer|TestInputInFrames|TestCrawlScope

export CGO_ENABLED = 0
# The tag leaves out a Markdown library that slows every start.
BUILD := -trimpath -tags urfave_cli_no_docs

.PHONY: build install open chrome check-node test-tools test test-integration test-race lint cross soak bench docs

build: ## Build bin/glass
	go build $(BUILD) -o bin/glass ./cmd/glass

install: chrome ## Install glass into GOBIN, and install Chrome if it is missing
	go install $(BUILD) ./cmd/glass

open: chrome build ## Open URL under the hardened preset and print its outline
	bin/glass --policy hardened --policy-allow-host '$(HOST)' $(FLAGS) navigate '$(URL)'

chrome:
	@scripts/install-chrome

check-node:
	@scripts/check-node

test-tools: check-node
	@scripts/install-packages chromium chromium-headless-shell chromium-sandbox iproute2 postgresql xvfb xauth

test: test-tools ## Run all tests except the soak tests
	go test -timeout 45m ./...

test-integration: test-tools ## Run the tests of the built binary
	go test -timeout 45m ./integration

test-race: export CGO_ENABLED = 1
test-race: test-tools ## Run the package tests, and RACE_TESTS against the binary, with the race detector
	@command -v "$$(go env CC)" >/dev/null || scripts/install-packages gcc libc6-dev
	@for name in $(subst |, ,$(RACE_TESTS)); do grep -q "^func $$name(" integration/*_test.go || { echo "RACE_TESTS: $$name does not exist"; exit 1; }; done
	go test -race $$(go list ./... | grep -v '/integration$$')
	go test -race ./integration -run '^($(RACE_TESTS))$$'

lint: check-node ## Check Go code and page scripts
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "Run gofmt on: $$unformatted"; exit 1; }
	go vet -tags soak ./...
	$(LINT) run
	for scripts in browser/internal/injected/src internal/frontend/dashboard/web bench/node; do \
		(cd $$scripts && npm install --no-package-lock --no-audit --no-fund --ignore-scripts && npm run check) || exit 1; \
	done

cross: ## Vet and build for the other systems
	for system in darwin windows; do GOOS=$$system go vet ./... && GOOS=$$system go build -o /dev/null ./cmd/glass || exit 1; done

soak: test-tools ## Run the soak tests
	go test -tags soak -timeout 90m -run Soak ./...

bench: chrome check-node ## Benchmark glass against other tools
	go run ./bench

docs: ## Regenerate the reference pages
	go test ./internal/frontend/cli -run TestGeneratedDocs -update
	go test ./integration -run TestMCPToolList -update
