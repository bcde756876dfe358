package discovery

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const logEvery = 30 * time.Second

// progress is what this server has done. Only the job that surveys uses it, but for the atomic fields.
type progress struct {
	reads   atomic.Int64 // pages and surveys
	waiting atomic.Int64 // pages, as last logged

	settledAt, loggedReads int64
	loggedAt               time.Time
}

// logProgress speaks when work begins, now and then while it lasts, and when it ends.
func (s *Service) logProgress(ctx context.Context, more bool) error {
	p := &s.progress
	if more && p.waiting.Load() > 0 && s.Clock.Since(p.loggedAt) < logEvery || !more && (p.waiting.Load() == 0 || p.loggedReads == p.reads.Load()) {
		return nil
	}
	status, err := s.Status(ctx)
	if err != nil {
		return err
	}
	if status.Waiting > 0 {
		s.Log.Info("discovery is reading the site", "named", status.Pages, "waiting", status.Waiting)
	} else {
		s.Log.Info("discovery has read every page that it can", "named", status.Pages)
	}
	p.loggedAt, p.loggedReads = s.Clock.Now(), p.reads.Load()
	p.waiting.Store(int64(status.Waiting))
	return nil
}

// registerMetrics returns what counts a fetch.
func (s *Service) registerMetrics() func(status int) {
	factory := promauto.With(s.Metrics)
	s.postsMade = factory.NewCounter(prometheus.CounterOpts{Name: "viewrank_discovery_posts_total", Help: "Posts that discovery made on this server."})
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "viewrank_discovery_queue", Help: "Pages that wait to be read, on the server that fetches."},
		func() float64 { return float64(s.progress.waiting.Load()) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "viewrank_discovery_lobby", Help: "Pages whose first views wait in this server's memory."},
		func() float64 { return float64(s.Lobby.size()) })
	fetches := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "viewrank_discovery_fetches_total", Help: "Requests to the site, by the class of their status. 0xx is no answer.",
	}, []string{"status"})
	fetches.WithLabelValues("2xx")
	return func(status int) { fetches.WithLabelValues(fmt.Sprint(status/100, "xx")).Inc() }
}
