package ranking

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// versionRest is longer than the gap between an import's transactions.
const versionRest = 2 * time.Second

// tick is one turn of the flush job.
func (k *keeper) tick(ctx context.Context) error {
	a, err := k.check(ctx)
	if err != nil {
		// If it is the Buffer that is away, the Store now answers the live boards.
		_ = k.fold(ctx) // only makes those reads quicker
		return err
	}
	if !a.state.Whole || k.versionAtRest(a.position.Version) && a.needsLoad() {
		signal(k.reloadNow)
	}
	if a.state.Catalog < a.position.Catalog {
		// An editor failed to announce its edit. If this fails too, the flush may still free memory.
		err = k.buffer.Announce(ctx, a.position.Catalog)
	}
	return errors.Join(err, k.exclusively(ctx, "flush", func(ctx context.Context) error {
		return k.flush(ctx, a)
	}))
}

// versionAtRest reports that the Store's version has stopped rising. An import
// raises it with each transaction, and the boards should load once, after the last.
func (k *keeper) versionAtRest(version int64) bool {
	now := k.clock.Now().UnixMilli()
	if k.version.Swap(version) != version {
		k.versionSeenAt.Store(now)
	}
	return now-k.versionSeenAt.Load() >= versionRest.Milliseconds()
}

// flushAll flushes without waiting for the lock's holder.
func (k *keeper) flushAll(ctx context.Context) error {
	a, err := k.check(ctx)
	if err != nil {
		return err
	}
	return k.flush(ctx, a)
}

// flush stores all that was buffered when it began.
func (k *keeper) flush(ctx context.Context, a agreement) error {
	parkErr := k.resendParked(ctx, a.position.Epoch)
	// The first batch may be a leftover, sealed before the latest views came.
	for range 2 {
		state, err := k.buffer.State(ctx, a.today)
		if err != nil {
			return err
		}
		if state.Backlog == 0 {
			break
		}
		if err := k.flushBatch(ctx, a.position.Epoch); err != nil {
			return err
		}
		if !state.Sealed {
			break
		}
	}
	return parkErr
}

func (k *keeper) flushBatch(ctx context.Context, epoch int64) error {
	batch, err := k.buffer.Seal(ctx, epoch)
	if err != nil || batch == nil {
		return err
	}
	err = k.ledger.Commit(ctx, batch)
	if errors.Is(err, ErrOutOfTurn) {
		// Either faster flushers have stored it and more, or there was a rollback. A check tells which.
		_, err = k.check(ctx)
		return err
	}
	if err != nil {
		return fmt.Errorf("storing batch %d: %w", batch.Batch, err)
	}
	k.advance(batch.Mark)
	return k.buffer.Release(ctx, batch.Mark)
}

// resendParked sends the calls that stopped servers left in doubt.
func (k *keeper) resendParked(ctx context.Context, epoch int64) error {
	calls, err := k.ledger.Parked(ctx)
	if err != nil || len(calls) == 0 {
		return err
	}
	// A call may belong to an epoch that began after ours was read.
	position, err := k.ledger.Position(ctx)
	if err != nil || position.Epoch != epoch {
		return err
	}
	for _, call := range calls {
		if call.Epoch == epoch {
			if _, err := k.buffer.Apply(ctx, call); err != nil {
				return fmt.Errorf("sending a stopped server's views: %w", err)
			}
		}
		if err := k.ledger.Unpark(ctx, call); err != nil {
			return err
		}
	}
	return nil
}
