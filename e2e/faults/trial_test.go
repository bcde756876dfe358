//go:build e2e

package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

const (
	// countEveryView takes away the duplicate window, which would hide a view that is applied twice.
	countEveryView = "--dedupe-window=0"
	neverFlush     = "--flush-interval=1h"

	keyPrefix = "viewrank:{viewrank}:"
	// round is enough views for several flushes.
	round = 1500
)

// trial is a site with posts, its servers, and the load on them.
type trial struct {
	*load
	site     *site.Site
	db       *database.DB
	buffered bool
	servers  []*site.Server
	watchers []*watcher
	stopLoad func()
}

// newTrial starts servers that flush every 100 ms. Flags apply to them alone:
// the trial's own commands and queries go around any faulty link named there.
func newTrial(t *testing.T, stores site.Options, servers int, flags ...string) *trial {
	t.Helper()
	// It is about noon in this zone, so no board ends during the test.
	zone := fmt.Sprintf("--timezone=Etc/GMT%+d", time.Now().UTC().Hour()-12)
	stores.Flags = []string{zone, "--flush-interval=100ms", "--dedupe-window=8760h", "--rate-limit=1000000/1m", "--log-format=json"}
	tr := &trial{site: site.New(t, stores), buffered: stores.RedisURL != "", stopLoad: func() {}}
	for range servers {
		tr.servers = append(tr.servers, tr.site.Start(flags...))
	}
	tr.load = &load{t: t, ids: tr.servers[0].CreatePosts(posts), largest: 10}
	tr.db = tr.site.OpenDB()
	return tr
}

// onRedis is newTrial on a new database and a new Redis.
func onRedis(t *testing.T, servers int, flags ...string) (*trial, *testserver.Redis) {
	t.Helper()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	return newTrial(t, site.Options{DatabaseURL: sqlServer.NewDatabase(t), RedisURL: redis.URL()}, servers, flags...), redis
}

// startLoad sends views to all the servers, and watches each, until stopLoad.
func (tr *trial) startLoad() {
	ctx, cancel := context.WithCancel(tr.t.Context())
	var running sync.WaitGroup
	repeat := func(step func()) {
		running.Go(func() {
			for ctx.Err() == nil {
				step()
				time.Sleep(breather)
			}
		})
	}
	servers := slices.Clone(tr.servers)
	for writer := range writers {
		repeat(func() { tr.send(1+writer%2*rand.IntN(tr.largest), servers...) })
	}
	for _, server := range servers {
		w := &watcher{server: server}
		tr.watchers = append(tr.watchers, w)
		repeat(func() { w.look(tr.load) })
	}
	tr.stopLoad = func() { cancel(); running.Wait() }
	tr.t.Cleanup(tr.stopLoad)
}

func (tr *trial) await(what string, done func() bool) {
	tr.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(breather) {
		require.True(tr.t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// awaitCounted waits until n more views are COUNTED.
func (tr *trial) awaitCounted(n int64) {
	tr.t.Helper()
	n += tr.books().counted.total()
	tr.await("views to be counted", func() bool { return tr.books().counted.total() >= n })
}

// awaitQueued waits until n more views are QUEUED.
func (tr *trial) awaitQueued(n int64) {
	tr.t.Helper()
	n += tr.books().queued.total()
	tr.await("views to be queued", func() bool { return tr.books().queued.total() >= n })
}

// awaitFlushes waits until the servers have stored n more batches in one epoch.
func (tr *trial) awaitFlushes(n int64) {
	tr.t.Helper()
	from := tr.position()
	tr.await("flushes", func() bool {
		now := tr.position()
		if now.Epoch != from.Epoch {
			from = now
		}
		return now.Batch >= from.Batch+n
	})
}

func (tr *trial) awaitEmptyQueues() {
	tr.t.Helper()
	for _, server := range tr.servers {
		tr.await("the queue to empty", func() bool { return server.Metrics()["viewrank_queued_views"] == 0 })
	}
}

func (tr *trial) position() ranking.Position {
	tr.t.Helper()
	position, err := sqlstore.New(tr.db, ranking.StoreConfig{}).Position(tr.t.Context())
	require.NoError(tr.t, err)
	return position
}

func (tr *trial) stored() (stored counts) {
	tr.t.Helper()
	byID := site.StoredViews(tr.t, tr.db)
	for post, id := range tr.ids {
		stored[post] = byID[id]
	}
	return stored
}

// settle ends the load and returns what SQL holds once nothing waits. Every
// server must then show exactly that, and viewrank check must pass.
func (tr *trial) settle() counts {
	t := tr.t
	t.Helper()
	tr.stopLoad()
	tr.awaitEmptyQueues()
	if tr.buffered {
		tr.site.MustRun("flush")
	}
	stored, b := tr.stored(), tr.books()
	for _, server := range tr.servers {
		shown, err := tr.read(server)
		require.NoError(t, err)
		for where, views := range shown {
			assert.Equal(t, stored, views, where)
		}
	}
	tr.site.MustRun("check")
	reads := 0
	for _, w := range tr.watchers {
		assertNone(t, w.overshoots, w.reads)
		reads += w.reads
	}
	t.Logf("%d views stored; %d counted, %d queued, %d refused, %d unanswered; %d reads", stored.total(),
		b.counted.total(), b.queued.total(), b.refused.total(), b.unanswered.total(), reads)
	return stored
}

// assertExact settles, and expects SQL to hold the accepted views and no others.
func (tr *trial) assertExact() {
	tr.t.Helper()
	stored := tr.settle()
	assert.Equal(tr.t, tr.books().accepted(), stored, "stored views, by post")
}

// assertLive expects that no read lacked a counted view. Call it after the load has stopped.
func (tr *trial) assertLive() {
	tr.t.Helper()
	for _, w := range tr.watchers {
		assert.Positive(tr.t, w.reads)
		w.assertNoDips(tr.t)
	}
}

// assertAllAnswered expects that no request failed. Call it after the load has stopped.
func (tr *trial) assertAllAnswered() {
	tr.t.Helper()
	b := tr.books()
	assert.Equal(tr.t, b.sent, b.accepted(), "accepted views, by post")
	for _, w := range tr.watchers {
		assert.Empty(tr.t, w.errors)
	}
}

func (tr *trial) assertBetween(least, stored, most counts) {
	tr.t.Helper()
	for post := range stored {
		assert.GreaterOrEqual(tr.t, stored[post], least[post], "views of post %d were lost", post)
		assert.LessOrEqual(tr.t, stored[post], most[post], "views of post %d were counted twice", post)
	}
}

// assertQuiet expects a log that does not grow with the number of requests or flushes.
func (tr *trial) assertQuiet() {
	tr.t.Helper()
	for _, server := range tr.servers {
		assert.Less(tr.t, len(logOf(tr.t, server)), 40, "lines of log")
	}
}
