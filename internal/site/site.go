// Package site opens a site's storage, with the two services that own it: posts and counting.
// A command needs no more, and package server builds the rest on it.
package site

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/demo"
	"github.com/viewrank/viewrank/internal/discovery/scope"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/internal/storage/tenure"
	"github.com/viewrank/viewrank/internal/telemetry"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

// ErrNoSite means that a server with these settings would make a new site.
var ErrNoSite = errors.New("there is no site here; give the same data-dir or database-url as the server has")

// errOwnStore keeps our store from passing for the site's: it would show no views, and reset the site's Redis.
var errOwnStore = errors.New("this site keeps its views in a store of its own, which only the program that embeds viewrank can open")

// User is who opens a site.
type User int

const (
	// Command makes no site and keeps the site's time zone, so that a forgotten setting does no harm.
	Command User = iota
	// FirstCommand may begin a site.
	FirstCommand
	// Server may too, and keeps other servers off a SQLite folder that they could not share.
	Server
	// TestServer skips package tenure, whose checks take real time.
	TestServer
)

// Config says which site to open, and how.
type Config struct {
	Settings config.Settings
	User     User
	Clock    clockwork.Clock
	Log      *slog.Logger
	Tracing  *telemetry.Tracing // the zero value is off
	// These replace the SQL store and the Redis buffer, if they are set.
	NewStore  func(ranking.StoreConfig) (ranking.Store, error)
	NewBuffer func(ranking.StoreConfig) (ranking.Buffer, error)

	// tablesSuffice lets a site with a store of its own open without that store, as far as its database.
	tablesSuffice bool
}

// Site is an open site. Its Settings are the effective ones.
type Site struct {
	Config
	Row        *ent.Site   // what all its servers share: an identity, a secret and a time zone
	Scope      scope.Scope // the URLs of site-url
	DB         *database.DB
	Redis      redis.UniversalClient // nil on SQL alone
	Hold       *tenure.Hold
	Store      ranking.Store
	Counter    *ranking.Service
	Posts      *post.Service
	BoardCache *board.Cache
	Demo       *demo.Site // nil unless this is the demo
	Metrics    *prometheus.Registry

	folder io.Closer // the lock of a server on SQLite, or nil
}

// Open opens and migrates SQL, and connects to Redis if there is one. A Redis that
// is down does not stop it; one that refuses us or serves another site does.
func Open(ctx context.Context, c Config) (*Site, error) {
	return open(ctx, c, func(*Site) error { return nil })
}

// open calls prepare once the database is open, before anything is read from it.
func open(ctx context.Context, c Config, prepare func(*Site) error) (*Site, error) {
	s := &Site{Config: c, Hold: tenure.New(), Metrics: prometheus.NewRegistry()}
	if s.Settings = c.Settings.Effective(); s.Settings.Demo {
		if s.NewStore != nil || s.NewBuffer != nil {
			return nil, errors.New("demo: it has a store of its own, so give it no other")
		}
		if c.Settings.DatabaseURL != "" || c.Settings.RedisURL != "" {
			s.Log.Warn("database-url and redis-url are ignored: the demo has a store of its own", "folder", s.Settings.DataDir)
		}
	}
	var err error
	if s.Scope, err = scope.Parse(s.Settings.SiteURL); err == nil {
		err = s.connect(ctx)
	}
	if err == nil {
		err = prepare(s)
	}
	if err == nil {
		err = s.readRow(ctx)
	}
	switch {
	case err != nil:
	case !s.Row.OwnStore || s.NewStore != nil:
		err = s.build(ctx)
	case !s.tablesSuffice:
		err = errOwnStore
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Site) mustExist() bool { return s.User == Command && !s.Settings.Demo }

func (s *Site) connect(ctx context.Context) (err error) {
	settings := s.Settings
	if _, err := os.Stat(filepath.Join(settings.DataDir, database.SQLiteFile)); s.mustExist() && settings.DatabaseURL == "" && errors.Is(err, os.ErrNotExist) {
		return ErrNoSite
	}
	if settings.RedisURL != "" {
		permit := s.Hold.Allow
		if s.User == TestServer {
			permit = nil
		}
		if s.Redis, err = redisconn.OpenWithPermit(settings.RedisURL, s.Log, permit); err != nil {
			return fmt.Errorf("redis-url: %w", err)
		}
		s.Tracing.TraceRedis(s.Redis)
	}
	if err := s.lockFolder(ctx); err != nil {
		return err
	}
	s.DB, err = database.Open(ctx, database.Config{URL: settings.DatabaseURL, DataDir: settings.DataDir})
	return err
}

func (s *Site) readRow(ctx context.Context) (err error) {
	given := s.Settings.Timezone.String()
	if !s.mustExist() {
		s.Row, err = s.DB.Site(ctx, given)
	} else if s.Row, err = s.DB.Read.Site.Get(ctx, 1); ent.IsNotFound(err) {
		return ErrNoSite
	}
	if err != nil || s.User != Command {
		return err
	}
	if given != s.Row.Timezone && given != "UTC" {
		s.Log.Warn("using the site's own time zone; only a server can change it", "timezone", s.Row.Timezone)
	}
	return s.Settings.Timezone.UnmarshalText([]byte(s.Row.Timezone))
}

// Prefix starts the Redis keys of everything but counting and rate limits. It names the site, so
// that a new database never reads what was cached for an old one.
func (s *Site) Prefix() string { return s.Settings.RedisPrefix + ":" + s.Row.Identity[:6] }

// Close closes the stores. It flushes nothing.
func (s *Site) Close() (err error) {
	if s.Posts != nil {
		s.Posts.Close()
	}
	if s.BoardCache != nil {
		s.BoardCache.Close()
	}
	s.Hold.Close()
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
