package sale

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/scheduler/batch"
)

// batchSize is the most requests in one script call or transaction.
const batchSize = 500

// batcher merges concurrent requests about the same sale into one call to a store.
// A sale has a batch only while it is in use, and never waits for another's.
type batcher struct {
	timeout time.Duration // of one call
	call    func(ctx context.Context, id int64, requests []Order) (state, error)
	busy    batch.Groups[int64, Order, state]
}

func newBatcher(timeout time.Duration, call func(context.Context, int64, []Order) (state, error)) *batcher {
	return &batcher{timeout: timeout, call: call}
}

// do returns the sale as the first order's reader sees it. The call may go on after ctx ends.
func (b *batcher) do(ctx context.Context, id int64, orders ...Order) (Standing, error) {
	answer, at, err := b.busy.Do(ctx, id, batchSize, func(ctx context.Context, orders []Order) (state, error) {
		ctx, cancel := context.WithTimeout(ctx, b.timeout)
		defer cancel()
		return b.call(ctx, id, orders)
	}, orders...)
	if err != nil {
		return Standing{}, err
	}
	return Standing{answer.sale, answer.remaining, answer.held[at]}, nil
}

// doWithin is do that returns by the limit.
func (b *batcher) doWithin(ctx context.Context, limit time.Duration, id int64, orders ...Order) (Standing, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return b.do(ctx, id, orders...)
}
