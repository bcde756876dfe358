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

func instant(t *testing.T, text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return at
}

func day(t *testing.T, text string) ranking.Day {
	d, err := ranking.ParseDay(text)
	require.NoError(t, err)
	return d
}

// history returns post 1's views on each day's board, which must also be its history and the whole site's.
func history(t *testing.T, server *Server, from, to string) (views []int64) {
	server.FlushAndAudit()
	span := ranking.Span{From: day(t, from), To: day(t, to)}
	for day := span.From; day <= span.To; day++ {
		views = append(views, placeOf(server.Page(server.Ask(ranking.Daily, day, ranking.Filter{}), 0, 1), 1).Views)
	}
	if server.Historian != nil {
		ofPost, err := server.History(t.Context(), []int64{1}, span)
		require.NoError(t, err)
		ofSite, err := server.SiteHistory(t.Context(), span)
		require.NoError(t, err)
		require.Equal(t, [][]int64{views, views}, append(ofPost, ofSite))
	}
	return views
}

func cutsDaysInZone(t *testing.T, open opener) {
	_, server := open(Options{Posts: 1, Zone: "Asia/Shanghai", Start: instant(t, "2025-11-15T17:00:00Z")})
	server.View(1)
	assert.Equal(t, "2025-11-16", server.Today().String())
	assert.Equal(t, Ranked(1, 1), server.Board(ranking.Daily))
	assert.Equal(t, []int64{0, 1}, history(t, server, "2025-11-15", "2025-11-16"))
	assert.Empty(t, server.Page(server.Ask(ranking.Daily, day(t, "2025-11-15"), ranking.Filter{}), 0, 10))
}

func keepsLongDay(t *testing.T, open opener) {
	site, server := open(Options{Posts: 1, Zone: "America/New_York", Start: instant(t, "2026-11-01T00:30:00-04:00")})
	server.View(1)
	site.Clock.Advance(24 * time.Hour) // to 23:30
	server.View(1)
	assert.Equal(t, Ranked(1, 2), server.Board(ranking.Daily))
	assert.Equal(t, []int64{0, 2, 0}, history(t, server, "2026-10-31", "2026-11-02"))
}

func cutsISOWeeks(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2, Start: instant(t, "2024-12-30T12:00:00Z")})
	server.View(1)
	assert.Equal(t, "2025-W01", ranking.BoardOf(ranking.Weekly, server.Today()).String())
	site.Clock.Advance(site.Clock.Until(instant(t, "2027-01-01T12:00:00Z")))
	server.View(2)
	assert.Equal(t, "2026-W53", ranking.BoardOf(ranking.Weekly, server.Today()).String())
	server.FlushAndAudit()
	for _, c := range []struct {
		period ranking.Period
		day    string
		want   []ranking.Entry
	}{
		{ranking.Weekly, "2025-01-05", Ranked(1, 1)},
		{ranking.Weekly, "2024-12-29", nil},
		{ranking.Weekly, "2026-12-28", Ranked(2, 1)},
		{ranking.Yearly, "2024-01-01", Ranked(1, 1)},
		{ranking.Yearly, "2025-01-01", nil},
		{ranking.Yearly, "2026-12-31", nil},
		{ranking.Yearly, "2027-12-31", Ranked(2, 1)},
	} {
		assert.Equal(t, c.want, server.Page(server.Ask(c.period, day(t, c.day), ranking.Filter{}), 0, 10), "%+v", c)
	}
}

func flushesAfterMidnight(t *testing.T, open opener) {
	site, server := open(Options{Posts: 1, Start: instant(t, "2027-03-31T23:59:59Z")})
	server.View(1)
	site.Clock.Advance(2 * time.Second)
	assert.Empty(t, server.Board(ranking.Daily))
	assert.Empty(t, server.Board(ranking.Monthly))
	server.View(1, 1)
	assert.Equal(t, Ranked(1, 2), server.Board(ranking.Monthly))
	assert.Equal(t, Ranked(1, 3), server.Board(ranking.Weekly))
	assert.Equal(t, []int64{1, 2}, history(t, server, "2027-03-31", "2027-04-01"))
}

func hidesPosts(t *testing.T, open opener) {
	site, server := open(Options{Posts: 6})
	for post := range 6 {
		server.View(slices.Repeat([]int64{int64(post + 1)}, 6-post)...)
	}
	server.FlushAndAudit()
	for _, period := range []ranking.Period{ranking.Daily, ranking.AllTime, ranking.Last7Days} {
		question := server.Ask(period, server.Today(), ranking.Filter{})
		site.Catalog.Hide(2)
		assert.Equal(t, Ranked(1, 6, 3, 4, 4, 3, 5, 2, 6, 1), server.Page(question, 0, 5))
		site.Catalog.Hide()
		assert.Equal(t, Ranked(1, 6, 2, 5, 3, 4), server.Page(question, 0, 3), "publishing again restores the place")
	}
}

