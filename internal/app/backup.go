package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/backup"
	"github.com/viewrank/viewrank/internal/config"
	"github.com/viewrank/viewrank/internal/database"
)

// Backup flushes Redis and writes the site to a file. It returns the number of rows.
func Backup(ctx context.Context, settings config.Settings, env Env, path string) (rows int64, err error) {
	write := func(db *database.DB) (err error) {
		rows, err = backup.Write(ctx, db, path, env.Clock.Now())
		return err
	}
	err = withFlushedStores(ctx, settings, env, func(s *Stores) error { return write(s.DB) })
	if database.Unwritable(err) {
		err = Rescue(ctx, settings, env, err, write)
	}
	return rows, err
}

// Rescue lets run read a SQLite site that cannot be opened or flushed because of its disk.
func Rescue(ctx context.Context, settings config.Settings, env Env, cause error, run func(*database.DB) error) error {
	db, err := database.OpenReadOnly(ctx, settings.Effective().DataDir)
	if err != nil {
		return errors.Join(cause, err)
	}
	env.Log.Warn("the database's disk is full or read-only; copying it without any views that are queued or wait in Redis")
	return errors.Join(run(db), db.Close())
}

func withFlushedStores(ctx context.Context, settings config.Settings, env Env, run func(*Stores) error) error {
	stores, err := OpenSite(ctx, settings, env)
	if err != nil {
		return err
	}
	if err := stores.Counter.Flush(ctx); err != nil {
		return errors.Join(fmt.Errorf("cannot bring Redis and SQL into step (unset redis-url to use SQL alone): %w", err), stores.Close())
	}
	return errors.Join(run(stores), stores.Close())
}
