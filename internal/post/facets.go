package post

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/deletedpost"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/scheduler/batch"
)

// A site of up to residentPosts always has its facets. A larger one reads them when
// they are first needed, and drops them after facetsIdle rescans without a use.
const residentPosts, facetsIdle = 200_000, 15

// Facets is every post's author, tags and title, for the boards of authors and tags and for search.
// It takes about 160 bytes a post, and never changes once it is made.
type Facets struct {
	version int64
	sum     uint64  // of the rows, if all were read at once
	posts   []facet // in order of id
	authors map[int64]*User
	tags    map[int64]*Tag
}

type facet struct {
	Listed
	author int64
	status Status
	tags   []int64
	text   string // its title and its slug, folded
}

// facetKeeper holds a server's Facets.
type facetKeeper struct {
	current atomic.Pointer[Facets]
	idle    atomic.Int32
	reads   *batch.Group[bool, *Facets]
}

// Facets returns them as of the catalog's version, or later.
func (c *Catalog) Facets(ctx context.Context) (*Facets, error) {
	c.keeper.idle.Store(0)
	if f := c.keeper.current.Load(); f != nil && f.version == c.Version() {
		return f, nil
	}
	f, _, err := c.keeper.reads.Do(ctx, false)
	return f, err
}

// RescanFacets reads the facets of a site that always has them, and finds the rows that were
// changed straight in SQL. Run it at the start, and every RescanInterval.
func (c *Catalog) RescanFacets(ctx context.Context) error {
	c.mu.RLock()
	resident := len(c.index.byID) <= residentPosts
	c.mu.RUnlock()
	if idle := c.keeper.idle.Add(1); !resident && (idle > facetsIdle || c.keeper.current.Load() == nil) {
		c.keeper.current.Store(nil)
		return nil
	}
	_, _, err := c.keeper.reads.Do(ctx, true)
	return err
}

// readFacets reads only the posts that were edited since the last ones, unless a caller asks for a rescan.
func (c *Catalog) readFacets(ctx context.Context, rescans []bool) (*Facets, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	old, f := c.keeper.current.Load(), &Facets{authors: map[int64]*User{}, tags: map[int64]*Tag{}}
	err := c.db.Snapshot(ctx, func(tx *ent.Client) error {
		catalog, err := tx.Catalog.Get(ctx, 1)
		if err != nil {
			return err
		}
		switch f.version = catalog.Version; {
		case old == nil || f.version < old.version:
		case !slices.Contains(rescans, true):
			return f.patch(ctx, tx, old)
		case f.version == old.version:
			// Nearly always nothing has changed, which a sum tells without a second copy in memory.
			var probe Facets
			if err := probe.read(ctx, tx, "", false); err != nil || probe.sum == old.sum {
				f = old
				return err
			}
		}
		return f.read(ctx, tx, "", true)
	})
	if err != nil {
		return nil, err
	}
	c.keeper.current.Store(f)
	return f, nil
}

func (f *Facets) patch(ctx context.Context, tx *ent.Client, old *Facets) error {
	maps.Copy(f.authors, old.authors)
	maps.Copy(f.tags, old.tags)
	if err := f.read(ctx, tx, fmt.Sprint(" WHERE p.revision > ", old.version), true); err != nil {
		return err
	}
	deleted, err := tx.DeletedPost.Query().Where(deletedpost.RevisionGT(old.version)).Order(deletedpost.ByID()).IDs(ctx)
	f.keep(old.posts, deleted)
	return err
}

var sumSeed = maphash.MakeSeed()

