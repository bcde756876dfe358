package post

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/batch"
	"github.com/viewrank/viewrank/internal/database"
)

// RescanInterval is how often Rescan must run for rows changed straight in SQL to show within a minute.
const RescanInterval = 40 * time.Second

// Directory is this server's knowledge of which posts exist. It implements ranking.Catalog.
type Directory struct {
	db    *database.DB
	clock clockwork.Clock
	syncs *batch.Group[struct{}, struct{}]

	updating sync.Mutex // held from reading changes to applying them
	mu       sync.RWMutex
	index    *index
	due      atomic.Int64 // the index's, which every request reads
}

// OpenDirectory reads the catalog.
func OpenDirectory(ctx context.Context, db *database.DB, clock clockwork.Clock) (*Directory, error) {
	x, err := readIndex(ctx, db)
	if err != nil {
		return nil, err
	}
	d := &Directory{db: db, clock: clock, index: x}
	d.due.Store(x.due)
	d.syncs = batch.New(1, func(ctx context.Context, _ []struct{}) (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		d.updating.Lock()
		defer d.updating.Unlock()
		return struct{}{}, d.update(ctx, d.index)
	})
	return d, nil
}

// Sync applies every edit that was committed before the call.
func (d *Directory) Sync(ctx context.Context) error {
	_, _, err := d.syncs.Do(ctx)
	return err
}

// CatchUp makes the directory at least as new as version.
func (d *Directory) CatchUp(ctx context.Context, version int64) error {
	if d.Version() >= version {
		return nil
	}
	return d.Sync(ctx)
}

// update brings x up to date, and makes it the directory's index.
func (d *Directory) update(ctx context.Context, x *index) error {
	var rows []row
	c, err := readChanges(ctx, d.db, x.version, func(r row) { rows = append(rows, r) })
	if err != nil {
		return err
	}
	if c.version < x.version { // SQL was restored from a backup
		if x, err = readIndex(ctx, d.db); err != nil {
			return err
		}
		c.version, rows = x.version, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.index = x; c.version > x.version {
		for _, r := range rows {
			x.put(r)
		}
		x.finish(c)
	}
	d.due.Store(x.due)
	return nil
}

// Rescan reads the whole catalog again, to find rows that were changed straight in SQL.
func (d *Directory) Rescan(ctx context.Context) error {
	next, err := readIndex(ctx, d.db)
	if err != nil {
		return err
	}
	d.updating.Lock()
	previous := d.index
	err = d.update(ctx, next)
	var vanished []int64
	for id := range previous.byID {
		if err == nil && !d.index.knows(id) {
			vanished = append(vanished, id)
		}
	}
	d.updating.Unlock()
	if len(vanished) == 0 {
		return err
	}
	return d.Touch(ctx, vanished)
}

// Version returns the catalog version that the directory has reached.
func (d *Directory) Version() int64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.index.version
}

// Listing returns the last version that changed which posts a list holds, or their order.
func (d *Directory) Listing() int64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.index.listing
}

// BySlug returns the id of the post with this slug, draft or not, or 0.
func (d *Directory) BySlug(slug string) int64 {
	key := SlugKey(slug)
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.index.bySlug[maphash.String(d.index.seed, key)]
}

// Published reports whether the post exists and is public.
func (d *Directory) Published(id int64) bool {
	e, _ := d.entry(id)
	return e.status == Published
}

// hasDue reports whether the time of a scheduled post has come.
func (d *Directory) hasDue() bool {
	due := d.due.Load()
	return due != never && due <= d.clock.Now().UnixMicro()
}

func (d *Directory) entry(id int64) (entry, bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	e, ok := d.index.byID[id]
	return e, ok
}

func (d *Directory) mayHaveExternalID(externalID string) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.index.externals.TestString(externalID)
}

// Hidden returns the drafts, the scheduled posts and those deleted lately. The slice is shared.
func (d *Directory) Hidden() []int64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.index.hiddenIDs
}

// Reconcile makes each of the posts either published or hidden.
func (d *Directory) Reconcile(ctx context.Context, ids []int64) error {
	if ids = d.unknown(ids); len(ids) == 0 {
		return nil
	}
	if err := d.Sync(ctx); err != nil {
		return err
	}
	if ids = d.unknown(ids); len(ids) == 0 {
		return nil
	}
	return d.Touch(ctx, ids)
}

func (d *Directory) unknown(ids []int64) []int64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(ids), d.index.knows)
}
