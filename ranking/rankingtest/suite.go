// Package rankingtest checks that a store keeps the contracts of package ranking:
//
//	func TestStore(t *testing.T) {
//		rankingtest.Run(t, func(t *testing.T, config ranking.StoreConfig) ranking.Store {
//			return mystore.New(t.TempDir(), config)
//		})
//	}
//
// Each optional interface that the store has is checked too, but for Importer.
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

// Run runs the suite on a Store. It calls construct for each empty one that it needs, from parallel tests.
func Run(t *testing.T, construct func(*testing.T, ranking.StoreConfig) ranking.Store) {
	t.Helper()
	RunBuffered(t, func(t *testing.T, config ranking.StoreConfig) (ranking.Store, ranking.Buffer) {
		return construct(t, config), nil
	})
}

// RunBuffered runs the suite on a Store with a Buffer.
func RunBuffered(t *testing.T, construct Constructor) {
	t.Helper()
	tests := map[string]func(*testing.T, opener){
		"each view gets the count that it made":     countsViews,
		"concurrent views are each counted once":    countsConcurrently,
		"a visit counts once per window":            dropsDuplicates,
		"a window may be a second or a year":        keepsAnyWindow,
		"visits that are much alike are told apart": tellsVisitsApart,
		"a view's count follows imports and days":   countsAfterChanges,
		"a call that is sent again changes nothing": repeatsCalls,
		"views of an older catalog are refused":     refusesStaleViews,
		"counts pass 32 bits and reach 53":          countsLargeNumbers,
		"a deleted post takes its views along":      removesPosts,
		"the site's total follows every view":       totalsSite,
		"days are cut in the site's zone":           cutsDaysInZone,
		"a day may have 25 hours":                   keepsLongDay,
		"weeks and years part at the year's end":    cutsISOWeeks,
		"a view keeps its day through a late flush": flushesAfterMidnight,
		"hidden posts leave no gap":                 hidesPosts,
		"ties put the higher id first":              breaksTies,
		"a sum finds a post that leads on no day":   sumsPastTheLeaders,
		"every board equals a sum of the views":     matchesBruteForce,
		"a post overtakes with its latest views":    overtakes,
		"a post overtakes from far behind":          overtakesFromAfar,
		"the store's own answers equal a sum":       readsStore,
	}
	store := NewSite(t, construct, Options{}).Store
	if _, ok := store.(ranking.Corrector); ok {
		tests["a merge moves stored, buffered and late views"] = merges
		tests["a correction sets a day, and later views add to it"] = corrects
	}
	if _, ok := store.(ranking.Trender); ok {
		tests["trending halves with time"] = decaysTrends
		tests["trending sums what was added and applied"] = trendsByBothParts
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(options Options) (*Site, *Server) {
				site := NewSite(t, construct, options)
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
	server.FlushAndAudit()
	server.FlushAndAudit()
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
	server.FlushAndAudit()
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
	server.FlushAndAudit()
	assert.Equal(t, []int64{200}, site.Stored(1))
}

func sinkOf(site *Site) ranking.Sink {
	if site.Buffer != nil {
		return site.Buffer
	}
	return site.Store
}

func epochOf(t *testing.T, site *Site) int64 {
	if site.Buffer == nil {
		return 0
	}
	position, err := site.Store.(ranking.Ledger).Position(t.Context())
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
		assert.Equal(t, ranking.Receipt{Counted: []bool{true, false}, Totals: map[int64]int64{1: 1}, Site: 1}, receipt)
		server.FlushAndAudit()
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
	_, server := open(Options{Posts: 1})
	require.NoError(t, server.Announce(t.Context(), 5))
	require.NoError(t, server.Announce(t.Context(), 3))

	_, err := server.Record(t.Context(), 4, slices.Repeat([]ranking.Visit{{Post: 1}}, 1000))
	assert.Equal(t, &ranking.StaleError{Version: 5}, staleOf(err))
	outcomes, err := server.Record(t.Context(), 5, []ranking.Visit{{Post: 1}})
	require.NoError(t, err)
	assert.Equal(t, []ranking.Outcome{{Verdict: ranking.Counted, Total: 1, Site: 1}}, outcomes)
	server.FlushAndAudit()
	counts, err := server.Counts(t.Context(), []int64{1})
	require.NoError(t, err)
	assert.Equal(t, []int64{1}, counts.Views, "an edit must not look like a rollback")
	assert.EqualValues(t, 5, counts.Catalog)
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
	server.FlushAndAudit()
	assert.Equal(t, []int64{1 << 31, 1<<53 - 1}, site.Stored(1, 2))
}

func removesPosts(t *testing.T, open opener) {
	site, server := open(Options{Posts: 2})
	today := server.Today()
	site.Add(ranking.Amount{Post: 1, Day: today - 400, Views: 5})
	server.View(1, 2)
	server.FlushAndAudit()
	server.View(1, 2)
	require.NoError(t, server.Remove(t.Context(), []int64{1}))
	assert.Equal(t, int64(2), server.Total(), "before any flush")
	server.FlushAndAudit()

	assert.Equal(t, []int64{0, 2}, site.Stored(1, 2))
	assert.Equal(t, Ranked(2, 2), server.Board(ranking.AllTime))
	assert.Equal(t, Ranked(2, 2), server.Page(ranking.Between(ranking.Span{From: today - 400, To: today}, ranking.Filter{}), 0, 10))
	if server.Historian != nil {
		history, err := server.SiteHistory(t.Context(), ranking.Span{From: today - 400, To: today})
		require.NoError(t, err)
		assert.Equal(t, append(make([]int64, 400), 2), history)
	}
}
