package rankingtest

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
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
	server.Settle()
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

		question := server.Ask(ranking.Period(round%5), server.Today(), 0) //nolint:gosec // Small.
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
	server.Settle()
}

func overtakesFromAfar(t *testing.T, open opener) {
	site, server := open(Options{Posts: 30})
	for _, post := range IDs(30) {
		site.Add(ranking.Amount{Post: post, Day: server.Today(), Views: 100 - post})
	}
	server.Settle()
	server.View(slices.Repeat([]int64{30}, 30)...)
	assert.Equal(t, Ranked(30, 100), server.Page(server.Ask(ranking.Daily, server.Today(), 0), 0, 1))
}

// trendsByBothParts has a post lead with folded and pending views, and with neither alone.
func trendsByBothParts(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	site.Add(ranking.Amount{Post: 1, Day: server.Today(), Views: 10}, ranking.Amount{Post: 2, Day: server.Today(), Views: 6})
	views := slices.Repeat([]ranking.View{{Post: 2, At: site.Clock.Now().UnixMilli()}}, 6)
	_, err := site.Store.Apply(t.Context(), &ranking.Call{Writer: 1, Seq: 1, Day: server.Today(), Views: views})
	require.NoError(t, err)
	trends, err := site.Store.Trending(t.Context(), site.Clock.Now(), 0, 1)
	require.NoError(t, err)
	require.Len(t, trends, 1)
	assert.EqualValues(t, 2, trends[0].Post)
	assert.InDelta(t, 12, trends[0].Score, 1e-5)
}

// readsUnfolded stores more posts than a flush folds, so that the Store must answer with some views pending.
func readsUnfolded(t *testing.T, open opener) {
	const posts, hours = 2600, 60
	site, server := open(Options{Posts: posts})
	tag := site.DB.Write.Tag.Create().SetName("odd").SetNameKey("odd").SaveX(t.Context()).ID
	site.DB.Write.PostTag.MapCreateBulk(IDs(posts/2), func(create *ent.PostTagCreate, i int) {
		create.SetTagID(tag).SetPostID(int64(2*i + 1))
	}).ExecX(t.Context())

	random := rand.New(rand.NewPCG(5, 6)) //nolint:gosec // Seeded, so that a failure can be repeated.
	var amounts []ranking.Amount
	scores := map[int64]float64{}
	for hour := 0; hour < hours; hour += 10 {
		var batch []ranking.Amount
		for _, post := range random.Perm(posts)[:1500] {
			amount := ranking.Amount{Post: int64(post + 1), Day: server.Today(), Views: 1 + random.Int64N(1<<random.IntN(8))}
			batch = append(batch, amount)
			scores[amount.Post] += float64(amount.Views) * math.Exp2(float64(hour-hours)/HalfLife.Hours())
		}
		position, err := site.Store.Position(t.Context())
		require.NoError(t, err)
		position.Batch++
		require.NoError(t, site.Store.Commit(t.Context(), &ranking.Batch{Mark: position.Mark, At: site.Clock.Now(), Amounts: batch}))
		amounts = append(amounts, batch...)
		site.Clock.Advance(10 * time.Hour)
	}
	require.Greater(t, site.DB.Read.ViewPending.Query().CountX(t.Context()), 400)

	for range 2 {
		checkStoredBoards(t, site, amounts)
		checkStoredSums(t, site, amounts, tag)
		checkExport(t, site, amounts)
		trends, err := site.Store.Trending(t.Context(), site.Clock.Now(), 0, 100)
		require.NoError(t, err)
		want := slices.SortedFunc(maps.Values(scores), func(a, b float64) int { return cmp.Compare(b, a) })
		require.Len(t, trends, 100)
		for i, trend := range trends {
			require.InEpsilon(t, want[i], trend.Score, 1e-6)
			require.InEpsilon(t, scores[trend.Post], trend.Score, 1e-6)
		}
		require.NoError(t, site.Store.Fold(t.Context()))
		assert.Zero(t, site.DB.Read.ViewPending.Query().CountX(t.Context()))
	}
}

func checkStoredBoards(t *testing.T, site *Site, amounts []ranking.Amount) {
	day, asked := amounts[len(amounts)-1].Day, IDs(300)
	latest, err := site.Store.LatestDay(t.Context())
	require.NoError(t, err)
	require.Equal(t, day, latest)
	snapshot, err := site.Store.Snapshot(t.Context(), day, 0, len(asked))
	require.NoError(t, err)
	for period, board := range ranking.BoardsOf(day) {
		want := bruteForce(amounts, board.Span(), site.Catalog)
		page, err := site.Store.Range(t.Context(), board, 900, 500)
		require.NoError(t, err)
		require.Equal(t, want[900:1400], page.Entries, board)
		places, err := site.Store.Places(t.Context(), board, asked)
		require.NoError(t, err)
		for i, post := range asked {
			require.Equal(t, placeOf(want, post), places[i], board)
			require.Equal(t, places[i].Views, snapshot.Rows[i].Views[period], board)
		}
	}
}

func checkStoredSums(t *testing.T, site *Site, amounts []ranking.Amount, tag int64) {
	span := ranking.Span{From: amounts[0].Day, To: amounts[len(amounts)-1].Day}
	tagged := slices.DeleteFunc(slices.Clone(amounts), func(a ranking.Amount) bool { return a.Post%2 == 0 })
	for _, span := range []ranking.Span{span, {From: span.To, To: span.To}, {From: span.From, To: span.To - 1}, ranking.Totals().Span()} {
		for tag, amounts := range map[int64][]ranking.Amount{0: amounts, tag: tagged} {
			want := bruteForce(amounts, span, site.Catalog)
			for _, limit := range []int{3, 300, math.MaxInt32} {
				top, err := site.Store.Top(t.Context(), ranking.Selection{Span: span, Tag: tag}, limit)
				require.NoError(t, err)
				require.Equal(t, want[:min(limit, len(want))], top, "%v, tag %d, first %d", span, tag, limit)
			}
		}
	}

	asked := IDs(300)
	histories, err := site.Store.History(t.Context(), asked, span)
	require.NoError(t, err)
	ofSite, err := site.Store.SiteHistory(t.Context(), span)
	require.NoError(t, err)
	for _, a := range amounts {
		if ofSite[a.Day-span.From] -= a.Views; a.Post <= 300 {
			histories[a.Post-1][a.Day-span.From] -= a.Views
		}
	}
	for _, left := range append(histories, ofSite) {
		require.Equal(t, make([]int64, span.Days()), left)
	}
}

func checkExport(t *testing.T, site *Site, amounts []ranking.Amount) {
	want, got := map[ranking.Amount]int64{}, map[ranking.Amount]int64{}
	for _, a := range amounts {
		want[ranking.Amount{Post: a.Post, Day: a.Day}] += a.Views
	}
	for after := (ranking.Amount{}); ; {
		days, err := sqlstore.DaysAfter(t.Context(), site.DB.Read, after, 700)
		require.NoError(t, err)
		if len(days) == 0 {
			break
		}
		for _, after = range days {
			got[ranking.Amount{Post: after.Post, Day: after.Day}] += after.Views
		}
	}
	require.Equal(t, want, got)
	totals, err := sqlstore.TotalsIn(t.Context(), site.DB.Read, IDs(300))
	require.NoError(t, err)
	require.Equal(t, site.Stored(IDs(300)...), totals)
}

func placeOf(board []ranking.Entry, post int64) ranking.Entry {
	if at := slices.IndexFunc(board, func(e ranking.Entry) bool { return e.Post == post }); at >= 0 {
		return board[at]
	}
	return ranking.Entry{Post: post}
}
