package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/backup"
	"github.com/viewrank/viewrank/internal/config"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/internal/redisconn"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/redisstore"
)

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
	if err := withFlushedStores(ctx, settings, env, func(s *Stores) error { return s.Posts.ScheduleUnviewed(ctx) }); err != nil {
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
