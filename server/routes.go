package server

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/rs/cors"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transport/gateway"
	"github.com/viewrank/viewrank/internal/transport/web"
)

func (s *Server) routes() (http.Handler, error) {
	presenter := graph.Presenter{Log: s.site.Log, Unreachable: database.Unreachable}
	origins := cors.New(cors.Options{
		AllowedOrigins: s.site.Settings.CORSOrigins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"ETag", "RateLimit-Limit", "RateLimit-Remaining", "RateLimit-Reset", "Retry-After"},
		MaxAge:         int((24 * time.Hour).Seconds()),
	})
	s.api = gateway.New(gateway.Config{
		Schema: graph.NewSchema(s.services), Gate: s.gate, Presenter: presenter,
		Clock: s.site.Clock, Life: s.life, OriginAllowed: origins.OriginAllowed, MaxOpen: gateway.MaxOpenFor(s.site.Settings.RateLimit),
	})
	s.site.Tracing.TraceGraphQL(s.api)
	measure := newRequestMetrics(s.site.Metrics)

	mux := http.NewServeMux()
	mux.Handle("/graphql", measure.wrap("graphql", origins.Handler(s.api)))
	beacon := origins.Handler(&web.Beacon{Gate: s.gate, Origins: origins, Views: s.services.Views, Tally: s.services.Tally, Explain: presenter.Public})
	mux.Handle("POST /beacon", measure.wrap("beacon", beacon))
	mux.Handle("OPTIONS /beacon", origins.Handler(http.NotFoundHandler())) // a reader's token needs a preflight
	badge := &web.Badge{Gate: s.gate, Posts: s.site.Posts, Counter: s.site.Counter, Tally: s.services.Tally, Explain: presenter.Public}
	mux.Handle("GET /badge.svg", measure.wrap("badge", badge))
	mux.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.ready)
	err := errors.Join(web.MountDashboard(mux), web.MountScript(mux), web.MountPlayground(mux))
	return s.site.Tracing.Middleware(mux), err
}
