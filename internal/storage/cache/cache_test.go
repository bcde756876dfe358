package cache

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

const (
	ttl   = 100 * time.Second
	stale = 50 * time.Second
)

var errDown = errors.New("the source is down")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// source answers key k with k+offset, and has no negative keys.
type source struct {
	mu     sync.Mutex
	offset int
	during func(context.Context, []int) error // runs after the values are read
	loads  [][]int
}

func (s *source) load(ctx context.Context, keys []int) (map[int]int, error) {
	s.mu.Lock()
	s.loads = append(s.loads, slices.Sorted(slices.Values(keys)))
	values, during := map[int]int{}, s.during
	for _, key := range keys {
		if key >= 0 {
			values[key] = key + s.offset
		}
	}
	s.mu.Unlock()
	if during != nil {
		return values, during(ctx, keys)
	}
	return values, nil
}

func (s *source) set(offset int, during func(context.Context, []int) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offset, s.during = offset, during
}

// hold makes loads wait until release is called.
func (s *source) hold(offset int) (release func()) {
	gate := make(chan struct{})
	s.set(offset, func(context.Context, []int) error { <-gate; return nil })
	return func() { close(gate) }
}

func (s *source) calls() [][]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.loads)
}

func (s *source) config() Config[int, int] {
	return Config[int, int]{
		Name: "numbers", TTL: ttl, Stale: stale, MaxBytes: 64 << 20,
		Size: func(int, int) int { return 0 }, Key: strconv.Itoa, Load: s.load,
	}
}

func localEnv() Env {
	return Env{Clock: clockwork.NewRealClock(), Log: slog.New(slog.DiscardHandler)}
}

func open[K comparable, V any](t *testing.T, env Env, cfg Config[K, V]) *Cache[K, V] {
	t.Helper()
	c := New(env, cfg)
	t.Cleanup(c.Close)
	return c
}

// simulate runs test on a cache without Redis, where sleeping moves a fake clock.
func simulate(t *testing.T, costly bool, test func(*testing.T, *Cache[int, int], *source)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &source{}
		cfg := s.config()
		cfg.Costly = costly
		test(t, open(t, localEnv(), cfg), s)
	})
}

func expect[K comparable, V any](t *testing.T, c *Cache[K, V], key K, want V) {
	t.Helper()
	got, err := c.Get(t.Context(), key)
	assert.NoError(t, err)
	assert.Equal(t, want, got)
}

func getMany(t *testing.T, c *Cache[int, int], keys []int) []int {
	t.Helper()
	values, err := c.GetMany(t.Context(), keys)
	require.NoError(t, err)
	return values
}

func upTo(n int) []int {
	keys := make([]int, n)
	for i := range keys {
		keys[i] = i
	}
	return keys
}

func TestTTLIsMandatory(t *testing.T) {
	t.Parallel()
	cfg := new(source).config()
	cfg.TTL = 0
	assert.Panics(t, func() { New(localEnv(), cfg) })
}

func TestValuesAndAbsencesAreLoadedOnce(t *testing.T) {
	simulate(t, false, func(t *testing.T, c *Cache[int, int], s *source) {
		for range 2 {
			assert.Equal(t, []int{3, 0, 1, 3}, getMany(t, c, []int{3, -7, 1, 3}))
		}
		assert.Equal(t, [][]int{{-7, 1, 3}}, s.calls())
	})
}

//nolint:paralleltest // AllocsPerRun counts the whole process.
func TestHitsAllocateNothing(t *testing.T) {
	c := open(t, localEnv(), new(source).config())
	expect(t, c, 1, 1)
	ctx := t.Context()
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for range 1000 {
			_, _ = c.Get(ctx, 1)
		}
	}))
}

func TestTTLIsJitteredDownwards(t *testing.T) {
	simulate(t, false, func(t *testing.T, c *Cache[int, int], s *source) {
		keys := upTo(400)
		reloadedAfter := func(d time.Duration) int {
			time.Sleep(d)
			getMany(t, c, keys)
			synctest.Wait()
			return len(slices.Concat(s.calls()...)) - len(keys)
		}
		getMany(t, c, keys)
		assert.Zero(t, reloadedAfter(ttl*79/100))
		assert.InDelta(t, 200, reloadedAfter(ttl*11/100), 100)
		assert.Equal(t, 400, reloadedAfter(ttl*10/100))
	})
}

func TestStaleIsServedDuringOneRefresh(t *testing.T) {
	for _, costly := range []bool{false, true} {
		t.Run(strconv.FormatBool(costly), func(t *testing.T) {
			simulate(t, costly, func(t *testing.T, c *Cache[int, int], s *source) {
				expect(t, c, 1, 1)
				time.Sleep(ttl)
				release := s.hold(10)
				for range 5 {
					expect(t, c, 1, 1)
					time.Sleep(time.Second)
				}
				release()
				time.Sleep(time.Second)
				expect(t, c, 1, 11)
				assert.Len(t, s.calls(), 2)
			})
		})
	}
}

