package sqlstore_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent/viewwriter"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

func TestSilentWritersAreDeletedAndNothingCountsTwice(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	ctx, start := t.Context(), time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)
	db, err := database.Open(ctx, database.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	defer db.Close()
	post := db.Write.Post.Create().SetSlug("a").SetSlugKey("a").SetTitle("A").SetBody("").SetStatus("PUBLISHED").
		SetCreatedAt(start).SetUpdatedAt(start).SaveX(ctx).ID
	store := sqlstore.New(db, ranking.StoreConfig{Zone: time.UTC, HalfLife: time.Hour})

	// send returns the post's count after a call that may have been sent before.
	send := func(writer, seq int64, read time.Duration) int64 {
		at := start.Add(read)
		receipt, err := store.Apply(ctx, &ranking.Call{
			Writer: writer, Seq: seq, Resent: true, Day: ranking.DayOf(at), Views: []ranking.View{{Post: post, At: at.UnixMilli()}},
		})
		require.NoError(t, err)
		return receipt.Totals[post]
	}
	writersAfter := func(passed time.Duration) []int64 {
		require.NoError(t, store.Sweep(ctx, start.Add(passed)))
		return db.Read.ViewWriter.Query().Where(viewwriter.IDGT(0)).IDsX(ctx)
	}
	send(1, 1, 0)
	send(2, 1, 0)
	send(3, 1, -100*day)
	assert.Equal(t, []int64{1, 2, 3}, writersAfter(0), "views that were queued for long do not age their writer")
	assert.Equal(t, []int64{1, 2, 3}, writersAfter(29*day))
	assert.EqualValues(t, 3, send(1, 1, 0))
	assert.EqualValues(t, 4, send(2, 2, 29*day))

	assert.Equal(t, []int64{2}, writersAfter(31*day))
	assert.EqualValues(t, 4, send(1, 1, 0), "a deleted writer's call is not counted again")
	assert.EqualValues(t, 5, send(1, 2, 31*day), "its next call counts")
	assert.EqualValues(t, 6, send(4, 1, day), "so does a call that is too recent to have been deleted")
}
