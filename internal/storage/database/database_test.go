package database_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/viewrank/viewrank/internal/storage/database"
)

func TestMigrationsMatchTheSchema(t *testing.T) {
	t.Parallel()
	db, err := database.Open(t.Context(), database.Config{DataDir: filepath.Join(t.TempDir(), "a b#?%")})
	require.NoError(t, err)
	defer db.Close()
	var changes strings.Builder
	require.NoError(t, db.Write.Schema.WriteTo(t.Context(), &changes))
	assert.NotRegexp(t, "CREATE|ALTER|DROP", changes.String())
}

func TestServersMayStartTogether(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	identities := make([]string, 6)
	var starts errgroup.Group
	for i := range identities {
		starts.Go(func() error {
			db, err := database.Open(t.Context(), database.Config{DataDir: dir})
			if err != nil {
				return err
			}
			defer db.Close()
			site, err := db.Site(t.Context(), "UTC")
			if err == nil {
				identities[i] = site.Identity
			}
			return err
		})
	}
	require.NoError(t, starts.Wait())
	for _, identity := range identities {
		assert.Equal(t, identities[0], identity)
	}
}

func TestAnotherProgramsDatabaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, database.SQLiteFile)
	other, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	_, err = other.ExecContext(t.Context(), "CREATE TABLE Posts (id integer)")
	require.NoError(t, err)
	require.NoError(t, other.Close())
	before, err := os.ReadFile(path)
	require.NoError(t, err)

	_, err = database.Open(t.Context(), database.Config{DataDir: dir})
	require.ErrorContains(t, err, `already holds a table "posts"`)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	config := database.Config{DataDir: t.TempDir()}
	db, err := database.Open(t.Context(), config)
	require.NoError(t, err)
	_, err = db.Write.ExecContext(t.Context(), "INSERT INTO viewrank_migrations (version_id, is_applied) VALUES (999, 1)")
	require.NoError(t, err)
	require.NoError(t, db.Close())
	_, err = database.Open(t.Context(), config)
	assert.ErrorContains(t, err, "upgrade viewrank")
}

func TestParseMySQL(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"mysql://me:p%40ss%2F@db/site", "mysql://me:p%40ss%2F@db:3306/site?timeout=3s", "me:p@ss/@tcp(db)/site"} {
		config, err := database.ParseMySQL(address)
		require.NoError(t, err, address)
		assert.Equal(t, []string{"me", "p@ss/", "db:3306", "site"}, []string{config.User, config.Passwd, config.Addr, config.DBName})
	}
	for _, address := range []string{"mysql://me:hunter2@db", "postgres://me:hunter2@db/site", "mysql://me:hunter2/x@db/site", "me:hunter2@db", "me:hunter2@db/site"} {
		_, err := database.ParseMySQL(address)
		require.Error(t, err, address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
