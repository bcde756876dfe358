# The e2e and bench targets need real servers; `make tools` installs them, and the linter, on Debian.

.PHONY: build test e2e lint generate bench tools

build:
	go build -o viewrank .

test:
	go test ./...

# One package at a time, so that load tests do not starve each other; never from the cache,
# which does not know that the viewrank program or a server has changed.
e2e:
	go test -tags e2e -p 1 -count 1 -timeout 30m ./...

lint:
	PATH="$$(go env GOPATH)/bin:$$PATH" golangci-lint run

generate:
	go generate ./...

bench:
	go run ./bench

tools:
	.ci/install
