package rankingtest

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

// Constructor returns an empty Store and the Buffer in front of it, which may be nil.
type Constructor func(*testing.T, ranking.StoreConfig) (ranking.Store, ranking.Buffer)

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
	Store   ranking.Store
	Buffer  ranking.Buffer // nil where there is none
	Catalog *Catalog

	tb   testing.TB
	zone *time.Location
}

// NewSite makes the stores.
func NewSite(t *testing.T, construct Constructor, options Options) *Site {
	t.Helper()
	if options.Start.IsZero() {
		options.Start = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)
	}
	zone, err := time.LoadLocation(options.Zone)
	require.NoError(t, err)
	s := &Site{Clock: clockwork.NewFakeClockAt(options.Start), Catalog: &Catalog{posts: options.Posts}, tb: t, zone: zone}
	s.Store, s.Buffer = construct(t, ranking.StoreConfig{Zone: zone, DedupeWindow: options.Window, HalfLife: HalfLife, Catalog: s.Catalog, Clock: s.Clock})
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

// Config returns the configuration of a service on the site, which takes no locks and caches nothing.
func (s *Site) Config() ranking.Config {
	return ranking.Config{Store: s.Store, Buffer: s.Buffer, Catalog: s.Catalog, Zone: s.zone, Clock: s.Clock, Log: slog.New(slog.DiscardHandler)}
}

// Serve starts a service that is ready for views.
func (s *Site) Serve(config ranking.Config) *Server {
	s.tb.Helper()
	service, err := ranking.New(config)
	require.NoError(s.tb, err)
	require.NoError(s.tb, service.Prepare(s.tb.Context()))
	historian, _ := config.Store.(ranking.Historian)
	return &Server{service, historian, s.tb}
}

// Stored returns the posts' totals in the Store.
func (s *Site) Stored(posts ...int64) []int64 {
	s.tb.Helper()
	scores, err := s.Store.Scores(s.tb.Context(), ranking.Totals(), posts)
	require.NoError(s.tb, err)
	return scores.Views
}

// Add stores views straight in the Store.
func (s *Site) Add(amounts ...ranking.Amount) {
	s.tb.Helper()
	require.NoError(s.tb, s.Store.Add(s.tb.Context(), amounts, s.Clock.Now()))
}

// Catalog is a ranking.Catalog in which every post is published until it is hidden.
type Catalog struct {
	posts int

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

// OddTag is the one tag. It is on each post with an odd id.
const OddTag = 1

// Matching implements ranking.Catalog.
func (c *Catalog) Matching(_ context.Context, filter ranking.Filter) ([]int64, error) {
	return slices.DeleteFunc(IDs(c.posts), func(post int64) bool { return !filter.IsZero() && (filter.Tag != OddTag || post%2 == 0) }), nil
}
