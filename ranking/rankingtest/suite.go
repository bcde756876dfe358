package rankingtest

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

// opener starts a site and a server on it.
type opener func(Options) (*Site, *Server)

// Run runs the suite. It calls backend once per site that it needs.
func Run(t *testing.T, backend func(*testing.T) Backend) {
	t.Helper()
	for name, test := range map[string]func(*testing.T, opener){
		"each view gets the count that it made":       countsViews,
		"concurrent views are each counted once":      countsConcurrently,
		"a visit counts once per window":              dropsDuplicates,
		"a window may be a second or a year":          keepsAnyWindow,
		"visits that are much alike are told apart":   tellsVisitsApart,
		"a view's count follows imports and days":     countsAfterChanges,
		"a call that is sent again changes nothing":   repeatsCalls,
		"views of an older catalog are refused":       refusesStaleViews,
		"counts pass 32 bits and reach 53":            countsLargeNumbers,
		"a deleted post takes its views along":        removesPosts,
		"an audit names a row that was tampered with": auditsRows,
		"days are cut in the site's zone":             cutsDaysInZone,
		"a day may have 25 hours":                     keepsLongDay,
		"weeks and years part at the year's end":      cutsISOWeeks,
		"a view keeps its day through a late flush":   flushesAfterMidnight,
		"hidden posts leave no gap":                   hidesPosts,
		"ties put the higher id first":                breaksTies,
		"trending halves with time":                   decaysTrends,
		"a sum finds a post that leads on no day":     sumsPastTheLeaders,
		"every board equals a sum of the views":       matchesBruteForce,
		"a post overtakes with its latest views":      overtakes,
		"a post overtakes from far behind":            overtakesFromAfar,
		"trending adds folded and pending views":      trendsByBothParts,
		"views count before they are folded":          readsUnfolded,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(options Options) (*Site, *Server) {
				site := NewSite(t, backend(t), options)
				return site, site.Serve(site.Config())
			})
		})
	}
}

func counted(total int64) ranking.Outcome {
	return ranking.Outcome{Verdict: ranking.Counted, Total: total}
}

func duplicate(total int64) ranking.Outcome {
	return ranking.Outcome{Verdict: ranking.Duplicate, Total: total}
}

func countsViews(t *testing.T, open opener) {
	site, server := open(Options{Posts: 3})
	assert.Equal(t, []ranking.Outcome{counted(1), counted(1), counted(2), counted(3)}, server.View(1, 2, 1, 1))
	assert.Equal(t, []int64{3, 1, 0}, server.Count(1, 2, 3))
	server.Settle()
	server.Settle()
	assert.Equal(t, []int64{3, 1, 0}, site.Stored(1, 2, 3))
	assert.Equal(t, []ranking.Outcome{counted(4)}, server.View(1))
	for period := ranking.Daily; period <= ranking.AllTime; period++ {
		assert.Equal(t, Ranked(1, 4, 2, 1), server.Board(period), "period %d", period)
	}
}

func countsAfterChanges(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	server.View(1)
	site.Add(ranking.Amount{Post: 1, Day: server.Today(), Views: 100})
	require.NoError(t, server.Prepare(t.Context()))
	assert.Equal(t, []ranking.Outcome{counted(1), counted(102)}, server.View(2, 1))
	site.Clock.Advance(24 * time.Hour)
	assert.Equal(t, []ranking.Outcome{counted(103), counted(104)}, server.View(1, 1))
	assert.Equal(t, []ranking.Outcome{counted(105)}, server.View(1))
	server.Settle()
	assert.Equal(t, []ranking.Outcome{counted(106), counted(2)}, server.View(1, 2))
}

func countsConcurrently(t *testing.T, open opener) {
	site, server := open(Options{Posts: 1, Window: time.Minute})
	totals := make([]int64, 200)
	var views sync.WaitGroup
	for i := range totals {
		views.Go(func() { totals[i] = server.View(1)[0].Total })
		if i%50 == 25 {
			require.NoError(t, server.Flush(t.Context()))
		}
	}
	views.Wait()
	slices.Sort(totals)
	assert.Equal(t, IDs(200), totals)
	server.Settle()
	assert.Equal(t, []int64{200}, site.Stored(1))
}

func sinkOf(site *Site) ranking.Sink {
	if site.Buffer != nil {
		return site.Buffer
	}
	return site.Store
}

