package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/backup"
	"github.com/viewrank/viewrank/internal/config"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/internal/redisconn"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/redisstore"
)

var errNoSite = errors.New("there is no site to back up; give the same data-dir or database-url as the server has")

// Backup flushes Redis and writes the site to a file. It returns the number of rows.
func Backup(ctx context.Context, settings config.Settings, env Env, path string) (rows int64, err error) {
	zone, err := storedTimezone(ctx, settings.Effective())
	if err != nil {
		return 0, err
	}
	err = withFlushedStores(ctx, settings, env, zone, func(s *Stores) (err error) {
		rows, err = backup.Write(ctx, s.DB, path, env.Clock.Now())
		return err
	})
	return rows, err
}

// storedTimezone fails where a server would make a new site: a backup of that would look like a good one.
func storedTimezone(ctx context.Context, settings config.Settings) (zone string, err error) {
	if _, err := os.Stat(filepath.Join(settings.DataDir, database.SQLiteFile)); settings.DatabaseURL == "" && errors.Is(err, os.ErrNotExist) {
		return "", errNoSite
	}
	err = withDatabase(ctx, settings, func(db *database.DB) error {
		site, err := db.Read.Site.Get(ctx, 1)
		if ent.IsNotFound(err) {
			return errNoSite
		}
		if err == nil {
			zone = site.Timezone
		}
		return err
	})
	return zone, err
}

// Restore fills an empty database from a backup, and loads its boards into Redis.
// If another database's views are under the Redis prefix, resetRedis must allow dropping them.
func Restore(ctx context.Context, settings config.Settings, env Env, file *backup.File, resetRedis bool) error {
	effective := settings.Effective()
	err := withDatabase(ctx, effective, func(db *database.DB) error {
		if effective.RedisURL == "" {
			return backup.Restore(ctx, db, file)
		}
		return restoreWithRedis(ctx, effective, env, db, file, resetRedis)
	})
	if err != nil {
		return err
	}
	if err := withFlushedStores(ctx, settings, env, file.Timezone, func(*Stores) error { return nil }); err != nil {
		return fmt.Errorf("the database is restored, but: %w", err)
	}
	return nil
}

func restoreWithRedis(ctx context.Context, settings config.Settings, env Env, db *database.DB, file *backup.File, reset bool) error {
	site, err := file.CheckTarget(ctx, db.Read)
	if err != nil {
		return err
	}
	client, err := redisconn.Open(settings.RedisURL, env.Log)
	if err != nil {
		return fmt.Errorf("redis-url: %w", err)
	}
	defer func() { _ = client.Close() }()
	buffer := redisstore.Config{Prefix: settings.RedisPrefix, Zone: settings.Timezone.Location, Clock: env.Clock}
	if site != nil {
		buffer.Site = site.Identity
	}
	today := ranking.DayOf(env.Clock.Now())
	_, err = redisstore.New(client, buffer).State(ctx, today)
	taken := errors.Is(err, ranking.ErrOtherSite)
	switch {
	case taken && !reset:
		return fmt.Errorf("redis-prefix: %q on this Redis holds the views of another database, perhaps of this site before the restore; "+
			"stop that database's servers and pass --reset-redis, or choose another prefix", settings.RedisPrefix)
	case !taken && err != nil:
		return fmt.Errorf("redis-url: %w", err)
	}
	if err := backup.Restore(ctx, db, file); err != nil || !taken {
		return err
	}
	// Without this key Redis counts as empty, and the next epoch is the restored site's.
	key := redisstore.New(client, buffer).MetaKey()
	if err := client.Del(ctx, key).Err(); err != nil {
		return fmt.Errorf("the database is restored, but the Redis key %s must still be deleted: %w", key, err)
	}
	return nil
}

func withDatabase(ctx context.Context, settings config.Settings, run func(*database.DB) error) error {
	db, err := database.Open(ctx, database.Config{URL: settings.DatabaseURL, DataDir: settings.DataDir})
	if err != nil {
		return err
	}
	return errors.Join(run(db), db.Close())
}

// withFlushedStores uses the site's own zone, so that a forgotten timezone setting changes nothing.
func withFlushedStores(ctx context.Context, settings config.Settings, env Env, zone string, run func(*Stores) error) error {
	if err := settings.Timezone.UnmarshalText([]byte(zone)); err != nil {
		return err
	}
	stores, err := OpenStores(ctx, settings, env)
	if err != nil {
		return err
	}
	if err := stores.Counter.Flush(ctx); err != nil {
		return errors.Join(fmt.Errorf("cannot bring Redis and SQL into step (unset redis-url to use SQL alone): %w", err), stores.Close())
	}
	return errors.Join(run(stores), stores.Close())
}
