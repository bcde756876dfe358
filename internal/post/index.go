package post

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// index is the catalog at one version, in about 80 bytes per post. Ids and
// slugs, which every view looks up, are known exactly. External ids are only
// filtered, and what passes the filter is asked of the cache.
type index struct {
	version, listing int64
	due              int64 // see readDue

	seed      maphash.Seed
	byID      map[int64]entry
	bySlug    map[uint64]int64 // by the hash of the slug's key
	externals *bloom.BloomFilter
	hidden    map[int64]struct{} // posts that are not published, or were deleted lately
	hiddenIDs []int64            // hidden as a slice, which is replaced and never changed
}

type entry struct {
	revision int64
	slug     uint64
	status   Status
}

// row is what the index keeps of a post, as SQL returns it.
type row struct {
	id, revision      int64
	slugKey, external string
	status            string
}

// changes is all that happened to the catalog after some version.
type changes struct {
	version, listing int64
	due              int64
	deleted          []int64
}

// readChanges passes each post that changed after the given version to visit.
func readChanges(ctx context.Context, db *database.DB, after int64, visit func(row)) (c changes, err error) {
	where := ""
	if after >= 0 {
		where = fmt.Sprintf(" WHERE revision > %d", after)
	}
	err = db.Snapshot(ctx, func(tx *ent.Client) error {
		catalog, err := tx.Catalog.Get(ctx, 1)
		if err != nil {
			return err
		}
		if c.version, c.listing = catalog.Version, catalog.Listing; c.version == after {
			return nil
		}
		if c.due, err = readDue(ctx, tx); err != nil {
			return err
		}
		var r row
		err = database.Each(ctx, tx, "SELECT id, revision, slug_key, COALESCE(external_id, ''), status FROM posts"+where,
			func() { visit(r) }, &r.id, &r.revision, &r.slugKey, &r.external, &r.status)
		if err != nil {
			return err
		}
		return database.Each(ctx, tx, "SELECT id FROM deleted_posts"+where, func() { c.deleted = append(c.deleted, r.id) }, &r.id)
	})
	return c, err
}

// readIndex reads the whole catalog.
func readIndex(ctx context.Context, db *database.DB) (*index, error) {
	posts, err := db.Read.Post.Query().Count(ctx)
	if err != nil {
		return nil, err
	}
	x := &index{
		seed:      maphash.MakeSeed(),
		byID:      make(map[int64]entry, posts),
		bySlug:    make(map[uint64]int64, posts),
		externals: bloom.NewWithEstimates(uint(2*posts+10_000), 0.001), //nolint:gosec // A count is not negative.
		hidden:    map[int64]struct{}{},
	}
	c, err := readChanges(ctx, db, -1, x.put)
	x.finish(c)
	return x, err
}

func (x *index) put(r row) {
	x.drop(r.id)
	e := entry{r.revision, maphash.String(x.seed, r.slugKey), StatusNamed(r.status)}
	x.byID[r.id], x.bySlug[e.slug] = e, r.id
	if r.external != "" {
		x.externals.AddString(r.external)
	}
	if e.status == Published {
		delete(x.hidden, r.id)
	} else {
		x.hidden[r.id] = struct{}{}
	}
}

func (x *index) drop(id int64) {
	if e, ok := x.byID[id]; ok && x.bySlug[e.slug] == id {
		delete(x.bySlug, e.slug)
	}
	delete(x.byID, id)
}

// finish completes a change whose rows have been put.
func (x *index) finish(c changes) {
	for _, id := range c.deleted {
		x.drop(id)
		x.hidden[id] = struct{}{}
	}
	x.version, x.listing, x.due, x.hiddenIDs = c.version, c.listing, c.due, slices.Collect(maps.Keys(x.hidden))
}

func (x *index) knows(id int64) bool {
	_, exists := x.byID[id]
	_, hidden := x.hidden[id]
	return exists || hidden
}
