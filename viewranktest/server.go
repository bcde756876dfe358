// Package viewranktest runs the whole viewrank server inside a test, on
// miniredis and SQLite, with nothing to install.
//
// Its clock stands still and no job runs by itself: call [Server.Advance] to
// pass time and [Server.Flush] to move views to SQL. Unlike a real server, it
// keeps no other off its folder or its Redis.
package viewranktest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server"
	"github.com/viewrank/viewrank/server/config"
)

// The credentials of every test server.
const (
	AdminToken  = "viewranktest-admin-token"
	ServerToken = "viewranktest-server-token"
	JWTSecret   = "viewranktest-secret-of-readers-tokens"
)

// Option configures a Server.
type Option func(*options)

type options struct {
	flags    []string
	start    time.Time
	sqlAlone bool
	log      io.Writer
}

// Flags passes command-line flags, such as "--timezone=Asia/Shanghai". The rate
// limit is off unless one is given, since the clock would never refill it.
func Flags(flags ...string) Option { return func(o *options) { o.flags = append(o.flags, flags...) } }

// At starts the clock at a time other than 2027-01-15T12:00:00Z.
func At(start time.Time) Option { return func(o *options) { o.start = start } }

// SQLAlone runs without Redis, as viewrank does by default.
func SQLAlone() Option { return func(o *options) { o.sqlAlone = true } }

// Server is a running viewrank.
type Server struct {
	// URL is where it listens, such as http://127.0.0.1:34567. The API is at URL + "/graphql".
	URL string
	// Redis is its Redis, to look into or break. It is nil with SQLAlone.
	Redis *miniredis.Miniredis

	options options
	clock   *clockwork.FakeClock
	server  *server.Server
	zone    *time.Location
	http    *httptest.Server
	tb      testing.TB // nil after Start
	cleanup func() error
}

// New starts a Server that stops with the test. Its warnings go to the test's log.
func New(tb testing.TB, opts ...Option) *Server {
	tb.Helper()
	s, err := Start(append([]Option{func(o *options) { o.log = tb.Output() }}, opts...)...)
	return s.ownedBy(tb, err)
}

// Start starts a Server outside a test, as in TestMain. Close it afterwards.
// Its methods panic where they would fail a test.
func Start(opts ...Option) (*Server, error) {
	dir, err := os.MkdirTemp("", "viewranktest")
	if err != nil {
		return nil, err
	}
	s := &Server{options: options{
		start: time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC),
		log:   os.Stderr,
		flags: []string{
			"--data-dir=" + dir, "--rate-limit=off",
			"--admin-token=" + AdminToken, "--server-token=" + ServerToken, "--jwt-secret=" + JWTSecret,
		},
	}}
	for _, opt := range opts {
		opt(&s.options)
	}
	s.clock = clockwork.NewFakeClockAt(s.options.start)
	s.cleanup = func() error {
		if s.Redis != nil {
			s.Redis.Close()
		}
		return os.RemoveAll(dir)
	}
	if !s.options.sqlAlone {
		if s.Redis, err = miniredis.Run(); err == nil {
			s.Redis.SetTime(s.options.start)
			// With the usual timeout, a busy machine would look like a hung Redis and change a test's result.
			s.options.flags = slices.Insert(s.options.flags, 0, "--redis-url=redis://"+s.Redis.Addr()+"?timeout=1m")
		}
	}
	if err == nil {
		err = s.open()
	}
	if err != nil {
		return nil, errors.Join(err, s.cleanup())
	}
	return s, nil
}

// Peer starts another server on the same stores and clock, which stops with the test.
func (s *Server) Peer(tb testing.TB) *Server {
	tb.Helper()
	peer := &Server{Redis: s.Redis, options: s.options, clock: s.clock, cleanup: func() error { return nil }}
	return peer.ownedBy(tb, peer.open())
}

func (s *Server) ownedBy(tb testing.TB, err error) *Server {
	tb.Helper()
	if err != nil {
		tb.Fatalf("viewranktest: %v", err)
	}
	s.tb = tb
	tb.Cleanup(s.Close)
	return s
}

func (s *Server) open() error {
	settings, err := config.Parse(s.options.flags)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(s.options.log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s.zone = settings.Timezone.Location
	if s.server, err = server.New(context.Background(), server.Config{Settings: settings, Clock: s.clock, Log: log, Manual: true}); err != nil {
		return err
	}
	s.http = httptest.NewServer(s.server)
	s.URL = s.http.URL
	return nil
}

// Close stops the server and deletes its data.
func (s *Server) Close() {
	if s.http == nil {
		return
	}
	s.http.CloseClientConnections()
	s.http.Close()
	s.http = nil
	s.must(errors.Join(s.server.Close(), s.cleanup()))
}

// Handler returns the server's handler, to mount in another server or call without a socket.
func (s *Server) Handler() http.Handler { return s.server }

// Now returns the server's time.
func (s *Server) Now() time.Time { return s.clock.Now() }

// Advance moves the clocks of the server and of its Redis forwards.
func (s *Server) Advance(d time.Duration) {
	s.clock.Advance(d)
	if s.Redis != nil {
		s.Redis.FastForward(d)
		s.Redis.SetTime(s.clock.Now())
	}
}

// Flush moves every view to SQL, and repairs Redis if the test has broken it.
// Afterwards every board and history is up to date.
func (s *Server) Flush() {
	if s.tb != nil {
		s.tb.Helper()
	}
	s.must(s.server.Flush(context.Background()))
}

// StoredViews returns a post's count in SQL, without the views that wait in Redis.
func (s *Server) StoredViews(postID string) int64 {
	if s.tb != nil {
		s.tb.Helper()
	}
	scores, err := s.server.Store().Scores(context.Background(), ranking.Totals(), []int64{s.parseID(postID)})
	s.must(err)
	return scores.Views[0]
}

// AddViews stores views of a post on the day that holds at, as if they had been
// counted then. It flushes, so they show at once.
func (s *Server) AddViews(postID string, at time.Time, views int64) {
	if s.tb != nil {
		s.tb.Helper()
	}
	amount := ranking.Amount{Post: s.parseID(postID), Day: ranking.DayOf(at.In(s.zone)), Views: views}
	s.must(s.server.Store().Add(context.Background(), []ranking.Amount{amount}, at))
	s.Flush()
}

func (s *Server) must(err error) {
	switch {
	case err == nil:
	case s.tb == nil:
		panic(err)
	default:
		s.tb.Helper()
		s.tb.Fatalf("viewranktest: %v", err)
	}
}
