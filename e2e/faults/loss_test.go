//go:build e2e

package faults_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

// assertSurvives runs a loss of Redis under load. It may cost the views that were
// not in SQL when it began and were sent before the servers recovered, and no others.
func (tr *trial) assertSurvives(loss func()) {
	tr.t.Helper()
	tr.startLoad()
	tr.awaitFlushes(5)
	least := tr.stored()
	loss()
	tr.awaitFlushes(5)
	tr.awaitEmptyQueues()
	atRecovery := tr.books().sent
	tr.awaitCounted(round)

	stored := tr.settle()
	sent := tr.books().sent
	for post := range least {
		least[post] += sent[post] - atRecovery[post]
	}
	tr.assertBetween(least, stored, sent)
	tr.assertAllAnswered()
	tr.t.Logf("%d views lost", sent.total()-stored.total())
}

func TestRedisWiped(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 2, countEveryView)
	tr.assertSurvives(func() {
		require.NoError(t, redis.Client().FlushAll(t.Context()).Err())
		tr.awaitFlushes(3)
		require.NoError(t, redis.Restart(t.Context()))
	})
	const resets = "viewrank_redis_resets_total"
	assert.GreaterOrEqual(t, tr.servers[0].Metrics()[resets]+tr.servers[1].Metrics()[resets], 2.0)
}

func TestRedisRestartedFromAnOldSnapshot(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 2, countEveryView)
	tr.assertSurvives(func() {
		require.NoError(t, redis.Save(t.Context()))
		// The first restart goes back within the epoch, and the second to one that has ended.
		for range 2 {
			tr.awaitFlushes(5)
			require.NoError(t, redis.Restart(t.Context()))
		}
	})
}

// A server that is cut off does not see the last flushes. It must still not
// empty its queue into a Redis that came back without them.
func TestQueueOutlivesARollback(t *testing.T) {
	t.Parallel()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: redis.Addr()})
	tr := newTrial(t, site.Options{DatabaseURL: sqlServer.NewDatabase(t), RedisURL: redis.URL()}, 1,
		countEveryView, "--flush-interval=2s", "--redis-url", link.Reroute(redis.URL()))
	cutOff, other := tr.servers[0], tr.site.Start(neverFlush)
	require.NoError(t, redis.Save(t.Context()))
	link.Cut()
	tr.send(100, other)
	require.NoError(t, other.Stop(t.Context()))

	// Requests open the circuit breaker, so that the views are known not to have been sent.
	for range 3 {
		_, err := tr.read(cutOff)
		require.NoError(t, err)
	}
	tr.send(1000, cutOff)
	require.EqualValues(t, 1000, tr.books().queued.total())
	time.Sleep(3 * time.Second) // a flush interval, of which nothing shows outside
	require.NoError(t, redis.Restart(t.Context()))
	link.Restore()
	tr.assertExact()
}

func TestRedisLosesOneKey(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 2, countEveryView)
	tr.assertSurvives(func() {
		ctx, client := t.Context(), redis.Client()
		for _, key := range append(client.Keys(ctx, keyPrefix+"board:*").Val(), keyPrefix+"inbox", keyPrefix+"open", keyPrefix+"meta") {
			tr.await(key, func() bool { return client.Del(ctx, key).Val() == 1 })
			tr.awaitFlushes(2)
		}
	})
}

func TestRedisEvictsAtRandom(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 2, countEveryView)
	tr.assertSurvives(func() {
		ctx, client := t.Context(), redis.Client()
		require.NoError(t, client.ConfigSet(ctx, "maxmemory-policy", "allkeys-random").Err())
		require.NoError(t, client.ConfigSet(ctx, "maxmemory", "6mb").Err())
		// Another program fills the same Redis, until three epochs have ended.
		epochs, filler := map[int64]bool{}, 0
		tr.await("evictions", func() bool {
			filler++
			client.Set(ctx, fmt.Sprint("filler:", filler), make([]byte, 100<<10), 0)
			epochs[tr.position().Epoch] = true
			return len(epochs) > 3
		})
		require.NoError(t, client.ConfigSet(ctx, "maxmemory", "0").Err())
	})
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	group := testserver.NewSentinel(t, testserver.RedisOptions{Password: "for-the-test"})
	tr := newTrial(t, site.Options{DatabaseURL: sqlServer.NewDatabase(t), RedisURL: group.URL()}, 2, countEveryView)
	tr.assertSurvives(func() { require.NoError(t, group.Failover(t.Context())) })
	assert.Positive(t, tr.books().queued.total())
}
