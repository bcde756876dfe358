//go:build e2e

package released_test

import (
	"database/sql"
	"fmt"
	"net/url"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/testserver"
)

func TestMySQLWithRedis(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]testserver.MySQLOptions{"MySQL": {}, "MariaDB": {MariaDB: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := loadDump(t, "mysql-redis", testserver.NewMySQL(t, options).NewDatabase(t))
			server := serve(t, database, loadRedis(t, "mysql-redis", testserver.NewRedis(t, testserver.RedisOptions{}).Addr()))
			assertBuffered(t, server)
			assertWhole(t, server, "mysql-redis")
		})
	}
}

// loadDump runs a fixture's dump in an empty database, and returns the flag that names it.
func loadDump(t *testing.T, fixture, address string) string {
	t.Helper()
	u, err := url.Parse(address)
	require.NoError(t, err)
	db, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s?multiStatements=true", u.User, u.Host, u.Path))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), read(t, fixture, "dump.sql"))
	require.NoError(t, err)
	return "--database-url=" + address
}
