package post

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/posttag"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/scheduler/batch"
)

// RescanInterval is how often Rescan must run for rows changed straight in SQL to show within a minute.
const RescanInterval = 40 * time.Second

// Catalog is this server's knowledge of which posts exist. It implements ranking.Catalog.
type Catalog struct {
	db    *database.DB
	clock clockwork.Clock
	root  string // the slug key of the site's home page
	syncs *batch.Group[struct{}, struct{}]

	keeper facetKeeper

	updating sync.Mutex // held from reading changes to applying them
	mu       sync.RWMutex
	index    *index
	due      atomic.Int64 // the index's, which every request reads
}

// OpenCatalog reads the catalog of a site whose home page has the path root.
func OpenCatalog(ctx context.Context, db *database.DB, clock clockwork.Clock, root string) (*Catalog, error) {
	x, err := readIndex(ctx, db)
	if err != nil {
		return nil, err
	}
	c := &Catalog{db: db, clock: clock, root: SlugKey(root), index: x}
	c.due.Store(x.due)
	c.keeper.reads = batch.New(math.MaxInt, c.readFacets)
	c.syncs = batch.New(1, func(ctx context.Context, _ []struct{}) (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		c.updating.Lock()
		defer c.updating.Unlock()
		return struct{}{}, c.update(ctx, c.index)
	})
	return c, nil
}

// Sync applies every edit that was committed before the call.
func (c *Catalog) Sync(ctx context.Context) error {
	_, _, err := c.syncs.Do(ctx)
	return err
}

// CatchUp makes the catalog at least as new as version.
func (c *Catalog) CatchUp(ctx context.Context, version int64) error {
	if c.Version() >= version {
		return nil
	}
	return c.Sync(ctx)
}

// update brings x up to date, and makes it the catalog's index.
func (c *Catalog) update(ctx context.Context, x *index) error {
	var rows []row
	changed, err := readChanges(ctx, c.db, x.version, func(r row) { rows = append(rows, r) })
	if err != nil {
		return err
	}
	if changed.version < x.version { // SQL was restored from a backup
		if x, err = readIndex(ctx, c.db); err != nil {
			return err
		}
		changed.version, rows = x.version, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index = x; changed.version > x.version {
		for _, r := range rows {
			x.put(r)
		}
		x.finish(changed)
	}
	c.due.Store(x.due)
	return nil
}

// Rescan reads the whole catalog again, to find rows that were changed straight in SQL.
func (c *Catalog) Rescan(ctx context.Context) error {
	next, err := readIndex(ctx, c.db)
	if err != nil {
		return err
	}
	c.updating.Lock()
	previous := c.index
	err = c.update(ctx, next)
	var vanished []int64
	for id := range previous.byID {
		if err == nil && !c.index.knows(id) {
			vanished = append(vanished, id)
		}
	}
	c.updating.Unlock()
	if len(vanished) == 0 {
		return err
	}
	return c.Touch(ctx, vanished)
}

// Version returns the catalog version that the catalog has reached.
func (c *Catalog) Version() int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.index.version
}

// Listing returns the last version that changed which posts a list holds, or their order.
func (c *Catalog) Listing() int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.index.listing
}

// Published reports whether the post exists and is public.
func (c *Catalog) Published(id int64) bool {
	e, _ := c.entry(id)
	return e.status == Published
}

// Counted reports whether the post exists and takes views.
func (c *Catalog) Counted(id int64) bool {
	e, _ := c.entry(id)
	return !e.status.private()
}

// hasDue reports whether the time of a scheduled post has come.
func (c *Catalog) hasDue() bool {
	due := c.due.Load()
	return due != never && due <= c.clock.Now().UnixMicro()
}

func (c *Catalog) entry(id int64) (entry, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	e, ok := c.index.byID[id]
	return e, ok
}

// Hidden returns the posts that are not published, and those deleted lately. The slice is shared.
func (c *Catalog) Hidden() []int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.index.hiddenIDs
}

// Matching returns the posts that a filter keeps, in order of id.
func (c *Catalog) Matching(ctx context.Context, filter ranking.Filter) ([]int64, error) {
	query := c.db.Read.Post.Query().Order(entpost.ByID())
	if filter.Tag != 0 {
		query.Where(entpost.HasTaggingsWith(posttag.TagID(filter.Tag)))
	}
	if filter.AnyTags != "" {
		query.Where(entpost.HasTaggingsWith(posttag.TagIDIn(filter.AnyTags.IDs()...)))
	}
	if filter.WithoutTags != "" {
		query.Where(entpost.Not(entpost.HasTaggingsWith(posttag.TagIDIn(filter.WithoutTags.IDs()...))))
	}
	if filter.Author != 0 {
		query.Where(entpost.AuthorID(filter.Author))
	}
	if !filter.Since.IsZero() {
		query.Where(entpost.PublishedAtGTE(filter.Since))
	}
	return query.IDs(ctx)
}

// Reconcile makes each of the posts either published or hidden.
func (c *Catalog) Reconcile(ctx context.Context, ids []int64) error {
	if ids = c.unknown(ids); len(ids) == 0 {
		return nil
	}
	if err := c.Sync(ctx); err != nil {
		return err
	}
	if ids = c.unknown(ids); len(ids) == 0 {
		return nil
	}
	return c.Touch(ctx, ids)
}

func (c *Catalog) unknown(ids []int64) []int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(ids), c.index.knows)
}
