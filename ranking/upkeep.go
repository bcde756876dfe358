package ranking

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Upkeep is the background work of a Service with a Buffer.
type Upkeep struct {
	// Tick checks the Buffer and flushes it. Run it every flush interval.
	Tick func(context.Context) error
	// Reload loads the boards if they need it.
	Reload func(context.Context) error
	// TickNow and ReloadNow signal that the work should not wait for its turn.
	TickNow, ReloadNow <-chan struct{}
}

// Upkeep returns the Service's background work, or false if it has no Buffer.
func (s *Service) Upkeep() (Upkeep, bool) {
	k := s.keeper
	if k == nil {
		return Upkeep{}, false
	}
	return Upkeep{Tick: k.tick, Reload: k.reload, TickNow: k.tickNow, ReloadNow: k.reloadNow}, true
}

// Drain applies the views that were queued. Run it several times a second.
func (s *Service) Drain(ctx context.Context) error { return s.writers.drain(ctx) }

// Prepare returns once the Buffer agrees with the Store and holds whole boards.
func (s *Service) Prepare(ctx context.Context) error {
	if s.keeper == nil {
		return nil
	}
	return s.keeper.prepare(ctx)
}

// Flush stores every view that this Service or its Buffer holds.
func (s *Service) Flush(ctx context.Context) error {
	if err := s.Prepare(ctx); err != nil {
		return err
	}
	if err := s.writers.drain(ctx); err != nil {
		return err
	}
	if s.keeper != nil {
		if err := s.keeper.flushAll(ctx); err != nil {
			return err
		}
		// The views of a deleted or merged post may have changed the Store's version.
		if err := s.Prepare(ctx); err != nil {
			return err
		}
	}
	return s.Fold(ctx)
}

// Fold has a Store that is a [Folder] fold. Without a Buffer, run it every second.
func (s *Service) Fold(ctx context.Context) error {
	if folder, ok := s.store.(Folder); ok {
		return folder.Fold(ctx)
	}
	return nil
}

// Sweep has a Store that is a [Sweeper] sweep. Run it every ten seconds.
func (s *Service) Sweep(ctx context.Context) error {
	if sweeper, ok := s.store.(Sweeper); ok {
		return sweeper.Sweep(ctx, s.clock.Now())
	}
	return nil
}

// Rebuild loads the Buffer's boards again from the Store. No buffered view is lost.
func (s *Service) Rebuild(ctx context.Context) error {
	if s.keeper == nil {
		return nil
	}
	if err := s.keeper.ledger.RaiseVersion(ctx); err != nil {
		return err
	}
	return s.Prepare(ctx)
}

// Audit returns every score, stored or buffered, that differs from what the
// per-day rows make it. It changes nothing, and is exact while views arrive.
func (s *Service) Audit(ctx context.Context) ([]Difference, error) {
	auditor, err := Optional[Auditor](s.store, "an audit")
	if err != nil {
		return nil, err
	}
	differences, err := auditor.Audit(ctx)
	if err != nil || s.keeper == nil {
		return differences, err
	}
	_, err = s.keeper.eachSnapshot(ctx, s.Today(), func(snapshot *Snapshot) error {
		found, err := s.buffer.Compare(ctx, snapshot)
		differences = append(differences, found...)
		return err
	})
	return differences, err
}

// Stop refuses further views, and leaves those it holds in the Buffer or the Store.
// An error means that views were lost. The Buffer is flushed as far as it can be.
func (s *Service) Stop(ctx context.Context) error {
	var err error
	for _, r := range s.writers {
		err = errors.Join(err, s.stopWriter(ctx, r))
	}
	if err != nil || s.keeper == nil {
		return err
	}
	if err := s.keeper.flushAll(ctx); err != nil && !errors.Is(err, ErrClosed) {
		s.log.Warn("the last flush failed; its views are kept for the next one", "error", err)
	}
	return nil
}

func (s *Service) stopWriter(ctx context.Context, r *recorder) error {
	r.stop()
	err := r.drain(ctx)
	held := r.held.Load()
	switch {
	case err == nil || held == 0:
		return nil
	case s.keeper != nil:
		err = r.surrender(ctx, s.store, s.keeper.ledger)
	default:
		err = r.lastDrain(ctx)
	}
	if err != nil {
		return fmt.Errorf("up to %d queued views are lost: %w", held, err)
	}
	return nil
}

// Stats is a Service's state, for metrics.
type Stats struct {
	Queued      int64     // views held in memory
	Backlog     int64     // pairs of post and day in the Buffer at the last check
	LastFlush   time.Time // when the Store was last seen to catch up with the Buffer
	Resets      int64     // epochs begun because the Buffer was lost
	Reloads     int64     // loads of the boards
	FailedReads int64     // reads that the Store answered because the Buffer could not
}

// Stats returns the current state.
func (s *Service) Stats() Stats {
	stats := Stats{Queued: s.writers.held(), LastFlush: s.clock.Now()}
	if k := s.keeper; k != nil {
		stats.Backlog, stats.Resets, stats.Reloads = k.backlog.Load(), k.resets.Load(), k.reloads.Load()
		stats.LastFlush, stats.FailedReads = time.UnixMilli(k.flushedAt.Load()), k.failedReads.Load()
	}
	return stats
}
