package sale

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/internal/batch"
)

// batchSize is the most requests in one script call or transaction.
const batchSize = 500

// lanes merges concurrent requests about the same sale into one call to a store.
// A sale has a lane only while it is in use, and never waits for another's.
type lanes struct {
	timeout time.Duration // of one call
	call    func(ctx context.Context, id int64, requests []Order) (state, error)
	busy    batch.Groups[int64, Order, state]
}

func newLanes(timeout time.Duration, call func(context.Context, int64, []Order) (state, error)) *lanes {
	return &lanes{timeout: timeout, call: call}
}

// do returns the sale as the first order's reader sees it. The call may go on after ctx ends.
func (l *lanes) do(ctx context.Context, id int64, orders ...Order) (Standing, error) {
	answer, at, err := l.busy.Do(ctx, id, batchSize, func(ctx context.Context, orders []Order) (state, error) {
		ctx, cancel := context.WithTimeout(ctx, l.timeout)
		defer cancel()
		return l.call(ctx, id, orders)
	}, orders...)
	if err != nil {
		return Standing{}, err
	}
	return Standing{answer.sale, answer.remaining, answer.held[at]}, nil
}

// doWithin is do that returns by the limit.
func (l *lanes) doWithin(ctx context.Context, limit time.Duration, id int64, orders ...Order) (Standing, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return l.do(ctx, id, orders...)
}
