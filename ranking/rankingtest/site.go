// Package rankingtest is the one suite that every pair of stores passes.
package rankingtest

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/cache"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/internal/redisconn"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/redisstore"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

// Backend names the empty servers of one test.
type Backend struct {
	DatabaseURL string // empty for SQLite
	RedisURL    string // with no parameters; empty for SQL alone
}

// Options are a Site's settings.
type Options struct {
	Posts  int           // made with the ids 1 to Posts
	Zone   string        // UTC by default
	Start  time.Time     // 2027-01-15T12:00:00Z by default
	Window time.Duration // the duplicate window
}

// HalfLife is the trending half-life of every Site.
const HalfLife = 6 * time.Hour

// Site is one site's stores, on which any number of services can run.
type Site struct {
	Clock   *clockwork.FakeClock
	DB      *database.DB
	Store   *sqlstore.Store
	Redis   redis.UniversalClient // nil on SQL alone, as is Buffer
	Buffer  ranking.Buffer
	Catalog *Catalog
	Prefix  string

	tb   testing.TB
	zone *time.Location
}

// NewSite opens the stores and makes the posts.
func NewSite(tb testing.TB, backend Backend, options Options) *Site {
	tb.Helper()
	if options.Start.IsZero() {
		options.Start = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)
	}
	zone, err := time.LoadLocation(options.Zone)
	require.NoError(tb, err)
	db, err := database.Open(tb.Context(), database.Config{URL: backend.DatabaseURL, DataDir: tb.TempDir()})
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	row, err := db.Site(tb.Context(), zone.String())
	require.NoError(tb, err)

	s := &Site{Clock: clockwork.NewFakeClockAt(options.Start), DB: db, Catalog: &Catalog{}, Prefix: row.Identity, tb: tb, zone: zone}
	s.Store = sqlstore.New(db, sqlstore.Config{Zone: zone, DedupeWindow: options.Window, HalfLife: HalfLife})
	if backend.RedisURL != "" {
		s.Redis, err = redisconn.Open(backend.RedisURL+"?timeout=1m", slog.New(slog.DiscardHandler))
		require.NoError(tb, err)
		tb.Cleanup(func() { _ = s.Redis.Close() })
		s.Buffer = redisstore.New(s.Redis, redisstore.Config{
			Prefix: s.Prefix, Site: row.Identity, Zone: zone, DedupeWindow: options.Window, Clock: s.Clock,
		})
	}
	for ids := range slices.Chunk(IDs(options.Posts), 1000) {
		require.NoError(tb, db.Write.Post.MapCreateBulk(ids, func(create *ent.PostCreate, i int) {
			slug := fmt.Sprint("post-", ids[i])
			create.SetID(ids[i]).SetSlug(slug).SetSlugKey(slug).SetTitle(slug).SetBody("").
				SetStatus(post.StatusPUBLISHED).SetCreatedAt(options.Start).SetUpdatedAt(options.Start)
		}).Exec(tb.Context()))
	}
	return s
}

// IDs returns 1 to n.
func IDs(n int) []int64 {
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = int64(i + 1)
	}
	return ids
}

// Config returns the configuration of a service on the site, which takes no locks.
func (s *Site) Config() ranking.Config {
	log := slog.New(slog.DiscardHandler)
	return ranking.Config{
		Store: s.Store, Buffer: s.Buffer, Locker: noLock{}, Catalog: s.Catalog, Cache: cache.Env{Clock: s.Clock, Log: log},
		Zone: s.zone, FlushInterval: 10 * time.Second, Clock: s.Clock, Log: log,
	}
}

// Serve starts a service that is ready for views.
func (s *Site) Serve(config ranking.Config) *Server {
	s.tb.Helper()
	server := &Server{ranking.New(config), s.tb}
	s.tb.Cleanup(server.Close)
	require.NoError(s.tb, server.Prepare(s.tb.Context()))
	return server
}

// Stored returns the posts' totals in SQL.
func (s *Site) Stored(posts ...int64) []int64 {
	s.tb.Helper()
	scores, err := s.Store.Scores(s.tb.Context(), ranking.Totals(), posts)
	require.NoError(s.tb, err)
	return scores.Views
}

// Add stores views straight in SQL.
func (s *Site) Add(amounts ...ranking.Amount) {
	s.tb.Helper()
	require.NoError(s.tb, s.Store.Add(s.tb.Context(), amounts, s.Clock.Now()))
}

type noLock struct{}

func (noLock) Try(ctx context.Context, _ string, fn func(context.Context) error) (bool, error) {
	return true, fn(ctx)
}

// Catalog is a ranking.Catalog in which every post is published until it is hidden.
type Catalog struct {
	mu     sync.Mutex
	hidden []int64
}

// Hide makes these posts, and no others, drafts.
func (c *Catalog) Hide(posts ...int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hidden = posts
}

// Hidden implements ranking.Catalog.
func (c *Catalog) Hidden() []int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hidden
}

// Published implements ranking.Catalog.
func (c *Catalog) Published(post int64) bool { return !slices.Contains(c.Hidden(), post) }

// Reconcile implements ranking.Catalog.
func (*Catalog) Reconcile(context.Context, []int64) error { return nil }

// Listing implements ranking.Catalog.
func (*Catalog) Listing() int64 { return 0 }
