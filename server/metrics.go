package server

import (
	"net/http"
	"net/http/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/transport/gateway"
	"github.com/viewrank/viewrank/ranking"
)

func (s *Server) registerMetrics() {
	s.site.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(s.site.Metrics)
	gauge := func(name, help string, read func(ranking.Stats) float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return read(s.site.Counter.Stats()) })
	}
	counter := func(name, help string, read func(ranking.Stats) int64) {
		factory.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read(s.site.Counter.Stats())) })
	}
	gauge("viewrank_queued_views", "Views held in this server's memory until their store is back.",
		func(st ranking.Stats) float64 { return float64(st.Queued) })
	gauge("viewrank_flush_backlog", "Pairs of post and day that waited in Redis at the last check.",
		func(st ranking.Stats) float64 { return float64(st.Backlog) })
	gauge("viewrank_flush_age_seconds", "Time since SQL was last seen to catch up with Redis.",
		func(st ranking.Stats) float64 { return s.site.Clock.Since(st.LastFlush).Seconds() })
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "viewrank_subscriptions", Help: "Open subscriptions, over WebSockets and server-sent events."},
		func() float64 { return float64(s.services.Subscriptions.Subscriptions()) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "viewrank_database_unwritable", Help: "1 while SQLite's disk is full or read-only."},
		func() float64 {
			if s.site.DB.WriteFault() != nil {
				return 1
			}
			return 0
		})
	for lane, length := range map[string]func(fair.Load) int64{
		"reads": func(l fair.Load) int64 { return l.Reads }, "operations": func(l fair.Load) int64 { return l.Runs },
	} {
		factory.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "viewrank_costly_work", Help: "Costly reads and large operations that run or wait for a turn.", ConstLabels: prometheus.Labels{"lane": lane},
		}, func() float64 { return float64(length(s.gate.Arbiter.Load())) })
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "viewrank_held_bytes", Help: "Bytes of large requests and answers in flight."},
		func() float64 { return float64(s.gate.Arbiter.Load().Bytes) })
	counter("viewrank_redis_failed_reads_total", "Reads that SQL answered because Redis could not.",
		func(st ranking.Stats) int64 { return st.FailedReads })
	counter("viewrank_redis_resets_total", "Losses of Redis that this server noticed.",
		func(st ranking.Stats) int64 { return st.Resets })
	counter("viewrank_board_rebuilds_total", "Loads of the boards from SQL by this server.",
		func(st ranking.Stats) int64 { return st.Reloads })
}

// MetricsHandler serves /metrics and /debug/pprof/. Keep it private.
func (s *Server) MetricsHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.site.Metrics, promhttp.HandlerOpts{}))
	// Not pprof.Cmdline: flags may hold secrets.
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return mux
}

type requestMetrics struct{ durations *prometheus.HistogramVec }

func newRequestMetrics(registry prometheus.Registerer) requestMetrics {
	return requestMetrics{promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "viewrank_request_duration_seconds",
		Help:    "Time to answer a request, by endpoint and HTTP status.",
		Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5},
	}, []string{"endpoint", "code"})}
}

// wrap leaves out event streams, which last as long as their clients stay. A WebSocket counts as its handshake.
func (m requestMetrics) wrap(endpoint string, next http.Handler) http.Handler {
	succeeded := m.durations.WithLabelValues(endpoint, "200") // looked up once, as it is nearly every answer
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, answer := time.Now(), &statusWriter{w, http.StatusOK}
		next.ServeHTTP(answer, r)
		switch {
		case strings.HasPrefix(w.Header().Get("Content-Type"), gateway.EventStream):
		case answer.status == http.StatusOK:
			succeeded.Observe(time.Since(began).Seconds())
		default:
			m.durations.WithLabelValues(endpoint, strconv.Itoa(answer.status)).Observe(time.Since(began).Seconds())
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
