package post

import (
	"context"
	"errors"
	"slices"
	"time"

	entpost "github.com/viewrank/viewrank/ent/post"
)

// clockSlack keeps a server from hiding what another, whose clock is ahead, has just published.
const clockSlack = time.Minute

// Rescan finds the rows that were changed straight in SQL. Run it every RescanInterval.
func (s *Service) Rescan(ctx context.Context) error {
	return errors.Join(s.ScheduleUnviewed(ctx), s.catalog.Rescan(ctx))
}

// ScheduleUnviewed schedules the posts that are stored as published, with a publishedAt still to
// come and no views. Earlier versions, their backups and other programs write such rows.
func (s *Service) ScheduleUnviewed(ctx context.Context) error {
	early := entpost.And(entpost.StatusEQ(entpost.StatusPUBLISHED), entpost.PublishedAtGT(storedTime(s.catalog.clock.Now().Add(clockSlack))))
	ids, err := s.db.Read.Post.Query().Where(early).IDs(ctx)
	if err != nil {
		return err
	}
	// Without Redis a count lacks the buffered views, so a 0 is believed only between two signs that Redis is whole.
	for range 2 {
		if ids, err = s.unviewed(ctx, ids); err != nil || len(ids) == 0 {
			return err
		}
		if err := s.counter.Prepare(ctx); err != nil {
			return err
		}
	}
	return s.edit(ctx, func(r *revision) error { return r.restate(ctx, ids, Scheduled, early) })
}

func (s *Service) unviewed(ctx context.Context, ids []int64) (unviewed []int64, err error) {
	for chunk := range slices.Chunk(ids, idsPerStatement) {
		counts, err := s.counter.Counts(ctx, chunk)
		if err != nil {
			return nil, err
		}
		for i, id := range chunk {
			if counts.Views[i] == 0 {
				unviewed = append(unviewed, id)
			}
		}
	}
	return unviewed, nil
}
