//go:build e2e

package faults_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

func TestReadsAreExactWhileTwoServersFlush(t *testing.T) {
	t.Parallel()
	tr, _ := onRedis(t, 2)
	tr.startLoad()
	tr.awaitFlushes(20)
	tr.site.MustRun("rebuild")
	tr.site.MustRun("check")
	tr.awaitFlushes(20)
	tr.assertExact()
	tr.assertLive()
	tr.assertAllAnswered()
}

// dropReplies loses n replies on a link, and leaves it faulty.
func (tr *trial) dropReplies(link *testserver.Proxy, n int, rate float64, containing string) {
	tr.t.Helper()
	n += link.Dropped()
	link.DropReplies(rate, containing)
	tr.await("replies to be dropped", func() bool { return link.Dropped() >= n })
}

func TestRepliesDroppedOnBothLinks(t *testing.T) {
	t.Parallel()
	for _, window := range []string{countEveryView, "--dedupe-window=1h"} {
		t.Run(window, func(t *testing.T) {
			t.Parallel()
			redis, url := testserver.NewRedis(t, testserver.RedisOptions{}), sqlServer.NewDatabase(t)
			toRedis := testserver.NewProxy(t, testserver.ProxyOptions{Target: redis.Addr(), Seed: 1})
			toSQL := testserver.NewProxy(t, testserver.ProxyOptions{Target: sqlServer.Addr(), Seed: 2})
			tr := newTrial(t, site.Options{DatabaseURL: url, RedisURL: redis.URL()}, 2,
				window, "--database-url", toSQL.Reroute(url), "--redis-url", toRedis.Reroute(redis.URL()))
			epoch := tr.position().Epoch
			tr.startLoad()

			tr.dropReplies(toSQL, 10, 0.5, "COMMIT")
			tr.dropReplies(toRedis, 100, 0.1, "")
			tr.dropReplies(toSQL, 20, 0.05, "")
			tr.dropReplies(toRedis, 30, 0.7, "")
			toRedis.DropReplies(0, "")
			toSQL.DropReplies(0, "")
			tr.awaitCounted(round)
			tr.assertExact()
			assert.Equal(t, epoch, tr.position().Epoch, "a lost reply is not a lost Redis")
		})
	}
}

func TestRepliesDroppedOnSQLAlone(t *testing.T) {
	t.Parallel()
	url := sqlServer.NewDatabase(t)
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: sqlServer.Addr()})
	tr := newTrial(t, site.Options{DatabaseURL: url}, 1, countEveryView, "--database-url", link.Reroute(url))
	tr.startLoad()
	tr.dropReplies(link, 40, 0.3, "COMMIT")
	tr.dropReplies(link, 60, 0.05, "")
	link.DropReplies(0, "")
	tr.awaitCounted(300)
	tr.assertExact()
	tr.assertLive()
}

func TestSQLOutage(t *testing.T) {
	t.Parallel()
	own, redis := testserver.NewSQL(t, testserver.Chosen()), testserver.NewRedis(t, testserver.RedisOptions{})
	buffered := newTrial(t, site.Options{DatabaseURL: own.NewDatabase(t), RedisURL: redis.URL()}, 2, countEveryView)
	alone := newTrial(t, site.Options{DatabaseURL: own.NewDatabase(t)}, 1, countEveryView)
	buffered.startLoad()
	alone.startLoad()
	buffered.awaitFlushes(5)

	own.Stop()
	buffered.awaitCounted(2 * round)
	alone.awaitQueued(round)
	ready, _ := buffered.servers[0].Get("/readyz")
	alive, _ := buffered.servers[0].Get("/livez")
	assert.Equal(t, http.StatusServiceUnavailable, ready)
	assert.Equal(t, http.StatusOK, alive)

	require.NoError(t, own.Start(t.Context()))
	buffered.awaitFlushes(3)
	alone.awaitCounted(300)
	for _, tr := range []*trial{buffered, alone} {
		tr.assertExact()
		tr.assertLive()
		tr.assertQuiet()
		assert.Equal(t, tr.books().sent, tr.books().accepted(), "every view is taken")
	}
}
