// Package app puts viewrank together. It alone picks the stores, lists the jobs
// and orders the shutdown.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/cache"
	"github.com/viewrank/viewrank/internal/config"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/internal/demo"
	"github.com/viewrank/viewrank/internal/lock"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/redisconn"
	"github.com/viewrank/viewrank/internal/telemetry"
	"github.com/viewrank/viewrank/internal/tenure"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/redisstore"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

// Env is what a process gives the app.
type Env struct {
	Clock   clockwork.Clock
	Log     *slog.Logger
	Tracing *telemetry.Tracing // the zero value is off
	// Unguarded skips package tenure, whose checks take real time. It is for a test that owns its stores.
	Unguarded bool
}

// Stores is a site's storage with the services that own it: all that a command needs.
type Stores struct {
	Env
	Settings config.Settings
	DB       *database.DB
	SQL      *sqlstore.Store
	Redis    redis.UniversalClient // nil on SQL alone
	Posts    *post.Service
	Counter  *ranking.Service

	server  bool      // false for a command
	folder  io.Closer // the lock of a server on SQLite, or nil
	hold    *tenure.Hold
	site    *ent.Site
	demo    *demo.Site // nil unless this is the demo
	cache   cache.Env
	metrics *prometheus.Registry
}

// OpenStores opens and migrates SQL, and connects to Redis if there is one. A
// Redis that is down does not stop it; one that refuses us or serves another site does.
func OpenStores(ctx context.Context, settings config.Settings, env Env) (*Stores, error) {
	return openStores(ctx, settings, env, false)
}

func openStores(ctx context.Context, settings config.Settings, env Env, server bool) (*Stores, error) {
	s := &Stores{Env: env, Settings: settings.Effective(), server: server, hold: tenure.New(), metrics: prometheus.NewRegistry()}
	err := s.open(ctx)
	if err == nil && settings.Demo {
		err = s.seedDemo(ctx, settings)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stores) open(ctx context.Context) (err error) {
	settings := s.Settings
	if settings.RedisURL != "" {
		gate := s.hold.Allow
		if s.Unguarded {
			gate = nil
		}
		if s.Redis, err = redisconn.OpenGated(settings.RedisURL, s.Log, gate); err != nil {
			return fmt.Errorf("redis-url: %w", err)
		}
		s.Tracing.TraceRedis(s.Redis)
	}
	if err := s.lockFolder(ctx); err != nil {
		return err
	}
	if s.DB, err = database.Open(ctx, database.Config{URL: settings.DatabaseURL, DataDir: settings.DataDir}); err != nil {
		return err
	}
	if s.site, err = s.DB.Site(ctx, settings.Timezone.String()); err != nil {
		return err
	}
	directory, err := post.OpenDirectory(ctx, s.DB, s.Clock)
	if err != nil {
		return err
	}
	zone := settings.Timezone.Location
	s.SQL = sqlstore.New(s.DB, sqlstore.Config{Zone: zone, DedupeWindow: settings.DedupeWindow, HalfLife: settings.TrendingHalfLife})
	s.cache = cache.Env{Clock: s.Clock, Metrics: s.metrics, Log: s.Log}
	counting := ranking.Config{
		Store: s.SQL, Catalog: directory, Zone: zone, FlushInterval: settings.FlushInterval, Clock: s.Clock, Log: s.Log,
	}
	if s.Redis != nil {
		if err := s.holdRedis(ctx); err != nil {
			return err
		}
		buffer := redisstore.New(s.Redis, redisstore.Config{
			Prefix: settings.RedisPrefix, Site: s.site.Identity, Zone: zone, DedupeWindow: settings.DedupeWindow,
			Clock: s.Clock,
		})
		switch _, err := buffer.State(ctx, ranking.DayOf(s.Clock.Now())); {
		case errors.Is(err, ranking.ErrOtherSite):
			return otherSite(settings.RedisPrefix, buffer.MetaKey())
		case redisconn.Misconfigured(err):
			return fmt.Errorf("redis-url: %w", err)
		}
		s.cache.Redis, s.cache.Prefix = s.Redis, s.Prefix()
		s.cache.Locker = lock.New(s.Redis, s.Prefix(), s.Clock)
		counting.Buffer, counting.Locker = buffer, s.cache.Locker
	}
	counting.Cache = s.cache
	s.Counter = ranking.New(counting)
	s.Posts = post.NewService(directory, s.Counter, s.cache)
	return s.checkTimezone(ctx)
}

// Prefix starts the Redis keys of everything but counting and rate limits. It names the site, so
// that a new database never reads what was cached for an old one.
func (s *Stores) Prefix() string { return s.Settings.RedisPrefix + ":" + s.site.Identity[:6] }

func otherSite(prefix, key string) error {
	return fmt.Errorf("redis-prefix: a site with another database uses the prefix %q on this Redis; "+
		"choose another, or delete the key %s if that site is gone", prefix, key)
}

func (s *Stores) checkTimezone(ctx context.Context) error {
	stored, wanted := s.site.Timezone, s.Settings.Timezone.String()
	if stored == wanted {
		return nil
	}
	// Views that are still in Redis are dated too.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err := s.Counter.Flush(ctx); err != nil && !s.Settings.AcceptTimezoneChange {
		return fmt.Errorf("timezone: cannot tell whether Redis holds views dated in %s; pass --accept-timezone-change to start anyway: %w", stored, err)
	}
	return s.DB.ChangeTimezone(ctx, stored, wanted, s.Settings.AcceptTimezoneChange)
}

// Close closes the stores.
func (s *Stores) Close() (err error) {
	if s.Posts != nil {
		s.Posts.Close()
		s.Counter.Close()
	}
	s.hold.Close()
	if s.Redis != nil {
		err = s.Redis.Close()
	}
	if s.DB != nil {
		err = errors.Join(err, s.DB.Close())
	}
	if s.folder != nil {
		err = errors.Join(err, s.folder.Close())
	}
	return err
}
