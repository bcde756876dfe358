package app

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/rs/cors"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/internal/gateway"
	"github.com/viewrank/viewrank/internal/web"
)

func (a *App) routes() (http.Handler, error) {
	origins := cors.New(cors.Options{
		AllowedOrigins: a.Settings.CORSOrigins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"ETag", "RateLimit-Limit", "RateLimit-Remaining", "RateLimit-Reset", "Retry-After"},
		MaxAge:         int((24 * time.Hour).Seconds()),
	})
	a.api = gateway.New(gateway.Config{
		Schema: graph.NewSchema(a.services), Gate: a.gate, Presenter: a.presenter, Tracing: a.Tracing,
		Clock: a.Clock, Life: a.life, OriginAllowed: origins.OriginAllowed, MaxOpen: gateway.MaxOpenFor(a.Settings.RateLimit),
	})
	measure := newRequestMetrics(a.metrics)

	mux := http.NewServeMux()
	mux.Handle("/graphql", measure.wrap("graphql", origins.Handler(a.api)))
	beacon := origins.Handler(&web.Beacon{Gate: a.gate, Origins: origins, Views: a.services.Views, Explain: a.presenter.Public})
	mux.Handle("POST /beacon", measure.wrap("beacon", beacon))
	mux.Handle("OPTIONS /beacon", origins.Handler(http.NotFoundHandler())) // a reader's token needs a preflight
	mux.Handle("GET /badge.svg", measure.wrap("badge", &web.Badge{Gate: a.gate, Posts: a.Posts, Explain: a.presenter.Public}))
	mux.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", a.ready)
	err := errors.Join(web.MountDashboard(mux), web.MountScript(mux), web.MountPlayground(mux, a.Settings.PlaygroundAssets))
	return a.Tracing.Middleware(mux), err
}
