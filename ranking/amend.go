package ranking

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Deleting, merging and correcting each change the Store in one transaction, and then amend the posts'
// scores in the Buffer. After a crash between the two, the Store's version has the boards loaded again.

// Remove drops the views of deleted posts. It is safe to repeat.
func (s *Service) Remove(ctx context.Context, posts []int64) error {
	if err := s.store.Remove(ctx, posts); err != nil {
		return err
	}
	if err := s.storeBuffered(ctx); err != nil {
		return err
	}
	return s.amend(ctx, 0, posts)
}

// CanCorrect returns an [UnsupportedError] unless Merge and Correct work on this Store.
func (s *Service) CanCorrect() error {
	_, err := s.corrector()
	return err
}

func (s *Service) corrector() (Corrector, error) {
	return Optional[Corrector](s.store, "merging posts or correcting a day")
}

// Merge gives every view of from, which the catalog has already dropped, to into. It is safe to repeat.
func (s *Service) Merge(ctx context.Context, from, into int64) error {
	corrector, err := s.corrector()
	if err != nil {
		return err
	}
	if err := corrector.Merge(ctx, from, into); err != nil {
		return err
	}
	if err := s.storeBuffered(ctx); err != nil {
		return err
	}
	return s.amend(ctx, into, []int64{from})
}

// Correct makes the amount its post's views of its day. Views that come later, or are still queued, add to it.
func (s *Service) Correct(ctx context.Context, amount Amount) error {
	corrector, err := s.corrector()
	if err != nil {
		return err
	}
	if err := s.storeBuffered(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrNotFlushed, err)
	}
	if err := corrector.Correct(ctx, amount, s.clock.Now()); err != nil {
		return err
	}
	if err := s.amend(ctx, amount.Post, nil); err != nil {
		s.log.Warn("a stored correction shows once the boards are loaded again", "error", err)
	}
	return nil
}

// storeBuffered stores every view that was counted before the call, whoever else is flushing.
func (s *Service) storeBuffered(ctx context.Context) error {
	if s.keeper == nil {
		return nil
	}
	a, err := s.keeper.check(ctx)
	// The first batch may have been sealed before those views came.
	for i := 0; i < 2 && err == nil && a.state.Backlog > 0; i++ {
		err = s.keeper.flushBatch(ctx, a.position.Epoch)
	}
	return err
}

// amend sets the Buffer's scores of a post, unless that is 0, and of posts that are gone.
func (s *Service) amend(ctx context.Context, post int64, gone []int64) (err error) {
	if s.keeper == nil {
		return nil
	}
	for range maxOvertaken {
		var snapshot *Snapshot
		if snapshot, err = s.keeper.ledger.Snapshot(ctx, s.Today(), post-1, int(min(post, 1))); err != nil {
			return err
		}
		snapshot.Rows = slices.DeleteFunc(snapshot.Rows, func(row SnapshotRow) bool { return row.Post != post })
		for _, post := range gone {
			snapshot.Rows = append(snapshot.Rows, SnapshotRow{Post: post})
		}
		if err = s.buffer.Amend(ctx, snapshot); !errors.Is(err, ErrOutOfTurn) {
			break
		}
	}
	return err
}
