package ranking

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"
)

// snapshotSize keeps one step of a load far from blocking Redis.
const snapshotSize = 500

// maxOvertaken is how often one snapshot is taken again.
const maxOvertaken = 100

// reload loads the boards if they are incomplete or older than the Store's version.
func (k *keeper) reload(ctx context.Context) error {
	return k.exclusively(ctx, "reload", func(ctx context.Context) error {
		a, err := k.check(ctx)
		if err != nil || !a.needsLoad() {
			return err
		}
		if err := k.load(ctx, a); err != nil {
			return fmt.Errorf("loading the boards: %w", err)
		}
		k.reloads.Add(1)
		return nil
	})
}

// prepare loads the boards, or waits for the server that is loading them.
func (k *keeper) prepare(ctx context.Context) error {
	for waiting := false; ; waiting = true {
		a, err := k.check(ctx)
		if err != nil {
			return err
		}
		if !a.needsLoad() {
			return k.buffer.Announce(ctx, a.position.Catalog)
		}
		loads := k.reloads.Load()
		if err := k.reload(ctx); err != nil && !errors.Is(err, ErrClosed) {
			return err
		}
		if waiting && k.reloads.Load() == loads {
			// Another process has the lock, and it runs on real time.
			select {
			case <-time.After(50 * time.Millisecond):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

func (k *keeper) load(ctx context.Context, a agreement) error {
	load := Load{Token: rand.Text(), Epoch: a.position.Epoch, Version: a.position.Version, Today: a.today}
	if err := k.buffer.BeginLoad(ctx, load); err != nil {
		return err
	}
	last, err := k.eachSnapshot(ctx, load.Today, func(snapshot *Snapshot) error {
		return k.buffer.LoadRows(ctx, load, snapshot)
	})
	if err != nil {
		return err
	}
	latest, err := k.ledger.LatestDay(ctx)
	if err != nil {
		return err
	}
	return k.buffer.FinishLoad(ctx, load, last, latest > load.Today)
}

// eachSnapshot passes every post to use, and returns the last id. Each snapshot is its own
// short transaction, and is taken again if a flush overtakes it.
func (k *keeper) eachSnapshot(ctx context.Context, today Day, use func(*Snapshot) error) (last int64, err error) {
	for overtaken := 0; ; {
		snapshot, err := k.ledger.Snapshot(ctx, today, last, snapshotSize)
		if err != nil {
			return 0, err
		}
		if err = use(snapshot); errors.Is(err, ErrOutOfTurn) && overtaken < maxOvertaken {
			overtaken++
			continue
		}
		if n := len(snapshot.Rows); n > 0 {
			last, overtaken = snapshot.Rows[n-1].Post, 0
		}
		if err != nil || len(snapshot.Rows) < snapshotSize {
			return last, err
		}
	}
}
