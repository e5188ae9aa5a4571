GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint demo bench

build:
	CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/dsh-doctor

# The first run installs a real Harness; `go test -short ./...` does without one.
# No cached results: Go cannot see that a test depends on the programs that it starts.
test: node_modules/.package-lock.json
	go test -count=1 -timeout=40m ./...

lint: node_modules/.package-lock.json
	$(GOLANGCI_LINT) run
	GOOS=linux go vet ./...
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./...
	npm run --silent lint

demo: build
	go run ./tools/demo

# ONLY picks sections, as in `make bench ONLY="scan recover"`.
bench: build
	go run ./tools/bench $(ONLY)

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
