package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/auth"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/clientip"
	"github.com/viewrank/viewrank/internal/comment"
	"github.com/viewrank/viewrank/internal/config"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/internal/fair"
	"github.com/viewrank/viewrank/internal/gateway"
	"github.com/viewrank/viewrank/internal/ratelimit"
	"github.com/viewrank/viewrank/internal/redisconn"
	"github.com/viewrank/viewrank/internal/sale"
	"github.com/viewrank/viewrank/internal/view"
	"github.com/viewrank/viewrank/internal/watch"
	"github.com/viewrank/viewrank/ranking"
)

// App is a whole server, without its listeners.
type App struct {
	*Stores
	// Handler serves every public path.
	Handler http.Handler

	services  graph.Services
	gate      *access.Gate
	api       *gateway.Gateway
	presenter graph.Presenter
	tokenPath string // of the admin token, if it is kept in data-dir
	// life ends with Close, and with it all work that no request or job owns.
	life context.Context //nolint:containedctx // It is the App's own lifetime.
	end  context.CancelFunc
}

// Open builds a server. Nothing runs in the background until Serve.
func Open(ctx context.Context, settings config.Settings, env Env) (*App, error) {
	a := &App{presenter: graph.Presenter{Log: env.Log, Unreachable: database.Unreachable}}
	a.life, a.end = context.WithCancel(context.WithoutCancel(ctx))
	err := a.openGate(settings.Effective(), env)
	if err == nil {
		a.Stores, err = openStores(ctx, settings, env, true)
	}
	if err != nil {
		a.end()
		return nil, err
	}
	if err := a.assemble(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) openGate(settings config.Settings, env Env) (err error) {
	a.gate = &access.Gate{Public: settings.Public, Log: env.Log}
	if a.gate.Proxies, err = clientip.Parse(settings.TrustedProxies); err != nil {
		return fmt.Errorf("trusted-proxies: %w", err)
	}
	if settings.AdminToken == "" {
		if settings.AdminToken, a.tokenPath, err = auth.AdminToken(settings.DataDir); err != nil {
			return fmt.Errorf("data-dir: %w", err)
		}
	}
	a.gate.Auth, err = auth.New(a.life, auth.Config{
		AdminToken: settings.AdminToken, ServerToken: settings.ServerToken, StatsToken: settings.StatsToken,
		JWTSecret: settings.JWTSecret, JWKSURL: settings.JWKSURL, Issuer: settings.JWTIssuer, Audience: settings.JWTAudience,
	}, env.Clock, env.Log)
	return err
}

func (a *App) assemble(ctx context.Context) (err error) {
	a.gate.Limiter = ratelimit.New(ratelimit.Config{
		Limit: a.Settings.RateLimit, Algorithm: a.Settings.RateAlgorithm,
		Redis: a.Redis, Prefix: a.Settings.RedisPrefix, Secret: a.site.Secret, Clock: a.Clock, Log: a.Log,
		// With one timeout of its own work, a request then waits the promised 500 ms at most.
		Patience: redisconn.Timeout(a.Settings.RedisURL) / 5,
	})
	a.gate.Arbiter = fair.New(fair.Config{Limiter: a.gate.Limiter, Limit: a.Settings.RateLimit, Reads: a.DB.Readers() / 4, Clock: a.Clock})
	a.services = graph.Services{
		Posts:    a.Posts,
		Counter:  a.Counter,
		Views:    view.NewService(a.Posts, a.Counter, a.Settings.AddressCap, a.site.Secret, a.metrics),
		Boards:   board.NewService(a.Posts, a.Counter),
		Comments: comment.NewService(a.DB, a.Clock),
		Sales:    sale.NewService(sale.Config{DB: a.DB, Redis: a.Redis, Prefix: a.Prefix(), Clock: a.Clock, Log: a.Log, Metrics: a.metrics}),
	}
	a.services.Watch = watch.NewHub(a.Posts, a.services.Boards, a.Clock, a.Log)
	if a.demo != nil {
		if err := a.demo.OpenSale(ctx, a.services.Sales); err != nil {
			return fmt.Errorf("demo: %w", err)
		}
	}
	a.registerMetrics()
	if a.Handler, err = a.routes(); err != nil {
		return err
	}
	switch err := a.Counter.Prepare(ctx); {
	case errors.Is(err, ranking.ErrOtherSite):
		return fmt.Errorf("redis-prefix: %w", err)
	case err != nil:
		a.Log.Warn("starting without Redis; views are queued until it answers", "error", err)
	default:
		if err := a.Posts.ScheduleUnviewed(ctx); err != nil {
			a.Log.Warn("a post dated ahead stays published until the next rescan", "error", err)
		}
	}
	return ctx.Err()
}

// Flush does at once all that the jobs would do in time.
func (a *App) Flush(ctx context.Context) error {
	if err := a.Counter.Flush(ctx); err != nil {
		return err
	}
	for _, job := range a.housekeeping() {
		if err := job.Run(ctx); err != nil {
			return fmt.Errorf("%s: %w", job.Name, err)
		}
	}
	return nil
}

// Close frees everything. It flushes nothing; Serve does that.
func (a *App) Close() error {
	a.end()
	if a.api != nil {
		a.api.Wait(context.Background())
		a.services.Watch.Wait()
	}
	return a.Stores.Close()
}
