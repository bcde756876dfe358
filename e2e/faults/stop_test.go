//go:build e2e

package faults_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

func TestLastFlushOnSIGTERM(t *testing.T) {
	t.Parallel()
	tr, _ := onRedis(t, 2, neverFlush)
	tr.persistent = true
	tr.startLoad()
	tr.awaitCounted(round)
	require.Zero(t, tr.stored().total())

	before := tr.books().counted
	require.NoError(t, tr.servers[0].Stop(t.Context()))
	stored := tr.stored()
	tr.assertBetween(before, stored, tr.books().sent)

	tr.awaitCounted(round)
	tr.stopLoad()
	require.NoError(t, tr.servers[1].Stop(t.Context()))
	assert.Equal(t, tr.books().sent, tr.stored())
	tr.site.MustRun("check")
}

func TestStopWhileRedisIsHung(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 2, countEveryView)
	tr.startLoad()
	tr.awaitFlushes(3)
	require.NoError(t, redis.Pause())
	tr.awaitQueued(round)
	tr.stopLoad()
	for _, server := range tr.servers {
		require.NoError(t, server.Stop(t.Context()))
	}
	assert.Positive(t, tr.db.Read.ParkedCall.Query().CountX(t.Context()), "an unanswered call is kept")

	require.NoError(t, redis.Resume())
	tr.servers = []*site.Server{tr.site.Start()}
	tr.assertExact()
	assert.Zero(t, tr.db.Read.ParkedCall.Query().CountX(t.Context()))
}

func TestStopWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	url, redis := sqlServer.NewDatabase(t), testserver.NewRedis(t, testserver.RedisOptions{})
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: sqlServer.Addr()})
	tr := newTrial(t, site.Options{DatabaseURL: url, RedisURL: redis.URL()}, 1, countEveryView, "--database-url", link.Reroute(url))
	server := tr.servers[0]
	tr.send(100, server)
	tr.site.MustRun("flush")
	redis.Stop()
	for range 20 {
		tr.send(1000, server)
	}
	require.EqualValues(t, 20_000, tr.books().queued.total())

	link.DropReplies(0.05, "")
	require.NoError(t, server.Stop(t.Context()))
	assert.Equal(t, tr.books().sent, tr.stored())

	require.NoError(t, redis.Start(t.Context()))
	tr.servers = []*site.Server{tr.site.Start()}
	tr.assertExact()
}
