package site

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/internal/transfer/backup"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/redisstore"
)

// Restore fills an empty database from a backup, and loads its boards into Redis.
// If another database's views are under the Redis prefix, resetRedis must allow dropping them.
func Restore(ctx context.Context, c Config, file *backup.File, resetRedis bool) error {
	c.User, c.tablesSuffice = FirstCommand, true
	restored := false
	s, err := open(ctx, c, func(s *Site) error {
		s.User = Command // from here on, the site is the file's
		err := s.restore(ctx, file, resetRedis)
		restored = err == nil
		return err
	})
	if err == nil {
		if err = s.flush(ctx); err == nil && s.Posts != nil {
			err = s.Posts.ScheduleUnviewed(ctx)
		}
		err = errors.Join(err, s.Close())
	}
	if restored && err != nil {
		return fmt.Errorf("the database is restored, but: %w", err)
	}
	return err
}

// restore uses a Redis client of its own, since s.Redis sends nothing until there is a site to hold it for.
func (s *Site) restore(ctx context.Context, file *backup.File, reset bool) error {
	settings, db := s.Settings, s.DB
	if s.Redis == nil {
		return backup.Restore(ctx, db, file)
	}
	site, err := file.CheckTarget(ctx, db.Read)
	if err != nil {
		return err
	}
	client, err := redisconn.Open(settings.RedisURL, s.Log)
	if err != nil {
		return fmt.Errorf("redis-url: %w", err)
	}
	defer func() { _ = client.Close() }()
	buffer := redisstore.Config{Prefix: settings.RedisPrefix, StoreConfig: ranking.StoreConfig{Zone: settings.Timezone.Location, Clock: s.Clock}}
	if site != nil {
		buffer.Site = site.Identity
	}
	today := ranking.DayOf(s.Clock.Now())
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
