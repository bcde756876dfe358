//go:build e2e

package sale_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

// The subtests share one server, which some of them stop, so they take turns.
func TestACrowdOnSQLAndRedis(t *testing.T) {
	sqlServer := testserver.NewSQL(t, testserver.Chosen())
	on := func(t *testing.T, redisURL string) *flashSale {
		return start(t, site.Options{DatabaseURL: sqlServer.NewDatabase(t), RedisURL: redisURL})
	}

	t.Run("no faults", func(t *testing.T) {
		f := on(t, testserver.NewRedis(t, testserver.RedisOptions{}).URL())
		f.finish()
		assert.Zero(t, f.servers[0].Metrics()["viewrank_sale_discarded_total"])
		assert.Positive(t, f.servers[0].Metrics()[`viewrank_sale_claims_total{status="SOLD_OUT"}`])
	})

	t.Run("kill -9 of a consumer", func(t *testing.T) {
		redis := testserver.NewRedis(t, testserver.RedisOptions{})
		f := on(t, redis.URL())
		f.rush(20)
		// With the sale's row locked, a consumer takes entries and cannot store them.
		require.NoError(t, f.servers[1].Pause())
		tx, err := f.db.Write.Tx(t.Context())
		require.NoError(t, err)
		require.NoError(t, tx.Sale.UpdateOneID(f.id).SetTitle("Locked").Exec(t.Context()))
		assert.Equal(t, "PENDING", f.claim(t.Context(), 0, "stranded"))
		stream := redis.Client().Keys(t.Context(), "*:claims").Val()
		require.Len(t, stream, 1)
		require.Eventually(t, func() bool {
			pending, err := redis.Client().XPending(t.Context(), stream[0], "orders").Result()
			return err == nil && pending.Count > 0
		}, patience, 20*time.Millisecond)
		f.servers[0].Kill()
		require.NoError(t, tx.Rollback())
		require.NoError(t, f.servers[1].Resume())
		require.Eventually(t, func() bool { return slices.Contains(f.buyers(), "stranded") }, patience, 50*time.Millisecond)

		require.NoError(t, f.servers[0].Start(t.Context()))
		f.rush(60, f.servers[1].Kill)
		require.NoError(t, f.servers[1].Start(t.Context()))
		f.finish()
		assert.Eventually(t, func() bool { return redis.Client().Exists(t.Context(), stream[0]).Val() == 0 }, patience, 50*time.Millisecond)
	})

	t.Run("dropped replies", func(t *testing.T) {
		redis := testserver.NewRedis(t, testserver.RedisOptions{})
		toRedis := testserver.NewProxy(t, testserver.ProxyOptions{Target: redis.Addr(), Seed: 1})
		toSQL := testserver.NewProxy(t, testserver.ProxyOptions{Target: sqlServer.Addr(), Seed: 2})
		f := start(t, site.Options{DatabaseURL: toSQL.Reroute(sqlServer.NewDatabase(t)), RedisURL: toRedis.Reroute(redis.URL())})
		toRedis.DropReplies(0.15, "{sale:")
		toSQL.DropReplies(0.4, "COMMIT")
		for f.next < stock {
			f.rush(5)
		}
		f.finish()
		assert.Positive(t, toRedis.Dropped())
		assert.Positive(t, toSQL.Dropped())
		assert.Subset(t, f.buyers(), f.told["PENDING"])
	})

	t.Run("an SQL outage", func(t *testing.T) {
		f := on(t, testserver.NewRedis(t, testserver.RedisOptions{}).URL())
		f.rush(60, sqlServer.Stop)
		f.rush(1000)
		assert.NotEmpty(t, f.told["PENDING"])
		assert.NotEmpty(t, f.told["SOLD_OUT"], "losers need no SQL")
		assert.GreaterOrEqual(t, f.servers[0].Metrics()["viewrank_sale_backlog"], 40.0)
		require.NoError(t, sqlServer.Start(t.Context()))
		f.finish()
		assert.Subset(t, f.buyers(), f.told["PENDING"])
	})

	t.Run("Redis wiped, rolled back and evicted", func(t *testing.T) {
		redis := testserver.NewRedis(t, testserver.RedisOptions{})
		f := on(t, redis.URL())
		wipe := func() { require.NoError(t, redis.Client().FlushAll(t.Context()).Err()) }
		f.rush(30, wipe, func() { require.NoError(t, redis.Save(t.Context())) })
		f.rush(30, func() {
			for _, key := range redis.Client().Keys(t.Context(), "*:claims").Val() {
				redis.Client().Del(t.Context(), key)
			}
		})
		f.rush(20, func() { require.NoError(t, redis.Restart(t.Context())) })
		for server := range f.servers {
			require.Eventually(t, func() bool { return f.claim(t.Context(), server, "patient") != "UNAVAILABLE" }, patience, 50*time.Millisecond)
		}
		f.rush(90, wipe)
		f.finish()
	})

	t.Run("Redis Cluster", func(t *testing.T) {
		cluster := testserver.NewCluster(t, testserver.RedisOptions{})
		f := on(t, cluster.URL())
		f.finish()
		for range 7 {
			f.open()
			assert.Equal(t, "CLAIMED", f.claim(t.Context(), 1, "ann"))
		}
		for _, node := range cluster.Nodes {
			assert.NotEmpty(t, node.Client().Keys(t.Context(), "*{sale:*").Val(), "sales spread over the nodes")
		}
	})

	t.Run("subjects that MySQL would take for one", func(t *testing.T) {
		f := on(t, "")
		subjects := []string{"ann", "Ann", "ann ", "ann  ", "ánn", "ann\x00", `a'b\`, strings.Repeat("😀", 255)}
		for server, want := range []string{"CLAIMED", "ALREADY_CLAIMED"} {
			for _, subject := range subjects {
				assert.Equal(t, want, f.claim(t.Context(), server, subject), "%q", subject)
			}
		}
		assert.ElementsMatch(t, subjects, f.buyers())
		f.rush(2 * stock)
		assert.Len(t, f.buyers(), stock, "the lock on the sale's row is enough without Redis")
		assert.Len(t, f.told["CLAIMED"], stock)
	})
}
