//go:build e2e

package stores_test

import (
	"strings"
	"testing"

	"github.com/viewrank/viewrank/internal/board/boardtest"
	"github.com/viewrank/viewrank/internal/storage/storetest"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestRealStores(t *testing.T) {
	t.Parallel()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	mysql := testserver.NewMySQL(t, testserver.MySQLOptions{})
	mariadb := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: true})
	postgres, pooled := testserver.NewSQL(t, testserver.EnginePostgres), testserver.NewSQL(t, testserver.EnginePgBouncer)
	for name, stores := range map[string]struct {
		sql   testserver.SQL
		redis string
	}{
		"MySQL alone":           {mysql, ""},
		"MariaDB alone":         {mariadb, ""},
		"MySQL with Redis":      {mysql, redis.URL()},
		"PostgreSQL alone":      {postgres, ""},
		"PostgreSQL with Redis": {postgres, redis.URL()},
		"PgBouncer alone":       {pooled, ""},
		"PgBouncer with Redis":  {pooled, redis.URL()},
		"MariaDB with Redis":    {mariadb, redis.URL()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Run("boards agree with a model", func(t *testing.T) {
				t.Parallel()
				boardtest.Run(t, viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags(
					"--database-url="+stores.sql.NewDatabase(t), "--redis-url="+patient(stores.redis), "--redis-prefix="+strings.ReplaceAll(name, " ", "-"),
				)), uint64(len(name)))
			})
			storetest.Run(t, func(t *testing.T) storetest.Backend {
				t.Helper()
				return storetest.Backend{DatabaseURL: stores.sql.NewDatabase(t), RedisURL: stores.redis}
			})
		})
	}
}

// patient keeps a busy machine from looking like a hung Redis.
func patient(redisURL string) string {
	if redisURL == "" {
		return ""
	}
	return redisURL + "?timeout=1m"
}
