//go:build e2e

package testserver_test

import (
	"database/sql"
	"net/url"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/testserver"
)

func TestRedisRestartsEmptyOrFromItsSnapshot(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := testserver.NewRedis(t, testserver.RedisOptions{})
	count := func() int64 { return server.Client().Incr(ctx, "n").Val() }

	require.EqualValues(t, 1, count())
	require.NoError(t, server.Restart(ctx))
	require.EqualValues(t, 1, count())
	require.NoError(t, server.Save(ctx))
	require.EqualValues(t, 2, count())
	require.NoError(t, server.Restart(ctx))
	require.EqualValues(t, 2, count())
}

func TestAFailedStartShowsTheLog(t *testing.T) {
	t.Parallel()
	_, err := testserver.StartRedis(t.Context(), testserver.RedisOptions{Config: []string{"no-such-setting 1"}})
	require.ErrorContains(t, err, "no-such-setting")
}

func TestSQLServers(t *testing.T) {
	t.Parallel()
	for name, mariaDB := range map[string]bool{"MySQL": false, "MariaDB": true} {
		t.Run(name+" keeps commits through a crash", func(t *testing.T) {
			t.Parallel()
			ctx := t.Context()
			server := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: mariaDB})
			db := openPlain(t, server.NewDatabase(t))
			_, err := db.ExecContext(ctx, "CREATE TABLE kept AS SELECT VERSION() AS version")
			require.NoError(t, err)

			server.Stop()
			require.Error(t, db.PingContext(ctx))
			require.NoError(t, server.Start(ctx))

			var version string
			require.NoError(t, db.QueryRowContext(ctx, "SELECT version FROM kept").Scan(&version))
			require.Equal(t, mariaDB, strings.Contains(version, "MariaDB"), version)
		})
		t.Run(name+" with TLS refuses plain connections", func(t *testing.T) {
			t.Parallel()
			server := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: mariaDB, TLS: true})
			var refusal *mysql.MySQLError
			require.ErrorAs(t, openPlain(t, server.NewDatabase(t)).PingContext(t.Context()), &refusal)
		})
	}
}

func openPlain(t *testing.T, databaseURL string) *sql.DB {
	t.Helper()
	u, err := url.Parse(databaseURL)
	require.NoError(t, err)
	db, err := sql.Open("mysql", u.User.String()+"@tcp("+u.Host+")"+u.Path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}
