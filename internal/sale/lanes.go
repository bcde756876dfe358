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
	busy    batch.Groups[int64, request, state]
}

type request struct {
	Order
	caller context.Context //nolint:containedctx // Only asked whether anyone still waits.
}

func newLanes(timeout time.Duration, call func(context.Context, int64, []Order) (state, error)) *lanes {
	return &lanes{timeout: timeout, call: call}
}

// do returns the sale as the first order's reader sees it. It may outlast ctx.
func (l *lanes) do(ctx context.Context, id int64, orders ...Order) (Standing, error) {
	requests := make([]request, len(orders))
	for i, order := range orders {
		requests[i] = request{order, ctx}
	}
	run := func(ctx context.Context, requests []request) (state, error) { return l.run(ctx, id, requests) }
	answer, at, err := l.busy.Do(ctx, id, batchSize, run, requests...)
	if err != nil {
		return Standing{}, err
	}
	return Standing{answer.sale, answer.remaining, answer.held[at]}, nil
}

// doWithin is do that returns by the limit, even if the store hangs. The call may go on.
func (l *lanes) doWithin(ctx context.Context, limit time.Duration, id int64, orders ...Order) (Standing, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var standing Standing
	done := make(chan error, 1)
	go func() {
		var err error
		standing, err = l.do(ctx, id, orders...)
		done <- err
	}()
	select {
	case err := <-done:
		return standing, err
	case <-ctx.Done():
		return Standing{}, ctx.Err()
	}
}

// run skips a call that nobody waits for any more, so that calls do not pile up behind a hung store.
func (l *lanes) run(ctx context.Context, id int64, requests []request) (state, error) {
	orders := make([]Order, len(requests))
	awaited := false
	for i, r := range requests {
		orders[i], awaited = r.Order, awaited || r.caller.Err() == nil
	}
	if !awaited {
		return state{}, context.DeadlineExceeded
	}
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	return l.call(ctx, id, orders)
}
