package batch_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/internal/batch"
)

func TestCallersJoinOnlyACallThatHasNotStarted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var calls [][]int
		release := make(chan struct{})
		group := batch.New(3, func(ctx context.Context, items []int) ([]int, error) {
			calls = append(calls, items)
			<-release
			return items, ctx.Err()
		})
		leader, cancel := context.WithCancel(t.Context())
		for _, items := range [][]int{{1}, {2}, {3, 4}, {5}} {
			ctx := t.Context()
			if items[0] == 2 {
				ctx = leader
			}
			go func() {
				result, at, err := group.Do(ctx, items...)
				if assert.NoError(t, err) {
					assert.Equal(t, items, result[at:at+len(items)])
				}
			}()
			synctest.Wait()
		}
		cancel() // the first caller of a call cannot fail the others
		close(release)
		synctest.Wait()
		assert.Equal(t, [][]int{{1}, {2, 3, 4}, {5}}, calls)
	})
}

func TestGroupOutlivesAPanic(t *testing.T) {
	t.Parallel()
	group := batch.New(1, func(_ context.Context, items []int) (int, error) { return 6 / items[0], nil })
	assert.Panics(t, func() { _, _, _ = group.Do(t.Context(), 0) })
	result, _, err := group.Do(t.Context(), 2)
	assert.NoError(t, err)
	assert.Equal(t, 3, result)
}
