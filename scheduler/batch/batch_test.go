package batch_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/scheduler/batch"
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
				if ctx == leader {
					assert.ErrorIs(t, err, context.Canceled)
				} else if assert.NoError(t, err) {
					assert.Equal(t, items, result[at:at+len(items)])
				}
			}()
			synctest.Wait()
		}
		cancel() // the first caller of a call cannot fail the others
		synctest.Wait()
		close(release)
		synctest.Wait()
		assert.Equal(t, [][]int{{1}, {2, 3, 4}, {5}}, calls)
	})
}

func TestGroupOutlivesAPanic(t *testing.T) {
	t.Parallel()
	group := batch.New(1, func(_ context.Context, items []int) (int, error) { return 6 / items[0], nil })
	_, _, err := group.Do(t.Context(), 0)
	assert.ErrorContains(t, err, "divide by zero")
	result, _, err := group.Do(t.Context(), 2)
	assert.NoError(t, err)
	assert.Equal(t, 3, result)
}

func TestAHungStoreHoldsNoCallerAndGathersNoBacklog(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var calls [][]int
		hung := make(chan struct{})
		group := batch.New(1, func(_ context.Context, items []int) (struct{}, error) {
			calls = append(calls, items)
			<-hung
			return struct{}{}, nil
		})
		var left atomic.Int32
		for i := range 100 {
			go func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				if _, _, err := group.Do(ctx, i); errors.Is(err, context.DeadlineExceeded) {
					left.Add(1)
				}
			}()
			synctest.Wait()
		}
		time.Sleep(2 * time.Second)
		assert.EqualValues(t, 100, left.Load(), "the first caller leaves by its deadline too")
		close(hung)
		synctest.Wait()
		assert.Equal(t, [][]int{{0}}, calls)
	})
}
