package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"entgo.io/ent/dialect"
	"github.com/gofrs/flock"
)

// OpenReadOnly opens the SQLite database in dir without writing to its disk, to copy it
// from one that is full or read-only. It cannot migrate, so the tables must be up to date.
func OpenReadOnly(ctx context.Context, dir string) (*DB, error) {
	path, err := filepath.Abs(filepath.Join(dir, SQLiteFile))
	if err != nil {
		return nil, err
	}
	// Every start takes this lock. If its file cannot be made, nothing starts here either.
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil && !diskRefused(err) {
		return nil, err
	}
	db, err := openReading(ctx, sqliteURL(path))
	if Unwritable(err) {
		// SQLite cannot make the file that readers share with writers, so no server is running.
		if db, err = openReading(ctx, sqliteURL(path)+unsharedOptions(path)); err == nil {
			db.lock = lock
			return db, nil
		}
	}
	_ = lock.Close()
	return db, err
}

func openReading(ctx context.Context, url string) (*DB, error) {
	pool, err := sql.Open("sqlite", url+"&mode=ro")
	if err != nil {
		return nil, err
	}
	var stored int64
	err = pool.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+versionTable).Scan(&stored)
	if err == nil && stored != Version() {
		err = fmt.Errorf("the database is at version %d, not %d, and cannot be migrated on this disk; use the viewrank that last served it", stored, Version())
	}
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return newDB(dialect.SQLite, pool, pool), nil
}

// unsharedOptions make SQLite read with no locks and no shared file.
func unsharedOptions(path string) string {
	if log, err := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
		return "&immutable=1" // this would ignore a log
	}
	vfs := "unix-none"
	if runtime.GOOS == "windows" {
		vfs = "win32-none"
	}
	return "&vfs=" + vfs + "&_pragma=locking_mode(EXCLUSIVE)"
}
