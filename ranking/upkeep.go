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
func (s *Service) Drain(ctx context.Context) error { return s.lanes.drain(ctx) }

// Prepare returns once the Buffer agrees with the Store and holds whole boards.
func (s *Service) Prepare(ctx context.Context) error {
	if s.keeper == nil {
		return nil
	}
	return s.keeper.prepare(ctx)
}

// Flush stores every view that this Service or its Buffer holds. When it
// returns, every board that this Service answers includes them.
func (s *Service) Flush(ctx context.Context) error {
	defer s.archive.forget()
	if err := s.Prepare(ctx); err != nil {
		return err
	}
	if err := s.lanes.drain(ctx); err != nil {
		return err
	}
	if s.keeper != nil {
		if err := s.keeper.flushAll(ctx); err != nil {
			return err
		}
	}
	return s.store.Fold(ctx)
}

// Rebuild loads the Buffer's boards again from the Store. No buffered view is lost.
func (s *Service) Rebuild(ctx context.Context) error {
	if err := s.store.RaiseVersion(ctx); err != nil {
		return err
	}
	return s.Prepare(ctx)
}

// Audit returns every score, stored or buffered, that differs from what the
// per-day rows make it. It changes nothing, and is exact while views arrive.
func (s *Service) Audit(ctx context.Context) ([]Difference, error) {
	differences, err := s.store.Audit(ctx)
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
	for _, r := range s.lanes {
		err = errors.Join(err, s.stopLane(ctx, r))
	}
	if err != nil || s.keeper == nil {
		return err
	}
	if err := s.keeper.flushAll(ctx); err != nil && !errors.Is(err, ErrClosed) {
		s.log.Warn("the last flush failed; its views are kept for the next one", "error", err)
	}
	return nil
}

func (s *Service) stopLane(ctx context.Context, r *recorder) error {
	r.stop()
	err := r.drain(ctx)
	held := r.held.Load()
	switch {
	case err == nil || held == 0:
		return nil
	case s.keeper != nil:
		err = r.surrender(ctx, s.store)
	default:
		err = r.lastDrain(ctx)
	}
	if err != nil {
		return fmt.Errorf("up to %d queued views are lost: %w", held, err)
	}
	return nil
}

// Close ends the Service's own background work.
func (s *Service) Close() { s.archive.close() }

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
	stats := Stats{Queued: s.lanes.held(), LastFlush: s.clock.Now()}
	if k := s.keeper; k != nil {
		stats.Backlog, stats.Resets, stats.Reloads = k.backlog.Load(), k.resets.Load(), k.reloads.Load()
		stats.LastFlush, stats.FailedReads = time.UnixMilli(k.flushedAt.Load()), k.failedReads.Load()
	}
	return stats
}
