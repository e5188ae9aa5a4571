GOLANGCI_LINT ?= golangci-lint
# Set here so that only the command line changes it, not the environment.
VERSION =

.PHONY: build test test-windows race lint demo bench dist npm

build:
	CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/dsh-doctor

# The first run installs a real Harness; `go test -short ./...` does without one.
# No cached results: Go cannot see that a test depends on the programs that it starts.
test: node_modules/.package-lock.json
	go test -count=1 -timeout=60m ./...

# The short tests, built for Windows and run under Wine. The first run installs Wine unless the PATH has 10 or later.
test-windows:
	tools/wine/test

# Needs a C compiler. The second line runs a binary built with the race detector through its concurrent paths.
race: node_modules/.package-lock.json
	go test -race -short -count=1 ./internal/...
	GOFLAGS=-race go test -count=1 ./cmd/dsh-doctor -run TestTheBinaryHasNoDataRace

lint: node_modules/.package-lock.json
	$(GOLANGCI_LINT) run
	GOOS=linux go vet ./...
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./...
	npm run --silent lint

demo: build
	go run ./tools/demo

# ONLY picks sections, as in `make bench ONLY="scan recover"`.
bench: build node_modules/.package-lock.json
	go run ./tools/bench $(ONLY)

# Both write to dist/. VERSION overrides the version in the source, as in `make dist VERSION=1.2.3`.
PACK = go run ./tools/pack $(if $(VERSION),-version $(VERSION))

dist:
	$(PACK) dist

npm: node_modules/.package-lock.json
	$(PACK) npm

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