func breaksTies(t *testing.T, open opener) {
	_, server := open(Options{Posts: 25})
	server.View(IDs(25)...)
	server.FlushAndAudit()
	var want []ranking.Entry
	for post := int64(25); post > 0; post-- {
		want = append(want, ranking.Entry{Post: post, Views: 1, Rank: len(want) + 1})
	}
	today := server.Today()
	for _, question := range []ranking.Question{
		server.Ask(ranking.Daily, today, ranking.Filter{}), server.Ask(ranking.Last7Days, today, ranking.Filter{}), ranking.Between(ranking.Span{From: today, To: today}, ranking.Filter{}),
	} {
		assert.Equal(t, want, slices.Concat(server.Page(question, 0, 10), server.Page(question, 10, 10), server.Page(question, 20, 10)))
		places, err := server.Places(t.Context(), question, IDs(25))
		require.NoError(t, err)
		slices.Reverse(places)
		assert.Equal(t, want, places)
	}
}

func decaysTrends(t *testing.T, open opener) {
	site, server := open(Options{Posts: 3})
	site.Add(ranking.Amount{Post: 3, Day: server.Today() - 30, Views: 1_000_000})
	server.View(slices.Repeat([]int64{1}, 8)...)
	server.FlushAndAudit()
	site.Clock.Advance(2 * HalfLife)
	server.View(2, 2, 2, 2, 1)
	server.FlushAndAudit()
	trends, err := site.Store.(ranking.Trender).Trending(t.Context(), site.Clock.Now(), ranking.Filter{}, 10)
	require.NoError(t, err)
	require.Len(t, trends, 2)
	assert.Equal(t, []int64{2, 1}, []int64{trends[0].Post, trends[1].Post})
	assert.InDelta(t, 4, trends[0].Score, 1e-6)
	assert.InDelta(t, 8.0/4+1, trends[1].Score, 1e-6)
}

func sumsPastTheLeaders(t *testing.T, open opener) {
	site, server := open(Options{Posts: 11})
	span := ranking.Span{From: server.Today() - 1, To: server.Today()}
	for post := range int64(10) {
		site.Add(ranking.Amount{Post: post + 1, Day: span.From + ranking.Day(post%2), Views: 10 + post}) //nolint:gosec // Small.
	}
	site.Add(ranking.Amount{Post: 11, Day: span.From, Views: 9}, ranking.Amount{Post: 11, Day: span.To, Views: 10})
	top, err := site.Store.Top(t.Context(), ranking.Selection{Span: span}, 1)
	require.NoError(t, err)
	assert.Equal(t, Ranked(11, 19), top)

	site.Add(ranking.Amount{Post: 1, Day: span.To, Views: 100})
	top, err = site.Store.Top(t.Context(), ranking.Selection{Span: span}, 1)
	require.NoError(t, err)
	assert.Equal(t, Ranked(1, 110), top)
}

// matchesBruteForce uses enough posts to pass the cached head of a board, and a load's first snapshot.
func matchesBruteForce(t *testing.T, open opener) {
	const posts = 600
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Seeded, so that a failure can be repeated.
	site, server := open(Options{Posts: posts})
	today := server.Today()
	amounts := make([]ranking.Amount, 2500)
	for i := range amounts {
		amounts[i] = ranking.Amount{Post: 1 + random.Int64N(posts), Day: today - ranking.Day(random.Int32N(1<<random.IntN(10))), Views: 1 + random.Int64N(4)}
	}
	site.Add(amounts...)
	server.FlushAndAudit()

	for round := range 30 {
		var hidden []int64
		for range random.IntN(3) * 100 {
			hidden = append(hidden, 1+random.Int64N(posts))
		}
		site.Catalog.Hide(slices.Compact(slices.Sorted(slices.Values(hidden)))...)
		from := today - ranking.Day(random.Int32N(500))
		question := ranking.Between(ranking.Span{From: from, To: from + ranking.Day(random.Int32N(500))}, ranking.Filter{})
		if round < 21 {
			question = server.Ask(ranking.Period(round%7), today-ranking.Day(round/7*20), ranking.Filter{}) //nolint:gosec // Small.
		}
		want := bruteForce(amounts, question.Span, site.Catalog)
		for _, offset := range []int{0, random.IntN(100), random.IntN(posts)} {
			limit := 1 + random.IntN(100)
			page := append([]ranking.Entry(nil), want[min(offset, len(want)):min(offset+limit, len(want))]...)
			require.Equal(t, page, server.Page(question, offset, limit), "%+v from %d", question, offset)
		}
		asked := IDs(posts)[round : round+120]
		places, err := server.Places(t.Context(), question, asked)
		require.NoError(t, err)
		for i, post := range asked {
			require.Equal(t, placeOf(want, post), places[i], "%+v", question)
		}
	}
}

func bruteForce(amounts []ranking.Amount, span ranking.Span, catalog *Catalog) []ranking.Entry {
	sums := map[int64]int64{}
	for _, a := range amounts {
		if a.Day >= span.From && a.Day <= span.To && catalog.Published(a.Post) {
			sums[a.Post] += a.Views
		}
	}
	var entries []ranking.Entry
	for post, views := range sums {
		entries = append(entries, ranking.Entry{Post: post, Views: views})
	}
	slices.SortFunc(entries, ranking.Order)
	for i := range entries {
		entries[i].Rank = i + 1
	}
	return entries
}

func placeOf(board []ranking.Entry, post int64) ranking.Entry {
	if at := slices.IndexFunc(board, func(e ranking.Entry) bool { return e.Post == post }); at >= 0 {
		return board[at]
	}
	return ranking.Entry{Post: post}
}
