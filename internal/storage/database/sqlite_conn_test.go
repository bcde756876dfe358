package database_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
)

func TestAKeptStatementAnswersAsANewOneWould(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	db, err := database.Open(ctx, database.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Update(ctx, func(tx *ent.Client) error {
		exec := func(statement string, args ...any) error {
			_, err := tx.ExecContext(ctx, statement, args...)
			return err
		}
		require.NoError(t, exec("CREATE TABLE numbers (id integer PRIMARY KEY)"))
		for _, id := range []int64{-1, 2, 3, 1 << 62} {
			require.NoError(t, exec("INSERT INTO numbers VALUES (?)", id))
			require.ErrorContains(t, exec("INSERT INTO numbers VALUES (?)", id), "UNIQUE")
		}
		find := func(first, second []int64, meanwhile func()) (found []int64) {
			var id int64
			query := fmt.Sprintf("SELECT id FROM numbers WHERE id IN (%s) OR -id IN (%s) ORDER BY id", database.IDs(first), database.IDs(second))
			require.NoError(t, database.Each(ctx, tx, query, func() { found = append(found, id); meanwhile() }, &id))
			return found
		}
		assert.Empty(t, find(nil, nil, nil))
		assert.Equal(t, []int64{-1, 1 << 62}, find([]int64{1 << 62, 1<<62 + 1}, []int64{1}, func() {}))
		assert.Equal(t, []int64{2, 3}, find([]int64{3, 2, 3}, []int64{9}, func() {
			assert.Equal(t, []int64{-1}, find([]int64{-1}, []int64{9}, func() {}), "the same statement, while it is in use")
			for n := range 100 {
				var got int
				require.NoError(t, database.Each(ctx, tx, fmt.Sprint("SELECT ", n), func() {}, &got))
				assert.Equal(t, n, got, "more statements than are kept")
			}
		}))
		return nil
	}))
}