// read adds the rows of some posts to the sum, and with store to the Facets.
func (f *Facets) read(ctx context.Context, tx *ent.Client, where string, store bool) error {
	var (
		p                   facet
		at                  *time.Time
		status, title, slug string
	)
	err := database.Each(ctx, tx, "SELECT p.id, p.status, p.published_at, COALESCE(p.author_id, 0), p.title, p.slug_key FROM posts p"+where, func() {
		if p.status, p.publishedAt = StatusNamed(status), undated; at != nil {
			p.publishedAt = at.UnixMicro()
		}
		f.sum += maphash.Comparable(sumSeed, [4]int64{p.ID, p.publishedAt, p.author, int64(p.status)}) * (maphash.Comparable(sumSeed, [2]string{title, slug}) | 1)
		if store {
			p.text = fold(strings.Join(strings.Fields(title), " ")) + "\n" + slug
			f.posts = append(f.posts, p)
		}
	}, &p.ID, &status, &at, &p.author, &title, &slug)
	if err != nil {
		return err
	}
	slices.SortFunc(f.posts, byID)
	only := func(column, of string) string {
		if where == "" {
			return ""
		}
		return fmt.Sprintf(" WHERE %s IN (SELECT p.%s FROM posts p%s)", column, of, where)
	}
	var id, tag int64
	err = database.Each(ctx, tx, "SELECT post_id, tag_id FROM post_tags"+only("post_id", "id"), func() {
		f.sum += maphash.Comparable(sumSeed, [2]int64{id, tag})
		if p := f.find(id); p != nil {
			p.tags = append(p.tags, tag)
		}
	}, &id, &tag)
	if err != nil {
		return err
	}
	var named Tag
	ofPosts := ""
	if where != "" {
		ofPosts = " WHERE id IN (SELECT tag_id FROM post_tags" + only("post_id", "id") + ")"
	}
	err = database.Each(ctx, tx, "SELECT id, name FROM tags"+ofPosts, func() {
		if f.sum += maphash.Comparable(sumSeed, named); store {
			f.tags[named.ID] = new(named)
		}
	}, &named.ID, &named.Name)
	if err != nil {
		return err
	}
	var author User
	return database.Each(ctx, tx, "SELECT id, name FROM users"+cmp.Or(only("id", "author_id"), " WHERE id IN (SELECT author_id FROM posts)"),
		func() {
			if f.sum += maphash.Comparable(sumSeed, author); store {
				f.authors[author.ID] = new(author)
			}
		}, &author.ID, &author.Name)
}

func byID(a, b facet) int { return cmp.Compare(a.ID, b.ID) }

// keep adds the old posts that were neither read again nor deleted.
func (f *Facets) keep(old []facet, deleted []int64) {
	edited, all := f.posts, make([]facet, 0, len(old)+len(f.posts))
	for _, p := range old {
		_, replaced := slices.BinarySearch(deleted, p.ID)
		for ; len(edited) > 0 && edited[0].ID <= p.ID; edited = edited[1:] {
			all, replaced = append(all, edited[0]), replaced || edited[0].ID == p.ID
		}
		if !replaced {
			all = append(all, p)
		}
	}
	f.posts = append(all, edited...) //nolint:gocritic // all has the room.
}

func (f *Facets) find(id int64) *facet {
	if at := sort.Search(len(f.posts), func(i int) bool { return f.posts[i].ID >= id }); at < len(f.posts) && f.posts[at].ID == id {
		return &f.posts[at]
	}
	return nil
}

// Of returns a published post's author, or 0, and its tags. Any other post has neither.
func (f *Facets) Of(id int64) (author int64, tags []int64) {
	if p := f.find(id); p != nil && p.status == Published {
		return p.author, p.tags
	}
	return 0, nil
}

// Author returns a post's author by its own id, or nil.
func (f *Facets) Author(id int64) *User { return f.authors[id] }

// Tag returns a tag by its id, or nil.
func (f *Facets) Tag(id int64) *Tag { return f.tags[id] }

// Published returns the published posts of an author, or of a tag. The other id is 0.
func (f *Facets) Published(author, tag int64) (ids []int64) {
	for p := range f.matching(listKey{status: Published, author: author, tag: tag}) {
		ids = append(ids, p.ID)
	}
	return ids
}

func (f *Facets) matching(key listKey) iter.Seq[Listed] {
	return func(yield func(Listed) bool) {
		for i := len(f.posts) - 1; i >= 0; i-- {
			p := &f.posts[i]
			if p.status == key.status && (key.author == 0 || p.author == key.author) && (key.tag == 0 || slices.Contains(p.tags, key.tag)) &&
				strings.Contains(p.text, key.search) && !yield(p.Listed) {
				return
			}
		}
	}
}

// search returns a page of a list.
func (f *Facets) search(key listKey) (page []Listed) {
	order := func(a, b Listed) int {
		return cmp.Or(cmp.Compare(b.publishedAt, a.publishedAt), cmp.Compare(b.ID, a.ID))
	}
	for p := range f.matching(key) {
		if (key.after.ID == 0 || order(p, key.after) > 0) && (len(page) < key.size || order(p, page[len(page)-1]) < 0) {
			at, _ := slices.BinarySearchFunc(page, p, order)
			page = slices.Insert(page[:min(len(page), key.size-1)], at, p)
		}
	}
	return page
}
