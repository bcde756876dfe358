// Package sqlstore keeps counts and boards in SQLite, MySQL or PostgreSQL.
//
// A view first lands in view_pending, and is later folded: one transaction moves it to its post's
// total, to one rollup row per calendar period, and to the site's day. Every transaction
// that changes views locks the ledger row first, so it sees all that came before it.
// That row also holds the site's total, which moves with every view that enters or leaves.
//
// Statements on many rows hold only numbers, and are written out as text: that
// is several times faster than building them, and needs no placeholders.
package sqlstore

import (
	"context"
	"sync/atomic"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/ledger"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// DB is a migrated database that also holds the posts. Package server opens one.
type DB interface {
	// Clients returns the client for queries, and the one for changes.
	Clients() (read, write *ent.Client)
	// Update runs fn in one transaction.
	Update(ctx context.Context, fn func(tx *ent.Client) error) error
	// Snapshot runs fn on one unchanging state of the database.
	Snapshot(ctx context.Context, fn func(tx *ent.Client) error) error
	// OnConflict returns the end of an INSERT that, where the id exists, adds to some columns and sets others.
	OnConflict(table string, add, set []string) string
}

// Store implements ranking.Store and each of its optional interfaces.
type Store struct {
	db          DB
	read, write *ent.Client
	config      ranking.StoreConfig
	visits      visits
	calls       atomic.Int64 // of Apply
}

var _ interface {
	ranking.Store
	ranking.Ledger
	ranking.Historian
	ranking.Trender
	ranking.Corrector
	ranking.Importer
	ranking.Auditor
	ranking.Sweeper
	ranking.Folder
} = (*Store)(nil)

// New returns a Store on db. It reads the posts from there, and so needs no Catalog or Clock.
func New(db DB, config ranking.StoreConfig) *Store {
	read, write := db.Clients()
	return &Store{db: db, read: read, write: write, config: config, visits: visits{window: config.DedupeWindow.Milliseconds()}}
}

// Announce implements ranking.Store. It has nothing to do, since this store reads the catalog's own row.
func (*Store) Announce(context.Context, int64) error { return nil }

// lockAttempts outwaits a frozen server that holds the ledger.
const lockAttempts = 5

// change runs fn with the ledger locked and its version raised by raise.
func (s *Store) change(ctx context.Context, raise int64, fn func(tx *ent.Client) error) (err error) {
	for range lockAttempts {
		locked := false
		err = s.db.Update(ctx, func(tx *ent.Client) error {
			if err := tx.Ledger.Update().Where(ledger.ID(1)).AddVersion(raise).Exec(ctx); err != nil {
				return err
			}
			locked = true
			return fn(tx)
		})
		if locked || !database.LockTimeout(err) {
			break
		}
	}
	return err
}
