//go:build e2e

package faults_test

import (
	"context"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
)

// sqlSite is a database that the test reaches as root, with none of viewrank's timeouts.
type sqlSite struct {
	t      *testing.T
	server testserver.SQL
	url    string
}

func (s sqlSite) name() string { return path.Base(s.url) }

// hold runs statements in a transaction, and returns the function that commits it.
func (s sqlSite) hold(statements ...string) (release func()) {
	s.t.Helper()
	tx, err := s.server.Root().BeginTx(s.t.Context(), nil)
	require.NoError(s.t, err)
	for _, statement := range append([]string{s.server.Enter(s.url)}, statements...) {
		_, err := tx.ExecContext(s.t.Context(), statement)
		require.NoError(s.t, err)
	}
	return func() { require.NoError(s.t, tx.Commit()) }
}

func (s sqlSite) exec(statements ...string) { s.hold(statements...)() }

func (s sqlSite) number(query string, args ...any) (n int64) {
	s.t.Helper()
	require.NoError(s.t, s.server.Root().QueryRowContext(s.t.Context(), query, args...).Scan(&n))
	return n
}

// awaitWaiting waits until n statements like the pattern are running.
func (s sqlSite) awaitWaiting(pattern string, n int64) {
	s.t.Helper()
	running, args := "SELECT COUNT(*) FROM information_schema.processlist WHERE db = ? AND info LIKE ? AND id <> CONNECTION_ID()", []any{s.name(), pattern}
	if _, isPostgres := s.server.(*testserver.Postgres); isPostgres {
		running, args = "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE $1", args[1:]
	}
	for deadline := time.Now().Add(time.Minute); s.number(running, args...) < n; time.Sleep(breather) {
		require.True(s.t, time.Now().Before(deadline), "gave up waiting for %s", pattern)
	}
}

func (s sqlSite) open() *database.DB {
	return site.New(s.t, site.Options{DatabaseURL: s.url}).OpenDB()
}

// migrate opens the database as a starting server does.
func (s sqlSite) migrate() error {
	ctx, cancel := context.WithTimeout(s.t.Context(), longestDelay)
	defer cancel()
	db, err := database.Open(ctx, database.Config{URL: s.url})
	if err != nil {
		return err
	}
	return db.Close()
}

// undoWriterAge leaves a migration to do that alters view_writers.
func (s sqlSite) undoWriterAge() {
	s.exec("ALTER TABLE view_writers DROP COLUMN noticed", "DELETE FROM viewrank_migrations WHERE version_id >= 6")
}
