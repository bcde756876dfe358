package site

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transfer/backup"
)

// Backup flushes Redis and writes the site to a file. It returns the number of rows.
func Backup(ctx context.Context, c Config, path string) (rows int64, err error) {
	write := func(db *database.DB) (err error) {
		rows, err = backup.Write(ctx, db, path, c.Clock.Now())
		return err
	}
	c.tablesSuffice = true
	s, err := Open(ctx, c)
	if err == nil {
		if err = s.flush(ctx); err == nil {
			err = write(s.DB)
		}
		err = errors.Join(err, s.Close())
	}
	if database.Unwritable(err) {
		err = Rescue(ctx, c, err, write)
	}
	return rows, err
}

// Rescue lets run read a SQLite site that cannot be opened or flushed because of its disk.
func Rescue(ctx context.Context, c Config, cause error, run func(*database.DB) error) error {
	db, err := database.OpenReadOnly(ctx, c.Settings.Effective().DataDir)
	if err != nil {
		return errors.Join(cause, err)
	}
	c.Log.Warn("the database's disk is full or read-only; copying it without any views that are queued or wait in Redis")
	return errors.Join(run(db), db.Close())
}

func (s *Site) flush(ctx context.Context) error {
	if s.Counter == nil {
		s.Log.Warn("this site keeps its views in a store of its own, which a backup does not hold")
		return nil
	}
	if err := s.Counter.Flush(ctx); err != nil {
		return fmt.Errorf("cannot bring Redis and SQL into step (unset redis-url to use SQL alone): %w", err)
	}
	return nil
}
