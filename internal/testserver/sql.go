package testserver

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"testing"
)

// SQL is a database server of any engine.
type SQL interface {
	// Addr is the host:port in its URLs.
	Addr() string
	// CreateDatabase makes an empty place for a site, and returns its database-url. NewDatabase is the same for a test.
	CreateDatabase(ctx context.Context) (string, error)
	NewDatabase(tb testing.TB) string
	// Root is a pool of connections that may do anything.
	Root() *sql.DB
	// Enter returns the statement that has a transaction of Root work on a site's tables.
	Enter(databaseURL string) string
	// Copy makes one site's tables hold what another's do, as a dump would.
	Copy(ctx context.Context, fromURL, toURL string) error
	// Stop ends the server without warning. What it had committed is there after Start.
	Stop()
	Start(ctx context.Context) error
	Close()
}

// Engine names a kind of SQL.
type Engine string

// The engines. PgBouncer is PostgreSQL behind it, in transaction mode.
const (
	EngineMySQL     Engine = "mysql"
	EngineMariaDB   Engine = "mariadb"
	EnginePostgres  Engine = "postgres"
	EnginePgBouncer Engine = "pgbouncer"
)

// Chosen returns the engine that VIEWRANK_TEST_SQL names, or MySQL.
func Chosen() Engine { return Engine(cmp.Or(os.Getenv("VIEWRANK_TEST_SQL"), string(EngineMySQL))) }

// StartSQL starts a server on its defaults.
func StartSQL(ctx context.Context, engine Engine) (SQL, error) {
	switch engine {
	case EngineMySQL, EngineMariaDB:
		return StartMySQL(ctx, MySQLOptions{MariaDB: engine == EngineMariaDB})
	case EnginePostgres, EnginePgBouncer:
		return StartPostgres(ctx, PostgresOptions{Pooled: engine == EnginePgBouncer})
	}
	return nil, fmt.Errorf("there is no engine %q", engine)
}

// NewSQL is StartSQL for a test.
func NewSQL(tb testing.TB, engine Engine) SQL {
	tb.Helper()
	return forTest(tb, StartSQL, engine)
}

func newDatabase(tb testing.TB, server SQL) string {
	tb.Helper()
	u, err := server.CreateDatabase(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return u
}

// execAll runs statements on one connection.
func execAll(ctx context.Context, root *sql.DB, statements ...string) error {
	conn, err := root.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
