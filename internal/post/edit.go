package post

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/deletedpost"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/problem"
)

// tombstoneLife outlasts any view of a deleted post that is still on its way to a board.
const tombstoneLife = 24 * time.Hour

// Create stores a new post, and returns its id.
func (s *Service) Create(ctx context.Context, input Input) (int64, error) {
	ids, err := s.save(ctx, []Input{input}, func(*saver, *Input) (*ent.Post, error) {
		return nil, nil //nolint:nilnil // No post is matched.
	})
	if err != nil {
		return 0, err
	}
	return ids[0], nil
}

// Update edits a post.
func (s *Service) Update(ctx context.Context, id int64, input Input) error {
	_, err := s.save(ctx, []Input{input}, func(w *saver, _ *Input) (*ent.Post, error) {
		rows, err := w.read(ctx, entpost.ID(id))
		if err == nil && len(rows) == 0 {
			err = NotFound(id)
		}
		if err != nil {
			return nil, err
		}
		return rows[0], nil
	})
	return err
}

// Upsert edits the posts that match by external id or else by slug, and makes
// the others. It stores all or nothing, and returns the ids in order.
func (s *Service) Upsert(ctx context.Context, inputs []Input) ([]int64, error) {
	if len(inputs) > MaxUpsert {
		return nil, problem.Invalid("inputs", "must be at most %d, not %d", MaxUpsert, len(inputs))
	}
	return s.save(ctx, inputs, (*saver).match)
}

func (s *Service) save(ctx context.Context, inputs []Input, match func(*saver, *Input) (*ent.Post, error)) (ids []int64, err error) {
	for i := range inputs {
		if err := inputs[i].Clean(); err != nil {
			return nil, inInput(err, i, len(inputs))
		}
	}
	s.PublishDue(ctx) // or else this edit would, and take it for a change of its own
	err = s.edit(ctx, func(r *revision) error {
		ids, err = newSaver(r).save(ctx, inputs, match)
		return err
	})
	return ids, err
}

// inInput says which of several inputs an error is about.
func inInput(err error, i, of int) error {
	if of == 1 {
		return err
	}
	return problem.InItem(err, "inputs", i)
}

// NotFound is the error for a post that is missing, or hidden from the caller.
func NotFound(id int64) error { return problem.New(problem.NotFound, "there is no post %d", id) }

// Delete removes a post with its comments and its views.
func (s *Service) Delete(ctx context.Context, id int64) error {
	err := s.edit(ctx, func(r *revision) error {
		if err := r.tx.Post.DeleteOneID(id).Exec(ctx); ent.IsNotFound(err) {
			return NotFound(id)
		} else if err != nil {
			return err
		}
		r.listing = true
		return r.bury(ctx, []int64{id})
	})
	if err != nil {
		return err
	}
	if err := s.Purge(ctx); err != nil {
		s.log.Warn("a deleted post's views will be removed later", "error", err)
	}
	return nil
}

// Purge removes the views of deleted posts: soon after the deletion, and once
// more when the deletion is forgotten. Run it every flush interval.
func (s *Service) Purge(ctx context.Context) error {
	expired := deletedpost.DeletedAtLT(s.directory.clock.Now().UTC().Add(-tombstoneLife))
	ids, err := s.db.Read.DeletedPost.Query().Where(deletedpost.Or(deletedpost.Purged(false), expired)).Limit(idsPerStatement).IDs(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	if err := s.counter.Remove(ctx, ids); err != nil {
		return err
	}
	if _, err := s.db.Write.DeletedPost.Delete().Where(deletedpost.IDIn(ids...), expired).Exec(ctx); err != nil {
		return err
	}
	return s.db.Write.DeletedPost.Update().Where(deletedpost.IDIn(ids...)).SetPurged(true).Exec(ctx)
}

// Touch makes posts that were changed straight in SQL show at once, on every server.
func (s *Service) Touch(ctx context.Context, ids []int64) error {
	if err := s.ScheduleUnviewed(ctx); err != nil {
		s.log.Warn("a post dated ahead stays published until the next rescan", "error", err)
	}
	if err := s.directory.Touch(ctx, ids); err != nil {
		return err
	}
	s.announce(ctx, s.directory.Version())
	return nil
}

// edit commits one revision, and makes it known before it is answered.
func (s *Service) edit(ctx context.Context, change func(*revision) error) error {
	version, err := s.directory.revise(ctx, change)
	if err != nil {
		return err
	}
	s.announce(ctx, version)
	return s.directory.Sync(ctx)
}

// announce cannot fail an edit, which is already stored.
func (s *Service) announce(ctx context.Context, version int64) {
	if err := s.counter.Announce(ctx, version); err != nil {
		s.log.Warn("other servers will see an edit only at their next flush", "error", err)
	}
}
