// Package sqlstore keeps counts and boards in SQLite or MySQL.
//
// Each view is either pending, or in its post's total, in one rollup row per
// calendar period and in the site's day, all written by one transaction. Every
// such transaction locks the ledger row first, so it sees all that came before it.
//
// Statements on many rows hold only numbers, and are written out as text: that
// is several times faster than building them, and needs no placeholders.
package sqlstore

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/ranking"
)

// Config holds a Store's settings.
type Config struct {
	Zone         *time.Location
	DedupeWindow time.Duration // 0 counts every view
	HalfLife     time.Duration // of a view's weight in trending
}

// Store implements ranking.Store.
type Store struct {
	db     *database.DB
	config Config
	visits visits
}

var _ ranking.Store = (*Store)(nil)

// New returns a Store on db.
func New(db *database.DB, config Config) *Store {
	return &Store{db: db, config: config, visits: visits{window: config.DedupeWindow.Milliseconds()}}
}

// lockAttempts outwaits a frozen server that holds the ledger.
const lockAttempts = 5

// change runs fn with the ledger locked and its version raised by raise.
func (s *Store) change(ctx context.Context, raise int, fn func(tx *ent.Client) error) (err error) {
	for range lockAttempts {
		locked := false
		err = s.db.Update(ctx, func(tx *ent.Client) error {
			if _, err := tx.ExecContext(ctx, "UPDATE view_ledger SET version = version + ? WHERE id = 1", raise); err != nil {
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
