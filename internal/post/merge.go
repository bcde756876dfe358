package post

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/comment"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/postalias"
	"github.com/viewrank/viewrank/ent/postmerge"
	"github.com/viewrank/viewrank/ent/sale"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/ranking"
)

// MaxDayViews is the most that a day can be set to, which keeps sums exact as JSON numbers.
const MaxDayViews = 1_000_000_000_000

// Merge gives into every view, comment, sale and name of from, and deletes from. It returns
// the id of the post that has them, which is another if into was merged in its turn. It is safe to repeat.
func (s *Service) Merge(ctx context.Context, from, into int64) (int64, error) {
	if from == into {
		return 0, problem.Invalid("into", "must not be the same post as from")
	}
	if err := s.counter.CanCorrect(); err != nil {
		return 0, err
	}
	err := s.edit(ctx, func(r *revision) (err error) {
		into, err = r.merge(ctx, from, into)
		return err
	})
	if err != nil {
		return 0, err
	}
	if err := s.purge(ctx, []int64{from}); err != nil {
		s.log.Warn("a merged post's views will be moved later", "error", err)
		return 0, problem.New(problem.Unavailable, "the merge is stored, and its views will follow; send it again to wait for them")
	}
	return into, nil
}

// merge returns the post that from now leads to.
func (r *revision) merge(ctx context.Context, from, into int64) (int64, error) {
	earlier, err := r.tx.PostMerge.Query().Where(postmerge.IDIn(from, into)).All(ctx)
	if err != nil {
		return 0, err
	}
	successors := map[int64]int64{}
	for _, merge := range earlier {
		successors[merge.ID] = merge.PostID
	}
	asked := into
	switch into = cmp.Or(successors[into], into); {
	case successors[from] == into && into != 0:
		return into, nil
	case successors[from] != 0:
		return 0, &problem.Error{Code: problem.Conflict, Field: "from", Message: fmt.Sprintf("post %d is already merged into post %d", from, successors[from])}
	case from == into:
		return 0, problem.Invalid("into", "must not be the same post as from: post %d is already merged into it", asked)
	}

	// Locking the row first keeps a new comment or sale from slipping in behind the moves.
	row, err := r.tx.Post.Query().Where(entpost.ID(from), r.db.ForUpdate).Only(ctx)
	if err != nil {
		return 0, cmp.Or(ent.MaskNotFound(err), NotFound(from))
	}
	if exists, err := r.tx.Post.Query().Where(entpost.ID(into)).Exist(ctx); err != nil || !exists {
		return 0, cmp.Or(err, NotFound(into))
	}
	if err := r.stamp(ctx, into); err != nil {
		return 0, err
	}
	r.listing = true
	return into, r.hand(ctx, row, into)
}

// hand moves all that a post has in these tables to another, and deletes it.
func (r *revision) hand(ctx context.Context, from *ent.Post, into int64) error {
	tx := r.tx
	steps := []func(context.Context) error{
		tx.Comment.Update().Where(comment.PostID(from.ID)).SetPostID(into).Exec,
		tx.Sale.Update().Where(sale.PostID(from.ID)).SetPostID(into).Exec,
		tx.PostMerge.Update().Where(postmerge.PostID(from.ID)).SetPostID(into).Exec,
		tx.PostMerge.Create().SetID(from.ID).SetPostID(into).SetSlugKey(from.SlugKey).SetCreatedAt(from.CreatedAt).Exec,
		tx.PostAlias.Create().SetPostID(from.ID).SetSlug(from.Slug).SetSlugKey(from.SlugKey).OnConflictColumns(postalias.FieldSlugKey).Ignore().Exec,
	}
	if from.ExternalID != nil {
		steps = append(steps, tx.PostAlias.Create().SetPostID(from.ID).SetExternalID(*from.ExternalID).OnConflictColumns(postalias.FieldExternalID).Ignore().Exec)
	}
	for _, step := range append(steps,
		tx.PostAlias.Update().Where(postalias.PostID(from.ID), postalias.FormerID(0)).SetFormerID(from.ID).Exec,
		tx.PostAlias.Update().Where(postalias.PostID(from.ID)).SetPostID(into).Exec,
		tx.Post.DeleteOneID(from.ID).Exec,
	) {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return r.bury(ctx, []int64{from.ID})
}

// SetViews makes the amount its post's views of its day.
func (s *Service) SetViews(ctx context.Context, amount ranking.Amount) error {
	switch today := s.counter.Today(); {
	case amount.Views < 0 || amount.Views > MaxDayViews:
		return problem.Invalid("views", "must be 0 to %d", int64(MaxDayViews))
	case amount.Day > today:
		return problem.Invalid("date", "must not be after today, which is %s", today)
	}
	if err := s.counter.CanCorrect(); err != nil {
		return err
	}
	// A merge that was cut short would add to the day afterwards.
	if err := s.Purge(ctx); err != nil {
		return fmt.Errorf("%w: %w", ranking.ErrNotFlushed, err)
	}
	err := s.counter.Correct(ctx, amount)
	if errors.Is(err, ranking.ErrGone) {
		return NotFound(amount.Post)
	}
	return err
}
