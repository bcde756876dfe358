# The e2e and bench targets need real servers; `make tools` installs them, and the linter, on Debian.

.PHONY: build test race examples e2e e2e-postgres soak scale lint generate bench tools

LINT = PATH="$$(go env GOPATH)/bin:$$PATH" golangci-lint run
E2E = go test -tags e2e -p 1 -count 1 -timeout 30m

build:
	go build -o viewrank .

test:
	go test ./...

# SQLite's code, translated from C, runs many times slower under the detector, and is not ours to check.
race:
	CGO_ENABLED=1 go test -race -gcflags='modernc.org/sqlite/lib=-race=false' $(FLAGS) ./...

# Each is a module of its own.
examples:
	set -e; for module in examples/*/; do (cd $$module; go mod tidy -diff; go vet ./...; go test ./...; $(LINT)); done

# One package at a time, so that load tests do not starve each other; never from the cache,
# which does not know that the viewrank program or a server has changed.
e2e:
	$(E2E) $$(grep -rl --include='*_test.go' '^//go:build e2e' . | xargs dirname | sort -u)

# The fault and sale tests that turn on the database, on PostgreSQL directly and through PgBouncer.
ON_SQL = 'SQLOutage|SQLAndRedis|SQLAlone|KilledFlushers|Merging|Locks|Connections|Together|Dump|Restored'
e2e-postgres:
	set -e; for sql in postgres pgbouncer; do VIEWRANK_TEST_SQL=$$sql $(E2E) ./e2e/faults ./e2e/sale -run $(ON_SQL); done

# A million views through 100 kills of real servers: during flushes, and again during merges and corrections.
soak:
	go test -tags e2e -count 1 -timeout 1h -v ./e2e/faults -run 'KilledFlushers|Merging' -views 1000000 -kills 100 -corrections 10 -views-between 10000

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
