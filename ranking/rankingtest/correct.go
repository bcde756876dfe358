package rankingtest

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

func totalsSite(t *testing.T, open opener) {
	site, server := open(Options{Posts: 3, Window: time.Minute})
	assert.Zero(t, server.Total())
	outcomes, err := server.Record(t.Context(), ranking.AnyCatalog, []ranking.Visit{{Post: 1, Hash: 7}, {Post: 1, Hash: 7}, {Post: 2, Hash: 8}})
	require.NoError(t, err)
	assert.Equal(t, int64(2), outcomes[2].Site, "without the duplicate")

	server.View(slices.Repeat([]int64{3}, 100)...)
	site.Add(ranking.Amount{Post: 2, Day: server.Today() - 400, Views: 1 << 40})
	require.NoError(t, server.Prepare(t.Context()))
	assert.Equal(t, int64(1<<40+102), server.Total())
	server.FlushAndAudit()
	site.Clock.Advance(24 * time.Hour)
	server.View(1)
	assert.Equal(t, int64(1<<40+103), server.Total())
}

func merges(t *testing.T, open opener) {
	site, server := open(Options{Posts: 3})
	today := server.Today()
	site.Add(ranking.Amount{Post: 1, Day: today - 400, Views: 5}, ranking.Amount{Post: 2, Day: today - 400, Views: 7})
	server.View(1, 2, 3)
	server.FlushAndAudit()
	server.View(1, 1, 2)
	site.Catalog.Hide(1)
	for range 2 {
		require.NoError(t, server.Merge(t.Context(), 1, 2))
		assert.Equal(t, []int64{0, 17, 1}, server.Count(1, 2, 3))
		assert.Equal(t, Ranked(2, 5, 3, 1), server.Board(ranking.Daily))
		assert.Equal(t, int64(18), server.Total())
	}

	server.View(1) // as a view that was queued arrives
	server.FlushAndAudit()
	assert.Equal(t, []int64{0, 18}, site.Stored(1, 2))
	assert.Equal(t, Ranked(2, 18, 3, 1), server.Board(ranking.AllTime))
	assert.Equal(t, Ranked(2, 12), server.Page(server.Ask(ranking.Monthly, today-400, ranking.Filter{}), 0, 10))
	assert.Equal(t, int64(19), server.Total())
	assertScore(t, site, 2, 6)
}

func corrects(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	today := server.Today()
	site.Add(ranking.Amount{Post: 1, Day: today - 400, Views: 5}, ranking.Amount{Post: 1, Day: today, Views: 1000})
	server.FlushAndAudit()
	server.View(1, 1, 2, 2, 2, 2)
	for range 2 {
		require.NoError(t, server.Correct(t.Context(), ranking.Amount{Post: 1, Day: today, Views: 3}))
		assert.Equal(t, Ranked(2, 4, 1, 3), server.Board(ranking.Daily))
		assert.Equal(t, Ranked(1, 8, 2, 4), server.Board(ranking.AllTime))
		assert.Equal(t, int64(12), server.Total())
	}
	assertScore(t, site, 1, 3)

	require.NoError(t, server.Correct(t.Context(), ranking.Amount{Post: 1, Day: today - 400}))
	require.NoError(t, server.Correct(t.Context(), ranking.Amount{Post: 1, Day: today - 1, Views: 20}))
	assert.Equal(t, []ranking.Outcome{counted(24)}, server.View(1))
	server.FlushAndAudit()
	assert.Empty(t, server.Page(server.Ask(ranking.Yearly, today-400, ranking.Filter{}), 0, 10))
	assert.Equal(t, int64(28), server.Total())
}

// assertScore checks a post's trend, if the Store has trends.
func assertScore(t *testing.T, site *Site, post int64, score float64) {
	t.Helper()
	if trender, ok := site.Store.(ranking.Trender); ok {
		trends, err := trender.Trending(t.Context(), site.Clock.Now(), ranking.Filter{}, 10)
		require.NoError(t, err)
		at := slices.IndexFunc(trends, func(trend ranking.Trend) bool { return trend.Post == post })
		require.GreaterOrEqual(t, at, 0)
		assert.InEpsilon(t, score, trends[at].Score, 0.01)
	}
}
