package post

import (
	"context"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/problem"
)

// Create stores a new post, and returns it.
func (s *Service) Create(ctx context.Context, input Input) (*Post, error) {
	saved, err := s.save(ctx, []Input{input}, func(*saver, *Input) (*ent.Post, error) {
		return nil, nil //nolint:nilnil // No post is matched.
	})
	if err != nil {
		return nil, err
	}
	return saved[0], nil
}

// Update edits a post, and returns it.
func (s *Service) Update(ctx context.Context, id int64, input Input) (*Post, error) {
	saved, err := s.save(ctx, []Input{input}, func(w *saver, _ *Input) (*ent.Post, error) {
		rows, err := w.read(ctx, entpost.ID(id))
		if err == nil && len(rows) == 0 {
			err = NotFound(id)
		}
		if err != nil {
			return nil, err
		}
		return rows[0], nil
	})
	if err != nil {
		return nil, err
	}
	return saved[0], nil
}

// Upsert edits the posts that match by external id or else by slug, and makes
// the others. It stores all or nothing, and returns the posts in order.
func (s *Service) Upsert(ctx context.Context, inputs []Input) ([]*Post, error) {
	if len(inputs) > MaxUpsert {
		return nil, problem.Invalid("inputs", "must be at most %d, not %d", MaxUpsert, len(inputs))
	}
	if len(inputs) == 0 {
		return nil, nil
	}
	return s.save(ctx, inputs, (*saver).match)
}

func (s *Service) save(ctx context.Context, inputs []Input, match func(*saver, *Input) (*ent.Post, error)) (saved []*Post, err error) {
	for i := range inputs {
		if err := inputs[i].Clean(); err != nil {
			return nil, inInput(err, i, len(inputs))
		}
	}
	s.PublishDue(ctx) // or else this edit would, and take it for a change of its own
	err = s.edit(ctx, func(r *revision) error {
		saved, err = newSaver(r).save(ctx, inputs, match)
		return err
	})
	if err != nil {
		return nil, err
	}
	return saved, nil
}

// CountSaved adds their counts to the posts that an edit returned. Its error says that the edit is stored.
func (s *Service) CountSaved(ctx context.Context, saved []*Post) ([]Counted, error) {
	ids := make([]int64, len(saved))
	for i, p := range saved {
		ids[i] = p.ID
	}
	counts, err := s.counter.Counts(ctx, ids)
	if err != nil {
		s.log.Warn("a stored edit is answered with an error", "error", err)
		return nil, problem.New(problem.Unavailable, "the edit is stored, but viewCount could not be read")
	}
	counted := make([]Counted, len(saved))
	for i, p := range saved {
		counted[i] = Counted{p, counts.Views[i]}
	}
	return counted, nil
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

// Touch makes posts that were changed straight in SQL show at once, on every server.
func (s *Service) Touch(ctx context.Context, ids []int64) error {
	if err := s.ScheduleUnviewed(ctx); err != nil {
		s.log.Warn("a post dated ahead stays published until the next rescan", "error", err)
	}
	if err := s.catalog.Touch(ctx, ids); err != nil {
		return err
	}
	s.announce(ctx, s.catalog.Version())
	return nil
}

// edit commits one revision, and makes it known before it is answered. Nothing after the commit fails it.
func (s *Service) edit(ctx context.Context, change func(*revision) error) error {
	version, err := s.catalog.revise(ctx, change)
	if err != nil {
		return err
	}
	// The other servers must hear of it even if the caller has gone.
	s.announce(context.WithoutCancel(ctx), version)
	if err := s.catalog.Sync(ctx); err != nil {
		s.log.Warn("this server will read a stored edit at its next request or flush", "error", err)
	}
	return nil
}

// announce cannot fail an edit, which is already stored.
func (s *Service) announce(ctx context.Context, version int64) {
	if err := s.counter.Announce(ctx, version); err != nil {
		s.log.Warn("other servers will see an edit only at their next flush", "error", err)
	}
}
