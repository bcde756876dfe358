package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

// SQLiteFile is the name of the database inside the data directory.
const SQLiteFile = "viewrank.db"

const (
	sqliteOptions = "_busy_timeout=60000&_foreign_keys=1&_txlock=immediate&_time_format=sqlite&_timezone=UTC"
	// FULL syncs each commit, so a counted view outlives a power cut too.
	// The caches are small, since the driver spends twice their size, and the system's own is nearly as quick.
	sqliteWriterOptions = "&_synchronous=FULL&_pragma=cache_size(-4000)&_pragma=journal_size_limit(67108864)"
	sqliteReaderOptions = "&_query_only=1&_pragma=cache_size(-1000)"
	sqliteReaders       = 8
	lockRetry           = 20 * time.Millisecond
)

func openSQLite(ctx context.Context, dir string) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(filepath.Join(dir, SQLiteFile))
	if err != nil {
		return nil, err
	}
	read, err := openSQLitePool(sqliteURL(path) + sqliteReaderOptions)
	if err != nil {
		return nil, err
	}
	write, err := openSQLitePool(sqliteURL(path) + sqliteWriterOptions)
	if err != nil {
		return nil, errors.Join(err, read.Close())
	}
	read.SetMaxOpenConns(sqliteReaders)
	read.SetMaxIdleConns(sqliteReaders)
	write.SetMaxOpenConns(1)

	db := newDB(dialect.SQLite, read, write)
	if err := migrateSQLite(ctx, write, path); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	db.disk = newDisk(path, db.Write)
	return db, nil
}

func sqliteURL(path string) string {
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: sqliteOptions}
	return file.String()
}

func migrateSQLite(ctx context.Context, db *sql.DB, path string) error {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); diskRefused(err) {
		return fmt.Errorf("%w: %w", errUnwritable, err)
	} else if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	// SQLite would let every user read a new file, and gives its journal the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // The operator chooses the folder.
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	if err := refuseReadOnly(ctx, db); err != nil {
		return err
	}
	if err := refuseForeignTables(ctx, db, "SELECT name FROM sqlite_master WHERE type = 'table'"); err != nil {
		return err
	}
	// WAL is stored in the file, so it is set only once the file is known to be ours.
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return migrateUp(ctx, db, goose.DialectSQLite3, "migrations/sqlite")
}

// refuseReadOnly fails if SQLite fell back to reading. It would never write, even once the disk is repaired.
func refuseReadOnly(ctx context.Context, db *sql.DB) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return conn.Raw(func(raw any) error {
		readOnly, err := raw.(interface{ IsReadOnly(string) (bool, error) }).IsReadOnly("main") //nolint:forcetypeassert // The driver's connections have it.
		if readOnly {
			return fmt.Errorf("%w: %s is read-only", errUnwritable, SQLiteFile)
		}
		return err
	})
}
