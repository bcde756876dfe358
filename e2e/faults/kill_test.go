//go:build e2e

package faults_test

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

var (
	kills     = flag.Int64("kills", 10, "times that TestKilledFlushers kills one server or both")
	killViews = flag.Int64("views", 20_000, "views that TestKilledFlushers spreads its kills over")
)

func TestKilledFlushers(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	// A slow link stretches a flush, so that kills fall on each of its steps.
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: sqlServer.Addr()})
	url := sqlServer.NewDatabase(t)
	tr := newTrial(t, site.Options{DatabaseURL: url, RedisURL: redis.URL()}, 2, "--database-url", link.Reroute(url))
	link.Delay(5 * time.Millisecond)
	tr.persistent, tr.largest = true, 100
	tr.startLoad()

	sealed := func() bool { return redis.Client().Exists(ctx, keyPrefix+"sealed").Val() == 1 }
	var beforeCommit, afterCommit int
	for kill := range *kills {
		tr.await("views", func() bool { return tr.books().counted.total() >= (kill+1)**killViews / *kills })
		tr.await("a flush to begin", sealed)
		if kill%4 == 2 {
			batch := tr.position().Batch
			tr.await("its commit", func() bool { return tr.position().Batch > batch })
		} else {
			time.Sleep(rand.N(30 * time.Millisecond))
		}
		victims := tr.servers
		if kill%2 == 1 {
			victims = victims[rand.IntN(2):][:1]
		}
		for _, server := range victims {
			server.Kill()
		}
		if len(victims) == 2 && sealed() {
			if redis.Client().HGet(ctx, keyPrefix+"meta", "token").Val() == tr.position().Token {
				afterCommit++
			} else {
				beforeCommit++
			}
		}
		// The dead holder's lease would keep all flushes away for seconds. Without it, two may run at once.
		for _, lease := range redis.Client().Keys(ctx, "*lock*").Val() {
			require.NoError(t, redis.Client().Del(ctx, lease).Err())
		}
		for _, server := range victims {
			require.NoError(t, server.Start(ctx))
		}
	}
	tr.assertExact()
	tr.assertLive()
	t.Logf("%d kills; of those that took both servers, %d left a batch that SQL lacked and %d one that it had", *kills, beforeCommit, afterCommit)
	assert.Positive(t, beforeCommit+afterCommit, "no kill interrupted a flush")
}

func TestKilledOnSQLite(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, site.Options{}, 1)
	tr.persistent = true
	tr.startLoad()
	for range 8 {
		tr.awaitCounted(300)
		require.NoError(t, tr.servers[0].Restart(t.Context()))
	}
	tr.awaitCounted(300)
	tr.assertExact()
	tr.assertLive()
}
