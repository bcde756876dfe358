// Package server builds the whole viewrank service, to run by itself or inside another program.
// It alone wires the services together, lists the jobs and orders the shutdown.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"go.opentelemetry.io/otel/trace"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/storage/tenure"
	"github.com/viewrank/viewrank/internal/telemetry"
	"github.com/viewrank/viewrank/internal/transport/gateway"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

// Together these fit in the 30 s that Kubernetes allows a pod to stop.
const (
	requestGrace = 5 * time.Second
	flushGrace   = 20 * time.Second
)

// Config describes a Server. Only Settings is required.
type Config struct {
	// Settings starts from [config.Default]. Its LogLevel and LogFormat are for the viewrank program alone.
	Settings config.Settings

	// NewStore makes the store that keeps the views, in place of the SQL database. Posts,
	// comments and sales stay in SQL. Whatever it opens is the caller's to close, after the Server.
	NewStore func(ranking.StoreConfig) (ranking.Store, error)
	// NewBuffer makes the buffer that takes the views, in place of Redis.
	NewBuffer func(ranking.StoreConfig) (ranking.Buffer, error)

	Log    *slog.Logger         // slog.Default() if nil
	Traces trace.TracerProvider // nil makes no spans
	Clock  clockwork.Clock      // the real one if nil

	// Manual is for tests. No job runs and Close flushes nothing, so call [Server.Flush].
	// Nor is any other server kept off this one's folder or Redis.
	Manual bool
}

// Server is the API, the beacon, the badge, the script, the dashboard and the health checks, with the jobs behind them.
type Server struct {
	site      *site.Site
	services  graph.Services
	gate      *access.Gate
	ignored   clientip.Ranges
	api       *gateway.Gateway
	handler   http.Handler
	tokenPath string // of the admin token, if it is kept in data-dir

	// life ends when the server begins to stop, and with it every subscription.
	life     context.Context //nolint:containedctx // It is the Server's own lifetime.
	endLife  func() (graceEnds time.Time)
	requests sync.RWMutex // each request holds it for reading, and Close takes it for good
	stopJobs func()       // nil until they run
	close    func() error
}

// New opens the stores and starts the jobs. ctx bounds only that; call [Server.Close] to stop.
func New(ctx context.Context, c Config) (*Server, error) {
	if err := c.Settings.Validate(); err != nil {
		return nil, err
	}
	opening := site.Config{
		Settings: c.Settings, User: site.Server, NewStore: c.NewStore, NewBuffer: c.NewBuffer,
		Clock: cmp.Or(c.Clock, clockwork.NewRealClock()), Tracing: telemetry.New(c.Traces),
	}
	opening.Log = slog.New(telemetry.QuietHandler(cmp.Or(c.Log, slog.Default()).Handler(), opening.Clock))
	if c.Manual {
		opening.User = site.TestServer
	}

	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{life: life}
	s.close = sync.OnceValue(s.stop)
	s.endLife = sync.OnceValue(func() time.Time {
		cancel()
		return time.Now().Add(requestGrace)
	})
	err := s.openGate(opening)
	if err == nil {
		s.site, err = site.Open(ctx, opening)
	}
	if err != nil {
		cancel()
		return nil, err
	}
	if err = s.wire(ctx); err == nil && !c.Manual {
		err = s.startJobs(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// ServeHTTP serves every path from the root. Use [http.StripPrefix] to mount it under a prefix.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.requests.TryRLock() {
		http.Error(w, ranking.ErrStopped.Error(), http.StatusServiceUnavailable)
		return
	}
	defer s.requests.RUnlock()
	s.handler.ServeHTTP(w, r)
}

// Store returns the store that keeps the views. With a buffer, it lacks those that are not yet flushed.
func (s *Server) Store() ranking.Store { return s.site.Store }

// Flush does at once all that the jobs would do in time. Afterwards every view is
// in the store, and every board and history that this Server answers is up to date.
func (s *Server) Flush(ctx context.Context) error {
	defer s.site.BoardCache.Forget()
	if s.stopJobs == nil { // or else its jobs are at work, at the pace that the site is promised
		if err := s.services.Discovery.RunNow(ctx); err != nil {
			return fmt.Errorf("discovery: %w", err)
		}
	}
	if err := s.site.Counter.Flush(ctx); err != nil {
		return err
	}
	for _, job := range s.housekeeping() {
		if err := job.Run(ctx); err != nil {
			return fmt.Errorf("%s: %w", job.Name, err)
		}
	}
	return nil
}

// Close stops in the order that loses nothing: subscriptions, requests, jobs, queued views, a last
// flush, and the stores. It takes at most about 25 s, and later requests get a 503. An error says what was lost.
//
// Call it after [http.Server.Shutdown], so that no reader gets that 503. It is safe to call again.
func (s *Server) Close() error { return s.close() }

func (s *Server) stop() (err error) {
	grace, cancel := context.WithDeadline(context.Background(), s.endLife())
	defer cancel()
	answered := make(chan struct{})
	go func() {
		s.requests.Lock()
		close(answered)
	}()
	select {
	case <-answered:
	case <-grace.Done():
	}
	if s.api != nil {
		s.api.Wait(grace)
		s.services.Subscriptions.Wait()
	}
	if s.stopJobs != nil {
		s.stopJobs()
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushGrace)
	defer cancel()
	if s.services.Discovery != nil {
		s.services.Discovery.Close(ctx)
	}
	if s.stopJobs != nil {
		err = s.site.Counter.Stop(ctx)
		if err := s.services.Tally.Flush(ctx); err != nil {
			s.site.Log.Warn("the latest readers and left-out views are not stored", "error", err)
		}
	}
	if s.onACopy() {
		err = errors.Join(tenure.ErrCopy, err)
	}
	return errors.Join(err, s.site.Close())
}

// onACopy reports that Redis has turned out to belong to the original of this database.
func (s *Server) onACopy() bool {
	select {
	case <-s.site.Hold.Refused():
		return true
	default:
		return false
	}
}
