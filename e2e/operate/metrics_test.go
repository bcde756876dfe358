//go:build e2e

package operate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
)

func TestMetrics(t *testing.T) {
	t.Parallel()
	s, redis := newSite(t)
	server := s.Start()
	ids := server.CreatePosts(2)
	server.Admin().Must(t, recordViews, viewsOf("a", ids[0], ids[1], ids[1], "999"), nil)
	redis.Stop()
	server.Admin().Must(t, recordViews, viewsOf("b", ids[0]), nil)

	metrics := server.Metrics()
	for series, want := range map[string]float64{
		`viewrank_views_total{status="COUNTED"}`:                                 2,
		`viewrank_views_total{status="DUPLICATE"}`:                               1,
		`viewrank_views_total{status="UNKNOWN_POST"}`:                            1,
		`viewrank_views_total{status="QUEUED"}`:                                  1,
		`viewrank_queued_views`:                                                  1,
		`viewrank_board_rebuilds_total`:                                          1,
		`viewrank_request_duration_seconds_count{code="200",endpoint="graphql"}`: 3,
	} {
		assert.InDelta(t, want, metrics[series], 0, series)
	}
	_, public := server.Get("/metrics")
	assert.NotContains(t, public, "viewrank_views_total", "metrics are not on the public listener")
}

func TestFlushMetricsShowAStalledFlush(t *testing.T) {
	t.Parallel()
	s, _ := newSite(t)
	server := s.Start("--flush-interval=100ms")
	ids := server.CreatePosts(3)
	blocker, err := s.OpenDB().Write.Tx(t.Context())
	require.NoError(t, err)
	require.NoError(t, blocker.Ledger.Update().AddVersion(1).Exec(t.Context()))
	server.Admin().Must(t, recordViews, viewsOf("a", ids...), nil)

	awaitMetrics(t, server, func(m map[string]float64) bool {
		return m["viewrank_flush_backlog"] == 3 && m["viewrank_flush_age_seconds"] > 1
	})
	require.NoError(t, blocker.Rollback())
	awaitMetrics(t, server, func(m map[string]float64) bool {
		return m["viewrank_flush_backlog"] == 0 && m["viewrank_flush_age_seconds"] < 1
	})
}

func awaitMetrics(t *testing.T, server *site.Server, reached func(map[string]float64) bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !reached(server.Metrics()); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting: %v", server.Metrics())
	}
}
