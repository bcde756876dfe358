package cache

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/lock"
)

// site is what several servers share. It counts their round trips to Redis.
type site struct {
	source
	redis *miniredis.Miniredis
	clock *clockwork.FakeClock
	env   Env
	trips atomic.Int64
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{redis: miniredis.RunT(t), clock: clockwork.NewFakeClock(), env: localEnv()}
	client := redis.NewClient(&redis.Options{Addr: s.redis.Addr(), MaxRetries: -1})
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	client.AddHook(s)
	s.env.Redis, s.env.Prefix, s.env.Clock = client, "site", s.clock
	s.env.Locker = lock.New(client, "site", s.clock)
	return s
}

func (s *site) server(t *testing.T) *Cache[int, int] { return open(t, s.env, s.config()) }

// warm leaves keys in Redis.
func (s *site) warm(t *testing.T, keys ...int) {
	c := s.server(t)
	getMany(t, c, keys)
	c.Close()
}

// count leaves out the greetings of a new connection.
func (s *site) count(cmd redis.Cmder) {
	if name := cmd.Name(); name != "hello" && name != "client" {
		s.trips.Add(1)
	}
}

func (s *site) DialHook(next redis.DialHook) redis.DialHook { return next }

func (s *site) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error { s.count(cmd); return next(ctx, cmd) }
}

func (s *site) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error { s.count(cmds[0]); return next(ctx, cmds) }
}

func TestRedisSharesValuesAndAbsences(t *testing.T) {
	s := newSite(t)
	s.warm(t, 1, -1)
	registry := prometheus.NewRegistry()
	s.env.Metrics = registry
	c := s.server(t)
	assert.Equal(t, []int{1, 0, 2}, getMany(t, c, []int{1, -1, 2}))
	getMany(t, c, []int{1, -1, 2})
	c.Close()

	assert.Equal(t, [][]int{{-1, 1}, {2}}, s.calls())
	require.NoError(t, testutil.GatherAndCompare(registry, strings.NewReader(`
# HELP viewrank_cache_requests_total Keys read from a cache, by the tier that answered.
# TYPE viewrank_cache_requests_total counter
viewrank_cache_requests_total{cache="numbers",result="loaded"} 1
viewrank_cache_requests_total{cache="numbers",result="memory"} 3
viewrank_cache_requests_total{cache="numbers",result="redis"} 2
`)))
	assert.Contains(t, s.redis.Keys(), "site:cache:numbers:1")
	s.redis.FastForward(ttl + stale)
	assert.Empty(t, s.redis.Keys())
}

func TestAgeTravelsThroughRedis(t *testing.T) {
	s := newSite(t)
	s.warm(t, 1, 2)
	s.set(10, nil)
	s.clock.Advance(ttl * 3 / 4)
	c := s.server(t)
	expect(t, c, 1, 1)
	s.clock.Advance(ttl/4 + stale)
	expect(t, c, 1, 11)
	expect(t, c, 2, 12)
}

func TestStaleValueFromRedisIsServedAndRefreshed(t *testing.T) {
	s := newSite(t)
	s.warm(t, 1)
	s.set(10, nil)
	s.clock.Advance(ttl)
	c := s.server(t)
	expect(t, c, 1, 1)
	c.Close()
	expect(t, s.server(t), 1, 11)
	assert.Len(t, s.calls(), 2)
}

func TestBatchCostsFewRoundTrips(t *testing.T) {
	s := newSite(t)
	s.warm(t, upTo(maxBatch)...)
	assert.LessOrEqual(t, s.trips.Swap(0), int64(6), "five, and the lock's script on first use")
	s.warm(t, upTo(maxBatch)...)
	assert.EqualValues(t, 1, s.trips.Load())
}

func TestColdKeyIsLoadedOnceAcrossServers(t *testing.T) {
	s := newSite(t)
	// The load lasts until the other server has looked in Redis and missed.
	s.set(0, func(context.Context, []int) error {
		assert.Eventually(t, func() bool { return s.trips.Load() >= 7 }, 5*time.Second, time.Millisecond)
		return nil
	})
	servers := []*Cache[int, int]{s.server(t), s.server(t)}
	var readers sync.WaitGroup
	for i := range 1000 {
		readers.Go(func() { expect(t, servers[i%2], 7, 7) })
	}
	readers.Wait()
	assert.Len(t, s.calls(), 1)
}

func TestLoserLoadsWhenTheWinnerStalls(t *testing.T) {
	s := newSite(t)
	c := s.server(t)
	ran, err := s.env.Locker.Try(t.Context(), c.lockName(1), func(context.Context) error {
		expect(t, c, 1, 1)
		return nil
	})
	require.NoError(t, err)
	assert.True(t, ran)
}

func TestSlowReadCannotUndoAnEdit(t *testing.T) {
	s := newSite(t)
	const revision1, revision2 = 1, 2
	read, edited := make(chan struct{}), make(chan struct{})
	s.set(100, func(context.Context, []int) error { close(read); <-edited; return nil })
	slow := s.server(t)
	var reader sync.WaitGroup
	reader.Go(func() { expect(t, slow, revision1, 101) })
	<-read

	s.set(200, nil)
	s.warm(t, revision2)
	close(edited)
	reader.Wait()

	expect(t, slow, revision2, 202)
	slow.Close()
	require.True(t, s.redis.Exists(slow.valueKey(revision1)), "the old value was stored after the edit")
	expect(t, s.server(t), revision2, 202)
}

func TestRedisFailureSkipsTheTier(t *testing.T) {
	s := newSite(t)
	s.redis.SetError("ERR out of order")
	s.warm(t, upTo(3*maxBatch)...)
	assert.Len(t, slices.Concat(s.calls()...), 3*maxBatch)
	assert.EqualValues(t, 1, s.trips.Load(), "batches queued behind the failure do not try again")
}

func TestUnreadableValueIsLoadedAgain(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.redis.Set("site:cache:numbers:1", `{"t":"soon"`))
	expect(t, s.server(t), 1, 1)
}

func TestNoKeyMeansNoRedis(t *testing.T) {
	s := newSite(t)
	cfg := s.config()
	cfg.Key = nil
	c := open(t, s.env, cfg)
	expect(t, c, 1, 1)
	c.Close()
	assert.Zero(t, s.trips.Load())
}

func TestStructsCrossRedis(t *testing.T) {
	type post struct {
		Title string
		Tags  []string
		Views int64
		At    *time.Time
	}
	s := newSite(t)
	at := time.Date(2040, 1, 2, 3, 4, 5, 6000, time.UTC)
	want := &post{Title: "<日本語> \"😀\"\x00", Tags: []string{"a"}, Views: 1<<53 + 1, At: &at}
	posts := map[string]*post{"known": want}
	for range 2 {
		c := open(t, s.env, Config[string, *post]{
			Name: "posts", TTL: ttl, MaxBytes: 1 << 20,
			Size: func(string, *post) int { return 0 },
			Key:  func(slug string) string { return slug },
			Load: func(context.Context, []string) (map[string]*post, error) { return posts, nil },
		})
		expect(t, c, "known", want)
		expect(t, c, "unknown", nil)
		c.Close()
		posts = nil
	}
}
