package ranking

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A stopping server tries a write whose views are otherwise lost so often at once, and then after each pause.
// The pauses are real time, so that a clock which stands still hangs nobody.
const (
	quickAttempts, lastAttempts = 20, 60
	lastPause                   = 250 * time.Millisecond
)

// drain sends what is held. New views get their turn between its calls.
func (r *recorder) drain(ctx context.Context) error {
	for r.held.Load() > 0 && ctx.Err() == nil {
		if err := r.drainOnce(ctx); err != nil {
			return fmt.Errorf("views are queued: %w", err)
		}
	}
	return ctx.Err()
}

func (r *recorder) drainOnce(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.countHeld()
	if len(r.queue) == 0 {
		return r.resolveDoubt(ctx)
	}
	call := &Call{Day: r.queue[0].day, Catalog: AnyCatalog}
	for _, q := range r.queue[:min(callSize, len(r.queue))] {
		if q.day != call.Day {
			break
		}
		call.Views = append(call.Views, q.View)
	}
	_, err := r.deliver(ctx, call)
	if err == nil || r.doubt == call {
		if r.queue = r.queue[len(call.Views):]; len(r.queue) == 0 {
			r.queue = nil
		}
	}
	return err
}

func (r *recorder) countHeld() {
	held := len(r.queue)
	if r.doubt != nil {
		held += len(r.doubt.Views)
	}
	r.held.Store(int64(held))
}

// stop refuses all further views.
func (r *recorder) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
}

// surrender leaves all that is held with the store: the call in doubt is parked
// for a flusher to send again, and views that were never sent are applied to the Store.
func (r *recorder) surrender(ctx context.Context, store Store, ledger Ledger) error {
	r.mu.Lock()
	doubt, direct := r.doubt, newRecorder(store, nil, r.log)
	direct.queue = slices.Clip(r.queue)
	r.doubt, r.queue = nil, nil
	r.countHeld()
	r.mu.Unlock()

	var parkErr error
	if doubt != nil {
		parkErr = insist(ctx, func(ctx context.Context) error { return ledger.Park(ctx, doubt) })
	}
	direct.countHeld()
	return errors.Join(parkErr, direct.lastDrain(ctx))
}

// lastDrain is a drain that gets no later turn, and so outlasts passing failures.
func (r *recorder) lastDrain(ctx context.Context) error {
	for r.held.Load() > 0 {
		if err := insist(ctx, r.drainOnce); err != nil {
			return err
		}
	}
	return nil
}

func insist(ctx context.Context, write func(context.Context) error) (err error) {
	for attempt := range lastAttempts {
		if attempt >= quickAttempts {
			time.Sleep(lastPause)
		}
		if err = write(ctx); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}
