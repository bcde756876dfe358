package rankingtest

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

// overtakes has posts pass the leaders with few views, which a store may still be holding back from its boards.
func overtakes(t *testing.T, open opener) {
	const posts = 40
	site, server := open(Options{Posts: posts})
	random := rand.New(rand.NewPCG(3, 4)) //nolint:gosec // Seeded, so that a failure can be repeated.
	var amounts []ranking.Amount
	for _, post := range IDs(posts) {
		amounts = append(amounts, ranking.Amount{Post: post, Day: server.Today(), Views: 1 + random.Int64N(200)})
	}
	site.Add(amounts...)
	server.FlushAndAudit()
	for round := range 120 {
		if round%40 == 39 {
			site.Clock.Advance(24 * time.Hour)
		}
		amount := ranking.Amount{Post: 1 + random.Int64N(posts), Day: server.Today(), Views: 1 + random.Int64N(40)}
		amounts = append(amounts, amount)
		outcomes := server.View(slices.Repeat([]int64{amount.Post}, int(amount.Views))...)
		total := placeOf(bruteForce(amounts, ranking.Totals().Span(), site.Catalog), amount.Post).Views
		require.Equal(t, counted(total), outcomes[len(outcomes)-1])
		require.Equal(t, []int64{total}, server.Count(amount.Post))

		question := server.Ask(ranking.Period(round%5), server.Today(), ranking.Filter{}) //nolint:gosec // Small.
		want := bruteForce(amounts, question.Span, site.Catalog)
		if round%10 == 9 {
			places, err := server.Places(t.Context(), question, []int64{amount.Post})
			require.NoError(t, err)
			require.Equal(t, placeOf(want, amount.Post), places[0])
		}
		limit := 1 + random.IntN(5)
		page, err := server.Top(t.Context(), question, 0, limit)
		require.NoError(t, err)
		require.Equal(t, want[:min(limit, len(want))], page.Entries, "round %d", round)
		for i, entry := range page.Entries {
			require.Equal(t, server.Count(entry.Post)[0], page.Counts.Views[i])
		}
	}
	server.FlushAndAudit()
}

func overtakesFromAfar(t *testing.T, open opener) {
	site, server := open(Options{Posts: 30})
	for _, post := range IDs(30) {
		site.Add(ranking.Amount{Post: post, Day: server.Today(), Views: 100 - post})
	}
	server.FlushAndAudit()
	server.View(slices.Repeat([]int64{30}, 30)...)
	assert.Equal(t, Ranked(30, 100), server.Page(server.Ask(ranking.Daily, server.Today(), ranking.Filter{}), 0, 1))
}

// trendsByBothParts has a post lead with the views of Add and of Apply, and with neither alone.
func trendsByBothParts(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	site.Add(ranking.Amount{Post: 1, Day: server.Today(), Views: 10}, ranking.Amount{Post: 2, Day: server.Today(), Views: 6})
	views := slices.Repeat([]ranking.View{{Post: 2, At: site.Clock.Now().UnixMilli()}}, 6)
	_, err := site.Store.Apply(t.Context(), &ranking.Call{Writer: 1, Seq: 1, Day: server.Today(), Views: views})
	require.NoError(t, err)
	trends, err := site.Store.(ranking.Trender).Trending(t.Context(), site.Clock.Now(), ranking.Filter{}, 1)
	require.NoError(t, err)
	require.Len(t, trends, 1)
	assert.EqualValues(t, 2, trends[0].Post)
	assert.InDelta(t, 12, trends[0].Score, 1e-5)
}
