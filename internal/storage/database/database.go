// Package database opens SQLite, MySQL or PostgreSQL, migrates it, and runs transactions.
//
// It never alters a database that belongs to another program, and any number of
// servers may open the same database at once.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/gofrs/flock"

	"github.com/viewrank/viewrank/ent"
)

// Config says which database to open.
type Config struct {
	URL     string // of MySQL or PostgreSQL; empty means SQLite
	DataDir string // where the SQLite file lives
}

// DB is an open, migrated database.
type DB struct {
	// Read answers queries. Write is for changes: on SQLite it has a single
	// connection, so that writers queue fairly and never block readers.
	Read, Write *ent.Client
	// Dialect is dialect.MySQL, dialect.Postgres or dialect.SQLite.
	Dialect string

	read, write *sql.DB
	disk        *disk        // nil unless this writes to SQLite
	lock        *flock.Flock // keeps servers from starting, where SQLite cannot lock
}

// Open connects to the database and brings its tables up to date.
func Open(ctx context.Context, config Config) (*DB, error) {
	if config.URL != "" {
		open := openMySQL
		if strings.HasPrefix(config.URL, "postgres://") || strings.HasPrefix(config.URL, "postgresql://") {
			open = openPostgres
		}
		db, err := open(ctx, config.URL)
		if err != nil {
			return nil, fmt.Errorf("database-url: %w", err)
		}
		return db, nil
	}
	db, err := openSQLite(ctx, config.DataDir)
	if err != nil {
		return nil, fmt.Errorf("data-dir: %w", err)
	}
	return db, nil
}

func newDB(dialect string, read, write *sql.DB) *DB {
	return &DB{
		Read:    ent.NewClient(ent.Driver(entsql.OpenDB(dialect, read))),
		Write:   ent.NewClient(ent.Driver(entsql.OpenDB(dialect, write))),
		Dialect: dialect,
		read:    read,
		write:   write,
	}
}

// Clients returns Read and Write.
func (db *DB) Clients() (read, write *ent.Client) { return db.Read, db.Write }

// Readers returns how many reads can run at once.
func (db *DB) Readers() int { return db.read.Stats().MaxOpenConnections }

// Close closes every connection.
func (db *DB) Close() error {
	if db.disk != nil {
		db.disk.close()
	}
	if db.lock != nil {
		defer func() { _ = db.lock.Close() }()
	}
	return errors.Join(db.read.Close(), db.write.Close())
}

// Update runs fn in one transaction. After an error from the commit itself, the
// transaction may or may not have been stored.
func (db *DB) Update(ctx context.Context, fn func(tx *ent.Client) error) error {
	err := transact(ctx, db.Write, nil, fn)
	if db.disk != nil {
		db.disk.note(err)
	}
	return err
}

// Snapshot runs fn on one unchanging state of the database.
func (db *DB) Snapshot(ctx context.Context, fn func(tx *ent.Client) error) error {
	if db.Dialect != dialect.SQLite {
		return db.longSnapshot(ctx, fn)
	}
	return transact(ctx, db.Read, &sql.TxOptions{ReadOnly: true}, fn)
}

func transact(ctx context.Context, client *ent.Client, options *sql.TxOptions, fn func(*ent.Client) error) error {
	tx, err := client.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := fn(tx.Client()); err != nil {
		return err
	}
	return tx.Commit()
}

// Each runs a query that ent's builders cannot express or make too slow. It
// scans each row into dest and then calls row.
func Each(ctx context.Context, client *ent.Client, query string, row func(), dest ...any) error {
	rows, err := client.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		row()
	}
	return rows.Err()
}
