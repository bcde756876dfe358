# The e2e and bench targets need real servers; `make tools` installs them, and the linter, on Debian.

.PHONY: build test examples e2e soak scale lint generate bench tools

LINT = PATH="$$(go env GOPATH)/bin:$$PATH" golangci-lint run

build:
	go build -o viewrank .

test:
	go test ./...

# Each is a module of its own.
examples:
	set -e; for module in examples/*/; do (cd $$module; go mod tidy -diff; go vet ./...; go test ./...; $(LINT)); done

# One package at a time, so that load tests do not starve each other; never from the cache,
# which does not know that the viewrank program or a server has changed.
e2e:
	go test -tags e2e -p 1 -count 1 -timeout 30m ./...

# A million views through 100 kills of real servers.
soak:
	go test -tags e2e -count 1 -timeout 1h -v ./e2e/faults -run TestKilledFlushers -views 1000000 -kills 100

# Times a flush and a rebuild of POSTS posts.
POSTS ?= 100000
scale:
	go test -tags e2e -count 1 -timeout 1h -v ./e2e/operate -run TestScale -posts $(POSTS)

lint:
	$(LINT)

generate:
	go generate ./...

bench:
	go run ./bench

tools:
	.ci/install
