package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/backup"
	"github.com/viewrank/viewrank/internal/config"
)

// Backup flushes Redis and writes the site to a file. It returns the number of rows.
func Backup(ctx context.Context, settings config.Settings, env Env, path string) (rows int64, err error) {
	err = withFlushedStores(ctx, settings, env, func(s *Stores) (err error) {
		rows, err = backup.Write(ctx, s.DB, path, env.Clock.Now())
		return err
	})
	return rows, err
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