func TestAgeCountsFromTheStartOfTheLoad(t *testing.T) {
	simulate(t, false, func(t *testing.T, c *Cache[int, int], s *source) {
		s.set(0, func(context.Context, []int) error { time.Sleep(9 * time.Second); return nil })
		getMany(t, c, upTo(100))
		s.set(1000, nil)
		time.Sleep(ttl + stale - 9*time.Second)
		assert.Equal(t, 1000, slices.Min(getMany(t, c, upTo(100))))
	})
}

func TestRefreshesAreBatched(t *testing.T) {
	simulate(t, false, func(t *testing.T, c *Cache[int, int], s *source) {
		keys := upTo(4000)
		getMany(t, c, keys)
		require.Len(t, s.calls(), len(keys)/maxBatch)
		time.Sleep(ttl)
		for _, key := range keys {
			expect(t, c, key, key)
			time.Sleep(time.Second / 2000)
		}
		c.Close()
		refreshes := s.calls()[len(keys)/maxBatch:]
		assert.Len(t, slices.Concat(refreshes...), len(keys))
		assert.Less(t, len(refreshes), 20)
	})
}

func TestOutageServesOldValuesWithoutWaiting(t *testing.T) {
	simulate(t, false, func(t *testing.T, c *Cache[int, int], s *source) {
		getMany(t, c, upTo(60))
		time.Sleep(ttl + stale)
		s.set(100, func(ctx context.Context, _ []int) error { <-ctx.Done(); return ctx.Err() })
		start := time.Now()
		for key := range 60 {
			expect(t, c, key, key)
			time.Sleep(time.Second)
		}
		assert.Equal(t, loadTimeout+60*time.Second, time.Since(start), "only the first read waits")
		_, err := c.Get(t.Context(), 77)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		s.set(100, nil)
		expect(t, c, 1, 1)
		time.Sleep(loadTimeout + time.Second)
		expect(t, c, 1, 101)
		expect(t, c, 2, 102)
	})
}

func TestFailuresAreNotCached(t *testing.T) {
	simulate(t, false, func(t *testing.T, c *Cache[int, int], s *source) {
		s.set(0, func(context.Context, []int) error { return errDown })
		_, err := c.Get(t.Context(), 1)
		require.ErrorIs(t, err, errDown)
		s.set(0, func(context.Context, []int) error { panic("bad row") })
		_, err = c.GetMany(t.Context(), []int{1})
		require.ErrorContains(t, err, "bad row")
		s.set(0, nil)
		expect(t, c, 1, 1)
	})
}

func TestConcurrentMissesShareLoads(t *testing.T) {
	simulate(t, false, func(t *testing.T, c *Cache[int, int], s *source) {
		release := s.hold(0)
		ctx, cancel := context.WithCancel(t.Context())
		var readers sync.WaitGroup
		readers.Go(func() {
			_, err := c.Get(ctx, 0)
			assert.ErrorIs(t, err, context.Canceled)
		})
		synctest.Wait()
		for i := range 1402 {
			readers.Go(func() { expect(t, c, i/2, i/2) })
		}
		synctest.Wait()
		cancel()
		synctest.Wait()
		assert.Len(t, s.calls(), 1, "one load at a time")
		release()
		readers.Wait()
		calls := s.calls()
		require.Len(t, calls, 3)
		assert.Len(t, calls[1], maxBatch)
		assert.Len(t, calls[2], 200)
	})
}

func TestCostlyLoadsWaitForNoOther(t *testing.T) {
	simulate(t, true, func(t *testing.T, c *Cache[int, int], s *source) {
		release := s.hold(0)
		var readers sync.WaitGroup
		read := func(keys ...int) {
			readers.Go(func() { assert.Equal(t, keys, getMany(t, c, keys)) })
			synctest.Wait()
		}
		read(1, 2)
		s.set(0, nil)
		expect(t, c, 3, 3)
		releaseOthers := s.hold(0)
		read(4)
		read(5)
		read(5)
		assert.Len(t, s.calls(), 4)
		release()
		releaseOthers()
		readers.Wait()
		assert.ElementsMatch(t, [][]int{{1, 2}, {3}, {4}, {5}}, s.calls())
	})
}

func TestMemoryIsBounded(t *testing.T) {
	t.Parallel()
	for _, size := range []int{0, 1000} {
		cfg := new(source).config()
		cfg.MaxBytes, cfg.Size = 100_000, func(int, int) int { return size }
		c := open(t, localEnv(), cfg)
		assert.Equal(t, upTo(5000), getMany(t, c, upTo(5000)))
		assert.LessOrEqual(t, c.memory.Len(), cfg.MaxBytes/(size+96))
		assert.Positive(t, c.memory.Len())
	}
}

func BenchmarkHit(b *testing.B) {
	c := New(localEnv(), new(source).config())
	defer c.Close()
	ctx := b.Context()
	_, err := c.GetMany(ctx, upTo(1024))
	require.NoError(b, err)
	for i := 0; b.Loop(); i++ {
		_, _ = c.Get(ctx, i%1024)
	}
}
