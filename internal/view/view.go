// Package view turns a reader's request into a counted view: it finds the post,
// leaves out bots and what is past an address's share, and names the reader by a keyed hash. Every way of recording
// a view goes through it. No address or user agent is passed on.
package view

import (
	"context"
	"errors"
	"net/netip"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/bot"
	"github.com/viewrank/viewrank/internal/access/viewcap"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

// Limits of one request.
const (
	MaxViews   = 1000
	MaxVisitor = 1024 // bytes
)

// Request is a view of the post with either this id or this slug.
type Request struct {
	PostID  *int64
	Slug    *string
	Visitor string
	// The reader's, for RecordAll. A view without an address is not capped.
	UserAgent string
	Address   netip.Addr
}

// Service records views.
type Service struct {
	posts   *post.Service
	counter *ranking.Service
	bots    *bot.Filter
	shares  *viewcap.Shares
	secret  []byte
	totals  map[Status]prometheus.Counter
}

// NewService returns a Service that keys its hashes of readers with secret.
func NewService(posts *post.Service, counter *ranking.Service, addressCap config.AddressCap, secret []byte, metrics prometheus.Registerer) *Service {
	totals := promauto.With(metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "viewrank_views_total", Help: "Views answered, by status."}, []string{"status"})
	s := &Service{posts: posts, counter: counter, bots: bot.New(), shares: viewcap.New(addressCap), secret: secret, totals: map[Status]prometheus.Counter{}}
	for _, status := range []Status{Counted, Queued, Duplicate, Bot, Capped, UnknownPost} {
		s.totals[status] = totals.WithLabelValues(string(status))
	}
	return s
}

// checked is a Request that has passed Check, with what is known of its reader.
type checked struct {
	Request
	kind byte // keeps subjects, visitors and addresses apart
	bot  bool
}

// Record counts the client's own view.
func (s *Service) Record(ctx context.Context, client *access.Client, request Request) (Result, error) {
	if err := request.Check(); err != nil {
		return Result{}, err
	}
	v := checked{request, 'v', client.Automatic || s.bots.Agent(client.UserAgent)}
	v.Address = client.Address
	switch {
	case client.Role == auth.Reader:
		v.kind, v.Visitor, v.Address = 's', client.Subject, netip.Addr{}
	case v.Visitor == "":
		address := client.Network.As16()
		v.kind, v.Visitor = 'a', string(address[:])+client.UserAgent
	}
	results, err := s.record(ctx, []checked{v})
	if err != nil {
		return Result{}, err
	}
	if results[0].Status == Capped {
		client.Limited(ctx)
	}
	return results[0], nil
}

// RecordAll counts views that a trusted server saw. After an error, none is counted.
func (s *Service) RecordAll(ctx context.Context, requests []Request) ([]Result, error) {
	if len(requests) > MaxViews {
		return nil, problem.Invalid("views", "must be at most %d, not %d", MaxViews, len(requests))
	}
	visits := make([]checked, len(requests))
	for i, request := range requests {
		err := request.Check()
		if err == nil && request.Visitor == "" {
			err = problem.Invalid("visitor", "must not be empty")
		}
		if err != nil {
			return nil, problem.InItem(err, "views", i)
		}
		visits[i] = checked{request, 'v', s.bots.Agent(request.UserAgent)}
	}
	return s.record(ctx, visits)
}

// Find returns the id of the post that a checked request names, or 0 for an unknown slug.
func (r Request) Find(catalog *post.Catalog) int64 {
	if r.PostID != nil {
		return *r.PostID
	}
	return catalog.BySlug(*r.Slug)
}

// Check refuses a request that names no post or two, or is past a limit.
func (r Request) Check() error {
	if (r.PostID == nil) == (r.Slug == nil) {
		return problem.Invalid("postId", "or slug must be given, and not both")
	}
	if len(r.Visitor) > MaxVisitor {
		return problem.Invalid("visitor", "must be at most %d bytes", MaxVisitor)
	}
	return nil
}

func (s *Service) record(ctx context.Context, visits []checked) ([]Result, error) {
	s.posts.PublishDue(ctx)
	catalog := s.posts.Catalog()
	version := catalog.Version()
	results := make([]Result, len(visits))
	// The store checks the catalog's version for the views that it counts. For the others it must be asked first.
	if !s.resolve(visits, results) {
		if err := s.readCounts(ctx, visits, results, version); err != nil {
			return nil, err
		}
		version = ranking.AnyCatalog
	}
	err := s.count(ctx, visits, results, version)
	if stale, ok := errors.AsType[*ranking.StaleError](err); ok {
		if err = s.posts.CatchUp(ctx, stale.Version); err == nil {
			s.resolve(visits, results)
			err = s.count(ctx, visits, results, ranking.AnyCatalog)
		}
	}
	if err != nil {
		return nil, err
	}
	s.readLateCounts(ctx, results)
	keepRising(results)
	for _, result := range results {
		s.totals[result.Status].Inc()
	}
	return results, nil
}

// resolve finds each visit's post, and reports whether all of them are to be counted.
func (s *Service) resolve(visits []checked, results []Result) bool {
	catalog, all := s.posts.Catalog(), true
	for i, v := range visits {
		switch id := v.Find(catalog); {
		case !catalog.Published(id):
			results[i], all = Result{Status: UnknownPost}, false
		case v.bot:
			results[i], all = Result{Status: Bot, PostID: id}, false
		default:
			results[i] = Result{Status: Counted, PostID: id}
		}
	}
	return all
}

// readCounts gives bots their counts, and resolves again if the catalog was behind.
func (s *Service) readCounts(ctx context.Context, visits []checked, results []Result, version int64) error {
	latest, err := s.fillCounts(ctx, results, withStatus(results, Bot))
	if err != nil || latest <= version {
		return err
	}
	if err := s.posts.CatchUp(ctx, latest); err != nil {
		return err
	}
	s.resolve(visits, results)
	_, err = s.fillCounts(ctx, results, withStatus(results, Bot))
	return err
}

// readLateCounts gives their counts to the views that no store has answered. Some
// are taken, so a failure here may not fail the request; it is left in CountErr.
func (s *Service) readLateCounts(ctx context.Context, results []Result) {
	places := withStatus(results, Queued, Capped)
	if len(places) == 0 {
		return
	}
	if latest, err := s.fillCounts(ctx, results, places); err == nil {
		_ = s.posts.Catalog().CatchUp(ctx, latest)
	}
	for _, i := range places {
		if results[i].Status == Capped && !s.posts.Catalog().Published(results[i].PostID) {
			results[i] = Result{Status: UnknownPost}
		}
	}
}

func (s *Service) fillCounts(ctx context.Context, results []Result, places []int) (version int64, err error) {
	counts, err := s.counter.Counts(ctx, postsAt(results, places))
	for n, i := range places {
		if results[i].CountErr = err; err == nil {
			results[i].Count = counts.Views[n]
		}
	}
	return counts.Catalog, err
}
