package backup

import (
	"context"
	"crypto/rand"
	"fmt"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/catalog"
	"github.com/viewrank/viewrank/ent/site"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

// One INSERT stays far below every database's limits.
const (
	valuesPerInsert = 1000
	bytesPerInsert  = 1 << 20
)

// Restore fills an empty database in one transaction.
//
// The site never takes the identity in the backup, so nothing that Redis holds of
// the original is mistaken for its own. If a server has opened the database and may
// still be running, it keeps the identity and the secret that this server knows.
func Restore(ctx context.Context, db *database.DB, f *File) error {
	if _, err := f.CheckTarget(ctx, db.Read); err != nil {
		return err
	}
	// Ids that stay unused harm nothing, if the transaction below then fails.
	for _, table := range f.Tables {
		if table.LastID == 0 {
			continue
		}
		if err := db.ReserveIDs(ctx, table.Name, table.LastID); err != nil {
			return err
		}
	}
	return db.Update(ctx, func(tx *ent.Client) error {
		// These two locks hold off edits, views and other restores. The ledger's
		// version also makes running servers load their boards again.
		if err := tx.Catalog.UpdateOneID(1).AddListing(1).Exec(ctx); err != nil {
			return err
		}
		if err := tx.Ledger.UpdateOneID(1).AddVersion(1).Exec(ctx); err != nil {
			return err
		}
		opened, err := f.CheckTarget(ctx, tx)
		if err != nil {
			return err
		}
		if _, err := tx.Catalog.Delete().Exec(ctx); err != nil {
			return err
		}
		rows := inserter{tx: tx, dialect: db.Dialect}
		err = f.each(ctx, func(table Table, row []any, size int) error {
			if table.Name == site.Table && opened != nil {
				return nil
			}
			return rows.add(ctx, table, row, size)
		})
		if err != nil {
			return err
		}
		if err := rows.flush(ctx); err != nil {
			return err
		}
		if err := sqlstore.Recount(ctx, tx); err != nil || opened != nil {
			return err
		}
		return tx.Site.UpdateOneID(1).SetIdentity(rand.Text()).Exec(ctx)
	})
}

// CheckTarget fails unless the backup may be restored into a database. It
// returns the site that a server has made there, or nil.
func (f *File) CheckTarget(ctx context.Context, target *ent.Client) (*ent.Site, error) {
	for _, table := range dataTables() {
		query := "SELECT 1 FROM " + table.Name
		switch table.Name {
		case site.Table:
			continue
		case catalog.Table:
			query += " WHERE version > 0"
		}
		var used bool
		if err := database.Each(ctx, target, query+" LIMIT 1", func() {}, &used); err != nil {
			return nil, err
		}
		if used {
			return nil, fmt.Errorf("the database is not empty (its table %s is in use); restore into a new database-url or data-dir", table.Name)
		}
	}
	opened, err := target.Site.Get(ctx, 1)
	if err == nil && opened.Timezone != f.Timezone {
		return nil, fmt.Errorf("a server has opened this database in the time zone %s, but the backup is in %s; "+
			"restart the server with --timezone %[2]s first, or restore into a new database", opened.Timezone, f.Timezone)
	}
	return opened, ent.MaskNotFound(err)
}

// inserter writes rows many to a statement.
type inserter struct {
	tx      *ent.Client
	dialect string

	table        string
	statement    *entsql.InsertBuilder // nil while no row waits
	values, size int
}

func (in *inserter) add(ctx context.Context, table Table, row []any, size int) error {
	if table.Name != in.table || in.values+len(row) > valuesPerInsert || in.size+size > bytesPerInsert {
		if err := in.flush(ctx); err != nil {
			return err
		}
	}
	if in.statement == nil {
		in.table, in.statement = table.Name, entsql.Dialect(in.dialect).Insert(table.Name).Columns(table.Columns...)
	}
	in.statement.Values(row...)
	in.values, in.size = in.values+len(row), in.size+size
	return nil
}

func (in *inserter) flush(ctx context.Context) error {
	if in.statement == nil {
		return nil
	}
	query, args := in.statement.Query()
	in.statement, in.values, in.size = nil, 0, 0
	if _, err := in.tx.ExecContext(ctx, query, args...); err != nil {
		return fmt.Errorf("restoring %s: %w", in.table, err)
	}
	return nil
}
