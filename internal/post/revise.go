package post

import (
	"context"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/deletedpost"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/predicate"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// idsPerStatement stays below both databases' limits on placeholders.
const idsPerStatement = 1000

// revision is one edit's transaction. It holds the catalog's lock, so edits
// commit in the order of their versions.
type revision struct {
	db      *database.DB
	tx      *ent.Client
	version int64
	now     time.Time
	listing bool // set by an edit that changes a list's posts or their order
}

// revise runs edit as the catalog's next version.
func (c *Catalog) revise(ctx context.Context, edit func(*revision) error) (version int64, err error) {
	err = c.db.Update(ctx, func(tx *ent.Client) error {
		catalog, err := tx.Catalog.UpdateOneID(1).AddVersion(1).Save(ctx)
		if err != nil {
			return err
		}
		r := &revision{db: c.db, tx: tx, version: catalog.Version, now: storedTime(c.clock.Now())}
		if err := edit(r); err != nil {
			return err
		}
		if version = r.version; !r.listing {
			return nil
		}
		return tx.Catalog.Update().SetListing(version).Exec(ctx)
	})
	return version, err
}

// Touch treats posts that were changed or deleted straight in SQL as edited now.
func (c *Catalog) Touch(ctx context.Context, ids []int64) error {
	_, err := c.revise(ctx, func(r *revision) error {
		r.listing = true
		for chunk := range slices.Chunk(ids, idsPerStatement) {
			existing, err := r.tx.Post.Query().Where(entpost.IDIn(chunk...)).IDs(ctx)
			if err != nil {
				return err
			}
			if err := r.stamp(ctx, existing...); err != nil {
				return err
			}
			if _, err := r.tx.DeletedPost.Delete().Where(deletedpost.IDIn(existing...)).Exec(ctx); err != nil {
				return err
			}
			gone := slices.DeleteFunc(slices.Clone(chunk), func(id int64) bool { return slices.Contains(existing, id) })
			if err := r.bury(ctx, gone); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.Sync(ctx)
}

// restate gives a status to those of the posts that still match. Nobody edited them, so they keep their updatedAt.
func (r *revision) restate(ctx context.Context, ids []int64, status Status, still predicate.Post) error {
	for chunk := range slices.Chunk(ids, idsPerStatement) {
		r.listing = true
		if err := r.tx.Post.Update().Where(entpost.IDIn(chunk...), still).SetStatus(status.stored()).SetRevision(r.version).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// stamp makes every server read the posts again.
func (r *revision) stamp(ctx context.Context, ids ...int64) error {
	for chunk := range slices.Chunk(ids, idsPerStatement) {
		if err := r.tx.Post.Update().Where(entpost.IDIn(chunk...)).SetRevision(r.version).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// bury tells the other servers that the posts are gone.
func (r *revision) bury(ctx context.Context, ids []int64) error {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	if _, err := r.tx.DeletedPost.Delete().Where(deletedpost.IDIn(ids...)).Exec(ctx); err != nil {
		return err
	}
	return r.tx.DeletedPost.MapCreateBulk(ids, func(create *ent.DeletedPostCreate, i int) {
		create.SetID(ids[i]).SetRevision(r.version).SetDeletedAt(r.now)
	}).Exec(ctx)
}
