package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/discovery"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/access/ratelimit"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/comment"
	"github.com/viewrank/viewrank/internal/sale"
	"github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/internal/subscription"
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/internal/view"
	"github.com/viewrank/viewrank/ranking"
)

// openGate comes before the stores, so that a wrong setting of access changes none of them.
func (s *Server) openGate(c site.Config) (err error) {
	settings := c.Settings.Effective()
	s.gate = &access.Gate{Public: settings.Public, Log: c.Log}
	if s.gate.Proxies, err = clientip.Parse(settings.TrustedProxies); err != nil {
		return fmt.Errorf("trusted-proxies: %w", err)
	}
	if s.ignored, err = clientip.ParseRanges(settings.IgnoreAddresses); err != nil {
		return fmt.Errorf("ignore-addresses: %w", err)
	}
	if settings.AdminToken == "" {
		if settings.AdminToken, s.tokenPath, err = auth.AdminToken(settings.DataDir); err != nil {
			return fmt.Errorf("data-dir: %w", err)
		}
	}
	s.gate.Auth, err = auth.New(s.life, auth.Config{
		AdminToken: settings.AdminToken, ServerToken: settings.ServerToken, StatsToken: settings.StatsToken,
		JWTSecret: settings.JWTSecret, JWKSURL: settings.JWKSURL, Issuer: settings.JWTIssuer, Audience: settings.JWTAudience,
	}, c.Clock, c.Log)
	return err
}

// wire builds the services and the routes on the open site.
func (s *Server) wire(ctx context.Context) (err error) {
	on, settings := s.site, s.site.Settings
	s.gate.Limiter = ratelimit.New(ratelimit.Config{
		Limit: settings.RateLimit, Algorithm: settings.RateAlgorithm,
		Redis: on.Redis, Prefix: settings.RedisPrefix, Secret: on.Row.Secret, Clock: on.Clock, Log: on.Log,
		// With one timeout of its own work, a request then waits the promised 500 ms at most.
		Patience: redisconn.Timeout(settings.RedisURL) / 5,
	})
	s.gate.Arbiter = fair.New(fair.Config{Limiter: s.gate.Limiter, Limit: settings.RateLimit, Reads: on.DB.Readers() / 4, Clock: on.Clock})
	audience, err := tally.Open(ctx, on.DB, on.Clock, on.Counter.Zone(), settings.AddressCap)
	if err != nil {
		return err
	}
	lobby := discovery.NewLobby(on.Scope, on.Posts.Catalog(), on.Clock)
	views := view.NewService(view.Config{
		Posts: on.Posts, Counter: on.Counter, Tally: audience, Lobby: lobby,
		AddressCap: settings.AddressCap, Ignored: s.ignored, Secret: on.Row.Secret, Metrics: on.Metrics,
	})
	s.services = graph.Services{
		Gate:     s.gate,
		Tally:    audience,
		Posts:    on.Posts,
		Counter:  on.Counter,
		Views:    views,
		Boards:   board.NewService(on.Posts, on.Counter, on.BoardCache),
		Comments: comment.NewService(on.DB, on.Clock),
		Sales:    sale.NewService(sale.Config{DB: on.DB, Redis: on.Redis, Prefix: on.Prefix(), Clock: on.Clock, Log: on.Log, Metrics: on.Metrics}),
	}
	if s.services.Discovery, err = on.Discovery(ctx, lobby, views); err != nil {
		return err
	}
	if s.services.Discovery.On() {
		s.gate.Foreign = access.ForeignOrigins(on.Scope.HasOrigin, settings.CORSOrigins)
	}
	s.services.Subscriptions = subscription.NewHub(on.Posts, s.services.Boards, on.Clock, on.Log)
	if on.Demo != nil {
		if err := on.Demo.OpenSale(ctx, s.services.Sales); err != nil {
			return fmt.Errorf("demo: %w", err)
		}
	}
	s.registerMetrics()
	if s.handler, err = s.routes(); err != nil {
		return err
	}
	switch err := on.Counter.Prepare(ctx); {
	case errors.Is(err, ranking.ErrOtherSite):
		return fmt.Errorf("redis-prefix: %w", err)
	case err != nil:
		on.Log.Warn("starting without Redis; views are queued until it answers", "error", err)
	default:
		if err := on.Posts.ScheduleUnviewed(ctx); err != nil {
			on.Log.Warn("a post dated ahead stays published until the next rescan", "error", err)
		}
	}
	return ctx.Err()
}
