package rankingtest

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

// readsStore asks the Store itself. It uses many posts, so that a Folder must answer both before and after it folds.
func readsStore(t *testing.T, open opener) {
	const posts, hours = 2600, 60
	site, server := open(Options{Posts: posts})
	random := rand.New(rand.NewPCG(5, 6))
	var amounts []ranking.Amount
	scores := map[int64]float64{}
	for hour := 0; hour < hours; hour += 10 {
		var batch []ranking.Amount
		for _, post := range random.Perm(posts)[:1500] {
			amount := ranking.Amount{Post: int64(post + 1), Day: server.Today(), Views: 1 + random.Int64N(1<<random.IntN(8))}
			batch = append(batch, amount)
			scores[amount.Post] += float64(amount.Views) * math.Exp2(float64(hour-hours)/HalfLife.Hours())
		}
		site.Commit(batch...)
		amounts = append(amounts, batch...)
		site.Clock.Advance(10 * time.Hour)
	}
	for range 2 {
		checkStoredBoards(t, site, amounts)
		checkStoredSums(t, site, amounts)
		if ledger, ok := site.Store.(ranking.Ledger); ok {
			checkSnapshot(t, site, ledger, amounts)
		}
		if trender, ok := site.Store.(ranking.Trender); ok {
			checkTrends(t, site, trender, scores)
		}
		require.NoError(t, server.Fold(t.Context()))
	}
}

// Commit stores views as a flush would, or adds them where the Store is no Ledger.
func (s *Site) Commit(amounts ...ranking.Amount) {
	s.tb.Helper()
	ledger, ok := s.Store.(ranking.Ledger)
	if !ok {
		s.Add(amounts...)
		return
	}
	position, err := ledger.Position(s.tb.Context())
	require.NoError(s.tb, err)
	position.Batch++
	require.NoError(s.tb, ledger.Commit(s.tb.Context(), &ranking.Batch{Mark: position.Mark, At: s.Clock.Now(), Amounts: amounts}))
}

func checkStoredBoards(t *testing.T, site *Site, amounts []ranking.Amount) {
	asked := IDs(300)
	for _, board := range ranking.BoardsOf(amounts[len(amounts)-1].Day) {
		want := bruteForce(amounts, board.Span(), site.Catalog)
		page, err := site.Store.Range(t.Context(), board, 900, 500)
		require.NoError(t, err)
		require.Equal(t, want[900:1400], page.Entries, board)
		places, err := site.Store.Places(t.Context(), board, asked)
		require.NoError(t, err)
		for i, post := range asked {
			require.Equal(t, placeOf(want, post), places[i], board)
		}
	}
}

func checkStoredSums(t *testing.T, site *Site, amounts []ranking.Amount) {
	span := ranking.Span{From: amounts[0].Day, To: amounts[len(amounts)-1].Day}
	tagged := slices.DeleteFunc(slices.Clone(amounts), func(a ranking.Amount) bool { return a.Post%2 == 0 })
	for _, span := range []ranking.Span{span, {From: span.To, To: span.To}, {From: span.From, To: span.To - 1}, ranking.Totals().Span()} {
		for tag, amounts := range map[int64][]ranking.Amount{0: amounts, OddTag: tagged} {
			want := bruteForce(amounts, span, site.Catalog)
			for _, limit := range []int{3, 300, math.MaxInt32} {
				top, err := site.Store.Top(t.Context(), ranking.Selection{Span: span, Filter: ranking.Filter{Tag: tag}}, limit)
				require.NoError(t, err)
				require.Equal(t, want[:min(limit, len(want))], top, "%v, tag %d, first %d", span, tag, limit)
			}
		}
	}

	historian, ok := site.Store.(ranking.Historian)
	if !ok {
		return
	}
	asked := IDs(300)
	histories, err := historian.History(t.Context(), asked, span)
	require.NoError(t, err)
	ofSite, err := historian.SiteHistory(t.Context(), span)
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

func checkSnapshot(t *testing.T, site *Site, ledger ranking.Ledger, amounts []ranking.Amount) {
	day := amounts[len(amounts)-1].Day
	latest, err := ledger.LatestDay(t.Context())
	require.NoError(t, err)
	require.Equal(t, day, latest)
	snapshot, err := ledger.Snapshot(t.Context(), day, 0, 300)
	require.NoError(t, err)
	for period, board := range ranking.BoardsOf(day) {
		want := bruteForce(amounts, board.Span(), site.Catalog)
		for i, post := range IDs(300) {
			require.Equal(t, placeOf(want, post).Views, snapshot.Rows[i].Views[period], board)
		}
	}
}

func checkTrends(t *testing.T, site *Site, trender ranking.Trender, scores map[int64]float64) {
	trends, err := trender.Trending(t.Context(), site.Clock.Now(), ranking.Filter{}, 100)
	require.NoError(t, err)
	want := slices.SortedFunc(maps.Values(scores), func(a, b float64) int { return cmp.Compare(b, a) })
	require.Len(t, trends, 100)
	for i, trend := range trends {
		require.InEpsilon(t, want[i], trend.Score, 1e-6)
		require.InEpsilon(t, scores[trend.Post], trend.Score, 1e-6)
	}
}
