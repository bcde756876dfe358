package sqlstore_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

func TestPendingViewsLiftAnyPostOntoTheFirstPage(t *testing.T) {
	t.Parallel()
	ctx, now := t.Context(), time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)
	db, err := database.Open(ctx, database.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	defer db.Close()
	model := make([]ranking.Entry, 40)
	for i := range model {
		slug := fmt.Sprint(i)
		model[i].Post = db.Write.Post.Create().SetSlug(slug).SetSlugKey(slug).SetTitle(slug).SetBody("").SetStatus("PUBLISHED").
			SetCreatedAt(now).SetUpdatedAt(now).SaveX(ctx).ID
	}
	store, day := sqlstore.New(db, ranking.StoreConfig{Zone: time.UTC, HalfLife: time.Hour}), ranking.DayOf(now)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range int64(150) {
		call := &ranking.Call{Writer: 1, Seq: round + 1, Catalog: ranking.AnyCatalog, Day: day}
		for range 5 {
			entry := &model[random.IntN(len(model))]
			for range 1 + random.IntN(3) {
				entry.Views++
				call.Views = append(call.Views, ranking.View{Post: entry.Post, At: now.UnixMilli()})
			}
		}
		_, err := store.Apply(ctx, call)
		require.NoError(t, err)
		for _, board := range []ranking.Board{ranking.Totals(), ranking.BoardOf(ranking.Daily, day)} {
			for n := 1; n <= 20; n++ {
				want := ranking.Best(model, n)
				for want[len(want)-1].Views == 0 {
					want = want[:len(want)-1]
				}
				page, err := store.Range(ctx, board, 0, n)
				require.NoError(t, err)
				require.Equal(t, want, page.Entries, "round %d, %d posts", round, n)
			}
		}
		if round%3 == 0 {
			require.NoError(t, store.Fold(ctx))
		}
	}
}
