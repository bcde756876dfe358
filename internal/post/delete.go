package post

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/deletedpost"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/postmerge"
)

// tombstoneLife outlasts any view of a deleted post that is still on its way to a board.
const tombstoneLife = 24 * time.Hour

// Delete removes a post with its comments, its aliases and its views.
func (s *Service) Delete(ctx context.Context, id int64) error {
	var gone []int64
	err := s.edit(ctx, func(r *revision) (err error) {
		// What was imported for the posts that it took in is still under their ids.
		if gone, err = r.tx.PostMerge.Query().Where(postmerge.PostID(id)).IDs(ctx); err != nil {
			return err
		}
		row, err := r.tx.Post.Query().Where(entpost.ID(id)).WithAliases().Only(ctx)
		if err != nil {
			return cmp.Or(ent.MaskNotFound(err), NotFound(id))
		}
		if err := r.rememberDeleted(ctx, row); err != nil {
			return err
		}
		if err := r.tx.Post.DeleteOneID(id).Exec(ctx); err != nil {
			return err
		}
		r.listing, gone = true, append(gone, id)
		return r.bury(ctx, gone)
	})
	if err != nil {
		return err
	}
	if err := s.purge(ctx, gone); err != nil {
		s.log.Warn("a deleted post's views will be removed later", "error", err)
	}
	return nil
}

// Purge removes the views of deleted posts, and moves those of merged ones: soon after
// the edit, and once more when it is forgotten. Run it every flush interval.
func (s *Service) Purge(ctx context.Context) error {
	expired := deletedpost.DeletedAtLT(s.catalog.clock.Now().UTC().Add(-tombstoneLife))
	ids, err := s.db.Read.DeletedPost.Query().Where(deletedpost.Or(deletedpost.Purged(false), expired)).Limit(idsPerStatement).IDs(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	if err := s.purge(ctx, ids); err != nil {
		return err
	}
	_, err = s.db.Write.DeletedPost.Delete().Where(deletedpost.IDIn(ids...), expired).Exec(ctx)
	return err
}

func (s *Service) purge(ctx context.Context, ids []int64) error {
	merges, err := s.db.Read.PostMerge.Query().Where(postmerge.IDIn(ids...)).All(ctx)
	if err != nil {
		return err
	}
	deleted := slices.Clone(ids)
	// One failure holds up no other post: without Redis each fails, after SQL has done its part.
	for _, merge := range merges {
		deleted = slices.DeleteFunc(deleted, func(id int64) bool { return id == merge.ID })
		err = cmp.Or(s.counter.Merge(ctx, merge.ID, merge.PostID), err)
	}
	if len(deleted) > 0 {
		err = cmp.Or(s.counter.Remove(ctx, deleted), err)
	}
	if err != nil {
		return err
	}
	return s.db.Write.DeletedPost.Update().Where(deletedpost.IDIn(ids...)).SetPurged(true).Exec(ctx)
}
