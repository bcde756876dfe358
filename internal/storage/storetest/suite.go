package storetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/rankingtest"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

// Run runs package rankingtest's suite, and the tests that look into our tables. It calls backend once per site.
func Run(t *testing.T, backend func(*testing.T) Backend) {
	t.Helper()
	rankingtest.RunBuffered(t, func(t *testing.T, config ranking.StoreConfig) (ranking.Store, ranking.Buffer) {
		return new(Site).open(t, backend(t), config)
	})
	for name, test := range map[string]func(*testing.T, *Site, *rankingtest.Server){
		"an audit names a row that was tampered with": auditsRows,
		"many posts' histories are each one's own":    readsManyHistories,
		"a deleted post leaves no row":                leavesNoRow,
		"an export holds the views that are pending":  exportsPending,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := NewSite(t, backend(t), rankingtest.Options{Posts: posts})
			test(t, site, site.Serve(site.Config()))
		})
	}
}

// posts is more than one flush folds.
const posts = 1500

func auditsRows(t *testing.T, site *Site, server *rankingtest.Server) {
	server.View(1, 2, 2)
	server.FlushAndAudit()
	require.NoError(t, site.DB.Write.ViewCount.UpdateOneID(2).SetViews(9).Exec(t.Context()))
	differences, err := server.Audit(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, differences)
	assert.Equal(t, ranking.Difference{Post: 2, Board: ranking.Totals(), Got: 9, Want: 2}, differences[0])
}

func leavesNoRow(t *testing.T, site *Site, server *rankingtest.Server) {
	site.Add(ranking.Amount{Post: 1, Day: server.Today() - 400, Views: 5})
	server.View(1, 2)
	server.FlushAndAudit()
	server.View(1, 2)
	require.NoError(t, server.Remove(t.Context(), []int64{1}))
	server.FlushAndAudit()
	assert.Equal(t, ranking.Calendar, site.DB.Read.ViewRollup.Query().CountX(t.Context()))
}

func exportsPending(t *testing.T, site *Site, server *rankingtest.Server) {
	var want []ranking.Amount
	for range 3 {
		for _, post := range rankingtest.IDs(posts) {
			want = append(want, ranking.Amount{Post: post, Day: server.Today(), Views: 1 + (post+int64(server.Today()))%7})
		}
		site.Commit(want[len(want)-posts:]...)
		site.Clock.Advance(24 * time.Hour)
	}
	require.Greater(t, site.DB.Read.ViewPending.Query().CountX(t.Context()), 400)
	for range 2 {
		var got []ranking.Amount
		for after := (ranking.Amount{}); ; after = got[len(got)-1] {
			days, err := sqlstore.DaysAfter(t.Context(), site.DB.Read, after, 700)
			require.NoError(t, err)
			if got = append(got, days...); len(days) == 0 {
				break
			}
		}
		require.Equal(t, want, got)
		totals, err := sqlstore.TotalsIn(t.Context(), site.DB.Read, rankingtest.IDs(300))
		require.NoError(t, err)
		require.Equal(t, site.Stored(rankingtest.IDs(300)...), totals)
		require.NoError(t, server.Fold(t.Context()))
		assert.Zero(t, site.DB.Read.ViewPending.Query().CountX(t.Context()))
	}
}

// readsManyHistories has a day that is quicker to scan, and then one that is not.
func readsManyHistories(t *testing.T, site *Site, server *rankingtest.Server) {
	today := server.Today()
	amounts := []ranking.Amount{{Post: 10, Day: today - 1, Views: 7}, {Post: 11, Day: today - 1, Views: 8}}
	var asked []int64
	var want [][]int64
	for _, post := range rankingtest.IDs(posts) {
		if amounts = append(amounts, ranking.Amount{Post: post, Day: today, Views: post}); post%10 == 0 {
			asked, want = append(asked, post), append(want, []int64{0, post})
		}
	}
	want[0][0] = 7
	site.Add(amounts...)
	got, err := site.Store.History(t.Context(), asked, ranking.Span{From: today - 1, To: today})
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
