package post

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// index is the catalog at one version, in about 80 bytes per post. It knows names by their hashes.
type index struct {
	version, listing int64
	due              int64 // see readDue

	slugSeed, externalSeed maphash.Seed // two, so that no slug passes for an external id

	byID       map[int64]entry
	byName     map[uint64]int64 // by slug key or external id
	aliases    map[uint64]Found // likewise
	aliasesOf  map[int64][]uint64
	successors map[int64]int64 // of the merged posts

	hidden    map[int64]struct{} // posts that are not published, or were deleted lately
	hiddenIDs []int64            // hidden as a slice, which is replaced and never changed
}

type entry struct {
	revision       int64
	slug, external uint64
	status         Status
}

// row is what the index keeps of a post, as SQL returns it.
type row struct {
	id, revision      int64
	slugKey, external string
	status            string
}

// aliasRow has an external id, or else a slug key.
type aliasRow struct {
	Found
	slugKey, external string
}

// changes is all that happened to the catalog after some version.
type changes struct {
	version, listing int64
	due              int64
	deleted          []int64
	aliases          []aliasRow // all those of the posts that changed
	successors       map[int64]int64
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
		if err := c.readFormerNames(ctx, tx, where); err != nil {
			return err
		}
		return database.Each(ctx, tx, "SELECT id FROM deleted_posts"+where, func() { c.deleted = append(c.deleted, r.id) }, &r.id)
	})
	return c, err
}

func (c *changes) readFormerNames(ctx context.Context, tx *ent.Client, where string) error {
	if where != "" {
		where = " WHERE post_id IN (SELECT id FROM posts" + where + ")"
	}
	var a aliasRow
	err := database.Each(ctx, tx, "SELECT post_id, former_id, COALESCE(slug_key, ''), COALESCE(external_id, '') FROM post_aliases"+where,
		func() { c.aliases = append(c.aliases, a) }, &a.ID, &a.Former, &a.slugKey, &a.external)
	if err != nil {
		return err
	}
	c.successors = map[int64]int64{}
	return database.Each(ctx, tx, "SELECT id, post_id FROM post_merges"+where, func() { c.successors[a.Former] = a.ID }, &a.Former, &a.ID)
}

// readIndex reads the whole catalog.
func readIndex(ctx context.Context, db *database.DB) (*index, error) {
	posts, err := db.Read.Post.Query().Count(ctx)
	if err != nil {
		return nil, err
	}
	x := &index{
		slugSeed: maphash.MakeSeed(), externalSeed: maphash.MakeSeed(),
		byID: make(map[int64]entry, posts), byName: make(map[uint64]int64, posts),
		aliases: map[uint64]Found{}, aliasesOf: map[int64][]uint64{}, successors: map[int64]int64{}, hidden: map[int64]struct{}{},
	}
	c, err := readChanges(ctx, db, -1, x.put)
	x.finish(c)
	return x, err
}

func (x *index) slugHash(key string) uint64 { return maphash.String(x.slugSeed, key) }

func (x *index) externalHash(id string) uint64 { return maphash.String(x.externalSeed, id) }

func (x *index) put(r row) {
	x.drop(r.id)
	e := entry{revision: r.revision, slug: x.slugHash(r.slugKey), status: StatusNamed(r.status)}
	if r.external != "" {
		e.external = x.externalHash(r.external)
		x.byName[e.external] = r.id
	}
	x.byID[r.id], x.byName[e.slug] = e, r.id
	if e.status == Published {
		delete(x.hidden, r.id)
	} else {
		x.hidden[r.id] = struct{}{}
	}
}

// drop leaves the names that another post has taken meanwhile.
func (x *index) drop(id int64) {
	e, known := x.byID[id]
	if !known {
		return
	}
	for _, name := range []uint64{e.slug, e.external} {
		if x.byName[name] == id {
			delete(x.byName, name)
		}
	}
	for _, name := range x.aliasesOf[id] {
		if x.aliases[name].ID == id {
			delete(x.aliases, name)
		}
	}
	delete(x.aliasesOf, id)
	delete(x.byID, id)
}

// finish completes a change whose rows have been put.
func (x *index) finish(c changes) {
	for _, id := range c.deleted {
		x.drop(id)
		x.hidden[id] = struct{}{}
	}
	for _, a := range c.aliases {
		name := x.slugHash(a.slugKey)
		if a.external != "" {
			name = x.externalHash(a.external)
		}
		x.aliases[name], x.aliasesOf[a.ID] = a.Found, append(x.aliasesOf[a.ID], name)
	}
	maps.Copy(x.successors, c.successors)
	x.version, x.listing, x.due, x.hiddenIDs = c.version, c.listing, c.due, slices.Collect(maps.Keys(x.hidden))
}

// named returns the post that has a name, or else has it as an alias.
func (x *index) named(name uint64) Found {
	id, alias := x.byName[name], x.aliases[name]
	if id == 0 || id == alias.ID {
		return alias
	}
	return Found{ID: id}
}

func (x *index) knows(id int64) bool {
	_, exists := x.byID[id]
	_, hidden := x.hidden[id]
	return exists || hidden
}
