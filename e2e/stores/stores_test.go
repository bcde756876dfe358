//go:build e2e

package stores_test

import (
	"testing"

	"github.com/viewrank/viewrank/internal/storage/storetest"
	"github.com/viewrank/viewrank/internal/testserver"
)

func TestRealStores(t *testing.T) {
	t.Parallel()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	mysql := testserver.NewMySQL(t, testserver.MySQLOptions{})
	mariadb := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: true})
	for name, stores := range map[string]struct {
		sql   *testserver.MySQL
		redis string
	}{
		"MySQL alone":        {mysql, ""},
		"MariaDB alone":      {mariadb, ""},
		"MySQL with Redis":   {mysql, redis.URL()},
		"MariaDB with Redis": {mariadb, redis.URL()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storetest.Run(t, func(t *testing.T) storetest.Backend {
				t.Helper()
				return storetest.Backend{DatabaseURL: stores.sql.NewDatabase(t), RedisURL: stores.redis}
			})
		})
	}
}
