// Package discovery makes posts of a site's own pages.
//
// The site names a page in its sitemap, its feed or, without a sitemap, by links. A survey reads those.
// Pages wait in a queue in SQL, from which one server fetches. The first views of a page wait in
// the [Lobby] of the server that took them.
//
// Invariants:
//
//   - No request waits for a fetch.
//   - Only a page that the site has named, or the owner has listed, gives a post anything but its slug.
//   - Nothing is deleted, and no failure but two days of 404 changes a post.
//   - Retitling, unlisting and merging wait for the end of a pass, which may be held back as a whole.
package discovery

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/temoto/robotstxt"

	"github.com/viewrank/viewrank/ent"
	entdiscovery "github.com/viewrank/viewrank/ent/discovery"
	"github.com/viewrank/viewrank/internal/discovery/fetch"
	"github.com/viewrank/viewrank/internal/discovery/page"
	"github.com/viewrank/viewrank/internal/discovery/scope"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/view"
	"github.com/viewrank/viewrank/scheduler"
)

// At most 5 requests a second, and one for an unnamed path, with room for the network to bunch them.
const gap, strayGap = 220 * time.Millisecond, 1050 * time.Millisecond

// Config is what a Service needs.
type Config struct {
	DB               *database.DB
	Posts            *post.Service
	Views            *view.Service
	Lobby            *Lobby
	Scope            scope.Scope // empty turns discovery off
	Listed, Unlisted []string    // patterns of paths
	Zone             *time.Location
	Clock            clockwork.Clock
	Log              *slog.Logger
	Metrics          prometheus.Registerer
	Unpaced          bool // for tests, whose clock stands still
}

// Service finds pages.
type Service struct {
	Config
	catalog  *post.Catalog
	patterns []pattern
	fetcher  *fetch.Fetcher
	lease    lease

	survey   surveyor
	site     atomic.Pointer[knowledge] // nil until this server has read robots.txt
	reading  sync.Map                  // the ids of the pages under way
	changing sync.Mutex                // held while posts are looked up and changed
	progress progress

	viewedNow, restNow chan struct{}
	postsMade          prometheus.Counter
}

// knowledge is what a survey learns of the site as a whole.
type knowledge struct {
	robots     *robotstxt.RobotsData
	home       page.Home
	answersAll bool
	byLinks    bool
}

// New returns a Service. It starts nothing: see [Service.Jobs].
func New(ctx context.Context, c Config) (*Service, error) {
	s := &Service{
		Config: c, catalog: c.Posts.Catalog(), patterns: compilePatterns(c.Listed, c.Unlisted),
		lease:     lease{db: c.DB, clock: c.Clock, self: 1 + rand.Int64N(1<<62)}, //nolint:gosec // Unique, not secret.
		viewedNow: make(chan struct{}, 1), restNow: make(chan struct{}, 1),
	}
	fetching := fetch.Config{Scope: c.Scope, Clock: c.Clock, Gap: gap, StrayGap: strayGap, Allowed: s.lease.held, Count: s.registerMetrics()}
	if c.Unpaced {
		fetching.Gap, fetching.StrayGap = 0, 0
	}
	if s.fetcher = fetch.New(fetching); !s.On() {
		return s, nil
	}
	return s, c.DB.Write.Discovery.Create().SetID(1).OnConflictColumns(entdiscovery.FieldID).Ignore().Exec(ctx)
}

// On reports whether site-url is set.
func (s *Service) On() bool { return len(s.Scope) > 0 }

// Jobs returns the background work. Two of them fetch, so that is how many requests run at once.
func (s *Service) Jobs() []scheduler.Job {
	if !s.On() {
		return nil
	}
	return []scheduler.Job{
		{Name: "discovery-lease", Every: time.Second, Wake: scheduler.AtStart(), Run: s.renew},
		{Name: "discovery-lobby", Every: 250 * time.Millisecond, Run: s.serveLobby},
		{Name: "discovery-viewed", Every: time.Second, Wake: s.viewedNow, Run: s.readViewed},
		{Name: "discovery", Every: time.Second, Wake: s.restNow, Run: s.readRest},
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Service) renew(ctx context.Context) error {
	taken, err := s.lease.renew(ctx)
	if taken {
		s.site.Store(nil)
		signal(s.restNow)
	}
	return err
}

// RunNow does all that the jobs would do without waiting for a retry.
func (s *Service) RunNow(ctx context.Context) error {
	for busy := s.On(); busy; {
		reads := s.progress.reads.Load()
		for _, step := range []func(context.Context) error{s.renew, s.serveLobby, s.readRest, s.serveLobby, s.readViewed, s.readRest, s.serveLobby} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		busy = s.progress.reads.Load() > reads
	}
	return nil
}

// Close counts the waiting views whose posts are known by now, and lets another server fetch. Stop the jobs first.
func (s *Service) Close(ctx context.Context) {
	if !s.On() {
		return
	}
	s.fetcher.Close()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // the last flush matters more
	defer cancel()
	if err := errors.Join(s.serveLobby(ctx), s.lease.release(ctx)); err != nil {
		s.Log.Warn("discovery did not stop cleanly", "error", err)
	}
}

func (s *Service) now() int64 { return s.Clock.Now().UnixMilli() }

func (s *Service) state(ctx context.Context) (*ent.Discovery, error) {
	return s.DB.Read.Discovery.Get(ctx, 1)
}
