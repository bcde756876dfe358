// Package view turns a reader's request into a counted view: it finds the post,
// leaves out bots and what is past an address's share, and names the reader by a keyed hash. Every way of recording
// a view goes through it. No address or user agent is passed on.
package view

import (
	"context"
	"net/netip"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/bot"
	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/access/viewcap"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

// Limits of one request.
const (
	MaxViews   = 1000
	MaxVisitor = 1024 // bytes
)

// Request is a view of a post.
type Request struct {
	post.Name
	Page    string // the page's own address, where Slug is not that
	Visitor string
	// The reader's, for RecordAll. A view without an address is not capped.
	UserAgent string
	Address   netip.Addr
}

// Config is what a Service needs.
type Config struct {
	Posts      *post.Service
	Counter    *ranking.Service
	Tally      *tally.Tally
	Lobby      Lobby
	AddressCap config.AddressCap
	Ignored    clientip.Ranges
	Secret     []byte // keys the hashes of readers
	Metrics    prometheus.Registerer
}

// Service records views.
type Service struct {
	posts   *post.Service
	counter *ranking.Service
	tally   *tally.Tally
	lobby   Lobby
	bots    *bot.Filter
	shares  *viewcap.Shares
	ignored clientip.Ranges
	secret  []byte
	totals  map[Status]prometheus.Counter
}

// NewService returns a Service.
func NewService(c Config) *Service {
	totals := promauto.With(c.Metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "viewrank_views_total", Help: "Views answered, by status."}, []string{"status"})
	s := &Service{
		posts: c.Posts, counter: c.Counter, tally: c.Tally, lobby: c.Lobby, bots: bot.New(), shares: viewcap.New(c.AddressCap),
		ignored: c.Ignored, secret: c.Secret, totals: map[Status]prometheus.Counter{},
	}
	for _, status := range []Status{Counted, Queued, Duplicate, Bot, Capped, Ignored, UnknownPost} {
		s.totals[status] = totals.WithLabelValues(string(status))
	}
	return s
}

// checked is a Request that has passed Check, with what is known of its reader.
type checked struct {
	Request
	kind         byte // keeps subjects, visitors and addresses apart
	bot, ignored bool
}

// Record counts the client's own view.
func (s *Service) Record(ctx context.Context, client *access.Client, request Request) (Result, error) {
	if err := request.Check(); err != nil {
		return Result{}, err
	}
	v := checked{request, 'v', client.Automatic || s.bots.Agent(client.UserAgent), client.Foreign || s.ignored.Contains(client.Address)}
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
		visits[i] = checked{request, 'v', s.bots.Agent(request.UserAgent), s.ignored.Contains(request.Address)}
	}
	return s.record(ctx, visits)
}

// Check refuses a request that names no post or two, or is past a limit.
func (r Request) Check() error {
	if err := r.Name.Check("postId"); err != nil {
		return err
	}
	if r.Slug != nil && strings.TrimSpace(*r.Slug) == "" {
		return problem.Invalid("slug", "must not be empty; the home page is \"/\"")
	}
	if len(r.Visitor) > MaxVisitor {
		return problem.Invalid("visitor", "must be at most %d bytes", MaxVisitor)
	}
	return nil
}
