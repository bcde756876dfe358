//go:build e2e

package faults_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/ranking"
)

var (
	corrections  = flag.Int("corrections", 1, "interrupted corrections before each merge of TestKilledWhileMergingAndCorrecting")
	viewsBetween = flag.Int64("views-between", 100, "views before each of those corrections")
)

// TestKilledWhileMergingAndCorrecting kills the server that runs each mutation at a random step, while both take views of the posts.
func TestKilledWhileMergingAndCorrecting(t *testing.T) {
	t.Parallel()
	t.Run("with Redis", func(t *testing.T) {
		t.Parallel()
		link, url := testserver.NewProxy(t, testserver.ProxyOptions{Target: sqlServer.Addr()}), sqlServer.NewDatabase(t)
		redis := testserver.NewRedis(t, testserver.RedisOptions{})
		tr := newTrial(t, site.Options{DatabaseURL: url, RedisURL: redis.URL()}, 2, "--database-url", link.Reroute(url))
		link.Delay(time.Millisecond)
		killDuringChanges(t, tr)
	})
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		killDuringChanges(t, newTrial(t, site.Options{}, 1))
	})
}

func killDuringChanges(t *testing.T, tr *trial) {
	// A reader of a merged post would count again for its successor, so no view is sent twice.
	tr.largest = max(tr.largest, min(100, int(*viewsBetween/100)))
	tr.startLoad()
	victim := tr.servers[0]
	var today struct{ Site struct{ Today string } }
	victim.Admin().Must(t, `{ site { today } }`, nil, &today)
	day, err := ranking.ParseDay(today.Site.Today)
	require.NoError(t, err)
	yesterday := (day - 1).String()

	interrupted := map[string]int{}
	const set = `mutation($id: ID!, $date: Date!, $views: Int64!) { setViews(postId: $id, date: $date, views: $views) { id } }`
	const merge = `mutation($from: ID!, $into: ID!) { mergePosts(from: $from, into: $into) { id } }`
	took := map[string]time.Duration{}
	change := func(query string, vars site.Vars) {
		began, answered := time.Now(), make(chan error)
		go func() { answered <- victim.Admin().Query(t.Context(), query, vars, nil) }()
		if took[query] == 0 { // the first shows how long one takes
			require.NoError(t, <-answered)
			took[query] = time.Since(began)
			return
		}
		time.Sleep(rand.N(took[query]))
		victim.Kill()
		if <-answered != nil {
			interrupted[query]++
		} else {
			took[query] /= 2
		}
		require.NoError(t, victim.Start(t.Context()))
		if query == set || rand.IntN(2) == 0 { // or else a job finishes what was stored
			victim.Admin().Must(t, query, vars, nil)
		}
	}
	const corrected = 1_000_000
	for pair := range posts / 2 {
		from, into := tr.ids[2*pair], tr.ids[2*pair+1]
		for range *corrections {
			tr.awaitCounted(*viewsBetween)
			victim.Admin().Must(t, set, site.Vars{"id": from, "date": yesterday, "views": 5 * corrected}, nil)
			change(set, site.Vars{"id": from, "date": yesterday, "views": corrected})
		}
		change(merge, site.Vars{"from": from, "into": into})
	}
	tr.awaitCounted(100)
	tr.stopLoad()
	tr.awaitEmptyQueues()
	assert.Len(t, interrupted, 2, "both mutations must be interrupted")

	var shown struct {
		Site  struct{ ViewCount int64 }
		Posts struct {
			Nodes []struct {
				ID        string
				ViewCount int64
			}
		}
	}
	var stored, live counts
	tr.await("the jobs to finish every change", func() bool {
		stored, live = tr.stored(), counts{}
		tr.servers[len(tr.servers)-1].Admin().Must(t, `{ site { viewCount } posts(first: 100) { nodes { id viewCount } } }`, nil, &shown)
		for _, post := range shown.Posts.Nodes {
			live[slices.Index(tr.ids, post.ID)] = post.ViewCount
		}
		return live == stored && shown.Site.ViewCount == stored.total()
	})
	tr.site.MustRun("check")
	b := tr.books()
	for post := 0; post < posts; post += 2 {
		views := stored[post] + stored[post+1] - corrected
		assert.GreaterOrEqual(t, views, b.counted[post]+b.counted[post+1], "views of pair %d were lost", post/2)
		assert.LessOrEqual(t, views, b.sent[post]+b.sent[post+1]-b.refused[post]-b.refused[post+1], "views of pair %d were doubled", post/2)
	}
	t.Logf("%d merges and %d corrections were interrupted; %d views stored, %d counted, %d unanswered",
		interrupted[merge], interrupted[set], stored.total()-corrected*posts/2, b.counted.total(), b.unanswered.total())
}
