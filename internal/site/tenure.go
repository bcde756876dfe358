package site

import (
	"context"
	"errors"
	"fmt"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/internal/storage/tenure"
)

// lockFolder keeps out a second server that would not share this one's duplicate windows.
func (s *Site) lockFolder(ctx context.Context) (err error) {
	if s.User != Server || s.Settings.DatabaseURL != "" {
		return nil
	}
	if s.folder, err = tenure.LockFolder(ctx, s.Settings.DataDir, s.Settings.RedisURL != ""); err != nil {
		return fmt.Errorf("data-dir: %w", err)
	}
	return nil
}

// holdRedis fails where this process must not go on. One that cannot reach Redis keeps asking.
func (s *Site) holdRedis(ctx context.Context) error {
	if s.User == TestServer {
		return nil
	}
	err := s.Hold.Start(ctx, tenure.Config{
		DB: s.DB, Redis: s.Redis,
		// The hash tag puts it on the shard that counts.
		Key:   s.Prefix() + ":tenure:{" + s.Settings.RedisPrefix + "}",
		Clock: clockwork.NewRealClock(), // the one that other processes keep
	})
	switch {
	case errors.Is(err, tenure.ErrCopy), errors.Is(err, tenure.ErrUndecided) && s.User != Server:
		return err
	case redisconn.Misconfigured(err):
		return fmt.Errorf("redis-url: %w", err)
	}
	return ctx.Err()
}
