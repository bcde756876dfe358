package paging_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/paging"
	"github.com/viewrank/viewrank/internal/problem"
)

func FuzzCursor(f *testing.F) {
	f.Add(int64(math.MinInt64), int64(7), "!")
	f.Fuzz(func(t *testing.T, a, b int64, text string) {
		var gotA, gotB int64
		require.NoError(t, paging.ReadCursor(paging.Cursor(a, b), &gotA, &gotB))
		require.Equal(t, []int64{a, b}, []int64{gotA, gotB})
		require.Error(t, paging.ReadCursor(paging.Cursor(a, b), &gotA), "a cursor of another list")
		if err := paging.ReadCursor(text, &gotA, &gotB); err != nil {
			require.Equal(t, problem.BadInput, problem.CodeOf(err))
		}
	})
}
