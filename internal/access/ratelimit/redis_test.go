//go:build e2e

package ratelimit

import (
	"net"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/server/config"
)

func freePort(tb testing.TB) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	defer func() { _ = listener.Close() }()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(tb, err)
	return port
}

func startRedis(tb testing.TB, args ...string) *redis.Client {
	tb.Helper()
	port := freePort(tb)
	server := exec.CommandContext(tb.Context(), "redis-server", append(args, "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", tb.TempDir())...)
	require.NoError(tb, server.Start())
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port, MaxRetries: -1})
	tb.Cleanup(func() { _, _ = client.Close(), server.Wait() })
	require.Eventually(tb, func() bool { return client.Ping(tb.Context()).Err() == nil }, 10*time.Second, 20*time.Millisecond)
	return client
}

func TestOnRedisCluster(t *testing.T) {
	t.Parallel()
	node := startRedis(t, "--cluster-enabled", "yes", "--cluster-port", freePort(t), "--cluster-announce-ip", "127.0.0.1")
	require.NoError(t, node.ClusterAddSlotsRange(t.Context(), 0, 16383).Err())
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Contains(c, node.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
	}, 10*time.Second, 50*time.Millisecond)
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{node.Options().Addr}})
	t.Cleanup(func() { _ = cluster.Close() })

	for _, algorithm := range []config.RateAlgorithm{config.TokenBucket, config.SlidingWindow, config.FixedWindow} {
		clock := clockwork.NewFakeClockAt(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
		settings := newConfig(algorithm, clock, cluster)
		for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 0} {
			a, b := newExact(settings), newExact(settings)
			client := uint32(wait / time.Minute)
			assert.Equal(t, limit, allowed(t, client, map[*Limiter]int{a: 30, b: 1200}), algorithm)
			clock.Advance(wait)
		}

		settings.Limit = config.RateLimit{Count: 1_000_000_000_000_000 / 60_000, Window: time.Minute}
		require.True(t, newExact(settings).Take(t.Context(), address(1), settings.Limit.Count-3).Allowed)
		assert.Equal(t, 3, allowed(t, 1, map[*Limiter]int{newExact(settings): 5, newExact(settings): 5}), "the largest limit, %s", algorithm)
	}
}

// BenchmarkTakeOnRedis runs 64 callers, and reports Redis's own processor time.
func BenchmarkTakeOnRedis(b *testing.B) {
	client := startRedis(b)
	info := func(field string) float64 {
		for _, section := range client.InfoMap(b.Context()).Val() {
			if value, err := strconv.ParseFloat(section[field], 64); err == nil {
				return value
			}
		}
		b.Fatal("Redis does not report ", field)
		return 0
	}
	cpu := func() float64 { return info("used_cpu_user") + info("used_cpu_sys") }
	for _, algorithm := range []config.RateAlgorithm{config.TokenBucket, config.SlidingWindow, config.FixedWindow} {
		for _, clients := range []uint32{1, 100_000} {
			b.Run(algorithm.String()+"/"+strconv.Itoa(int(clients)), func(b *testing.B) {
				settings := newConfig(algorithm, clockwork.NewRealClock(), client)
				settings.Limit.Count = 100_000_000
				l := newExact(settings)
				var next atomic.Uint32
				before, reads := cpu(), info("total_reads_processed")
				b.SetParallelism(32)
				b.RunParallel(func(pb *testing.PB) {
					for pb.Next() {
						l.Take(b.Context(), address(next.Add(1)%clients), 1)
					}
				})
				b.ReportMetric((cpu()-before)*1e9/float64(b.N), "redis-ns/op")
				b.ReportMetric(float64(b.N)/(info("total_reads_processed")-reads), "ops/call")
			})
		}
	}
}