func epochOf(t *testing.T, site *Site) int64 {
	position, err := site.Store.Position(t.Context())
	require.NoError(t, err)
	return position.Epoch
}

func repeatsCalls(t *testing.T, open opener) {
	site, server := open(Options{Posts: 1, Window: time.Minute})
	sink := sinkOf(site)
	view := ranking.View{Post: 1, Visit: 7, At: site.Clock.Now().UnixMilli()}
	first := &ranking.Call{Writer: 1 << 62, Seq: 1, Epoch: epochOf(t, site), Day: server.Today(), Views: []ranking.View{view, view}}
	for range 3 {
		receipt, err := sink.Apply(t.Context(), first)
		require.NoError(t, err)
		assert.Equal(t, ranking.Receipt{Counted: []bool{true, false}, Totals: map[int64]int64{1: 1}}, receipt)
		server.Settle()
	}

	second := *first
	second.Seq++
	_, err := sink.Apply(t.Context(), &second)
	require.NoError(t, err)
	_, err = sink.Apply(t.Context(), first)
	require.ErrorIs(t, err, ranking.ErrOutOfTurn, "a late copy of an earlier call")
	assert.Equal(t, []int64{1}, server.Count(1))
}

func refusesStaleViews(t *testing.T, open opener) {
	site, server := open(Options{Posts: 1})
	require.NoError(t, site.DB.Write.Catalog.Update().SetVersion(5).Exec(t.Context()))
	require.NoError(t, server.Announce(t.Context(), 5))
	require.NoError(t, server.Announce(t.Context(), 3))

	_, err := server.Record(t.Context(), 4, slices.Repeat([]ranking.Visit{{Post: 1}}, 1000))
	assert.Equal(t, &ranking.StaleError{Version: 5}, staleOf(err))
	outcomes, err := server.Record(t.Context(), 5, []ranking.Visit{{Post: 1}})
	require.NoError(t, err)
	assert.Equal(t, []ranking.Outcome{counted(1)}, outcomes)
	_, catalog, err := server.Counts(t.Context(), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 5, catalog)
}

func staleOf(err error) *ranking.StaleError {
	stale, _ := errors.AsType[*ranking.StaleError](err)
	return stale
}

func countsLargeNumbers(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	server.View(2)
	site.Add(ranking.Amount{Post: 1, Day: server.Today(), Views: 1<<31 - 1}, ranking.Amount{Post: 2, Day: server.Today(), Views: 1<<53 - 3})
	require.NoError(t, server.Prepare(t.Context()))
	assert.Equal(t, []ranking.Outcome{counted(1 << 31), counted(1<<53 - 1)}, server.View(1, 2))
	assert.Equal(t, Ranked(2, 1<<53-1, 1, 1<<31), server.Board(ranking.Daily))
	server.Settle()
	assert.Equal(t, []int64{1 << 31, 1<<53 - 1}, site.Stored(1, 2))
}

func removesPosts(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	today := server.Today()
	site.Add(ranking.Amount{Post: 1, Day: today - 400, Views: 5})
	server.View(1, 2)
	server.Settle()
	server.View(1, 2)
	require.NoError(t, site.DB.Write.Post.DeleteOneID(1).Exec(t.Context()))
	require.NoError(t, server.Remove(t.Context(), []int64{1}))
	server.Settle()

	assert.Equal(t, []int64{0, 2}, site.Stored(1, 2))
	assert.Equal(t, Ranked(2, 2), server.Board(ranking.AllTime))
	rows, err := site.DB.Read.ViewRollup.Query().Count(t.Context())
	require.NoError(t, err)
	assert.Equal(t, ranking.Calendar, rows)
	history, err := server.SiteHistory(t.Context(), ranking.Span{From: today - 400, To: today})
	require.NoError(t, err)
	assert.Equal(t, append(make([]int64, 400), 2), history)
}

func auditsRows(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	server.View(1, 2, 2)
	server.Settle()
	require.NoError(t, site.DB.Write.ViewCount.UpdateOneID(2).SetViews(9).Exec(t.Context()))
	differences, err := server.Audit(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, differences)
	assert.Equal(t, ranking.Difference{Post: 2, Board: ranking.Totals(), Got: 9, Want: 2}, differences[0])
}
