package ratelimit

import (
	"encoding/binary"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/server/config"
)

const limit = 60 // a minute

type site struct {
	redis    *miniredis.Miniredis
	clock    *clockwork.FakeClock
	settings Config
}

func newConfig(algorithm config.RateAlgorithm, clock clockwork.Clock, client redis.UniversalClient) Config {
	return Config{
		Limit: config.RateLimit{Count: limit, Window: time.Minute}, Algorithm: algorithm, Redis: client,
		Patience: time.Minute, Prefix: "site", Secret: []byte("secret"), Clock: clock, Log: slog.New(slog.DiscardHandler),
	}
}

// newExact returns a Limiter with no spare part, as for a limit under 32, so that Redis judges every charge.
func newExact(settings Config) *Limiter {
	l := New(settings)
	l.spare.rule.count = 0
	return l
}

func newSite(t *testing.T, algorithm config.RateAlgorithm) site {
	t.Helper()
	s := site{redis: miniredis.RunT(t), clock: clockwork.NewFakeClockAt(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))}
	client := redis.NewClient(&redis.Options{Addr: s.redis.Addr(), MaxRetries: -1})
	t.Cleanup(func() { _ = client.Close() })
	s.settings = newConfig(algorithm, s.clock, client)
	return s
}

func eachAlgorithm(t *testing.T, test func(*testing.T, site)) {
	t.Helper()
	for _, algorithm := range []config.RateAlgorithm{config.TokenBucket, config.SlidingWindow, config.FixedWindow} {
		t.Run(algorithm.String(), func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, algorithm))
		})
	}
}

func address(n uint32) netip.Addr {
	var b [4]byte
	binary.BigEndian.PutUint32(b[:], n)
	return netip.AddrFrom4(b)
}

// allowed sends one client's operations all at once, so many to each server.
func allowed(t *testing.T, client uint32, traffic map[*Limiter]int) int {
	t.Helper()
	var wg sync.WaitGroup
	var n atomic.Int32
	for server, operations := range traffic {
		for range operations {
			wg.Go(func() {
				if server.Take(t.Context(), address(client), 1).Allowed {
					n.Add(1)
				}
			})
		}
	}
	wg.Wait()
	return int(n.Load())
}

func TestTwoServersAllowExactlyTheLimit(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		a, b := newExact(s.settings), newExact(s.settings)
		assert.Equal(t, limit, allowed(t, 1, map[*Limiter]int{a: 200, b: 200}))
		assert.Equal(t, limit, allowed(t, 2, map[*Limiter]int{a: 1, b: 1200}))
		assert.Equal(t, limit, allowed(t, 3, map[*Limiter]int{a: 7, b: limit - 7}))
		assert.Zero(t, allowed(t, 3, map[*Limiter]int{a: 5, b: 5}))
	})
}

func TestEachServerMayPassTheLimitByA32nd(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		s.settings.Limit.Count = 640
		a, b, c := New(s.settings), New(s.settings), New(s.settings)
		assert.Equal(t, 3*20, allowed(t, 1, map[*Limiter]int{a: 20, b: 20, c: 20}))
		assert.Zero(t, s.redis.CommandCount(), "an address far below its limit needs no answer from Redis")
		assert.Equal(t, 640, allowed(t, 1, map[*Limiter]int{a: 500, b: 500, c: 500}))
		assert.Equal(t, 640, allowed(t, 2, map[*Limiter]int{a: 1000}), "one server alone allows just the limit")
	})
}

func TestWorkThatIsDoneIsOwed(t *testing.T) {
	t.Parallel()
	s := newSite(t, config.TokenBucket)
	a, b := newExact(s.settings), newExact(s.settings)
	a.Spend(t.Context(), address(1), limit)
	assert.True(t, a.Peek(address(1), 0).Allowed, "it has nothing left, and owes nothing")
	a.Spend(t.Context(), address(1), 100*limit)
	assert.False(t, a.Peek(address(1), 0).Allowed)
	assert.Equal(t, time.Minute+time.Second, b.Take(t.Context(), address(1), 1).RetryAfter, "a debt is one limit at most, on every server")
	assert.True(t, a.Peek(address(2), limit).Allowed)
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		// What passes 30, 50, 80 and 200 seconds into the first window, each time taking all there is.
		want := map[config.RateAlgorithm][]int{config.TokenBucket: {60, 20, 30, 60}, config.SlidingWindow: {60, 0, 20, 60}, config.FixedWindow: {60, 0, 60, 60}}
		var got []int
		for _, wait := range []int{30, 20, 30, 120} {
			s.clock.Advance(time.Duration(wait) * time.Second)
			got = append(got, allowed(t, 1, map[*Limiter]int{newExact(s.settings): 100}))
		}
		assert.Equal(t, want[s.settings.Algorithm], got)
	})
}

func TestServersDecideAsOneProcessWould(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		random := rand.New(rand.NewPCG(1, 2))
		servers := []*Limiter{newExact(s.settings), newExact(s.settings)}
		alone := New(newConfig(s.settings.Algorithm, s.clock, nil))
		for step := range 500 {
			s.clock.Advance(time.Duration(random.ExpFloat64()*3000) * time.Millisecond)
			client, cost := address(random.Uint32N(2)), 1+random.IntN(25)
			want := alone.Take(t.Context(), client, cost)
			got := servers[random.IntN(5)/4].Take(t.Context(), client, cost)
			require.Equal(t, want.Allowed, got.Allowed, "step %d", step)
			if want.Allowed {
				require.Equal(t, want, got, "step %d", step)
			} else if step%4 == 0 {
				s.clock.Advance(want.RetryAfter - time.Millisecond)
				require.False(t, alone.Take(t.Context(), client, cost).Allowed, "just before RetryAfter")
				s.clock.Advance(time.Millisecond)
				require.True(t, alone.Take(t.Context(), client, cost).Allowed, "at RetryAfter")
				require.True(t, servers[0].Take(t.Context(), client, cost).Allowed, "at RetryAfter")
			}
		}
	})
}

func TestSlowClockDoesNotReopenAWindow(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		slow := s.settings
		slow.Clock = clockwork.NewFakeClockAt(s.clock.Now().Add(-time.Second))
		assert.Equal(t, 40, allowed(t, 1, map[*Limiter]int{newExact(s.settings): 40}))
		assert.Equal(t, limit-40, allowed(t, 1, map[*Limiter]int{newExact(slow): 100}))
	})
}

func TestRefusalsAreFree(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		l := newExact(s.settings)
		require.True(t, l.Take(t.Context(), address(1), limit-1).Allowed)
		commands := s.redis.CommandCount()
		assert.False(t, l.Take(t.Context(), address(1), 2).Allowed)
		assert.False(t, l.Take(t.Context(), address(2), limit+1).Allowed)
		assert.Equal(t, commands, s.redis.CommandCount())
		assert.True(t, l.Take(t.Context(), address(1), 1).Allowed)
	})
}

func TestOneCallCostsTheSameCommandsForAnyNumberOfClients(t *testing.T) {
	t.Parallel()
	s := newSite(t, config.TokenBucket)
	l := newExact(s.settings)
	l.Take(t.Context(), address(1), 1)
	charges := make([]charge, maxCharges)
	for i := range charges {
		charges[i] = charge{id: clientID{byte(i), byte(i >> 8)}, cost: 1}
	}
	commands := s.redis.CommandCount()
	_, err := l.shared.send(t.Context(), charges)
	require.NoError(t, err)
	assert.Equal(t, 4, s.redis.CommandCount()-commands)
}

func TestRedisFailsAndReturns(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		a, b := newExact(s.settings), newExact(s.settings)
		require.Equal(t, 10, allowed(t, 1, map[*Limiter]int{a: 10}))
		s.redis.SetError("LOADING Redis is loading the dataset in memory")
		assert.Equal(t, limit-10, allowed(t, 1, map[*Limiter]int{a: 100}))
		assert.Equal(t, limit, allowed(t, 1, map[*Limiter]int{b: 100}))

		s.redis.SetError("")
		commands := s.redis.CommandCount()
		a.Take(t.Context(), address(3), 1)
		assert.Equal(t, commands, s.redis.CommandCount(), "Redis is left alone for a moment")
		s.clock.Advance(pause)
		assert.Equal(t, limit, allowed(t, 2, map[*Limiter]int{a: 100, b: 100}))
	})
}

func TestRedisHoldsLittleAndNoAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t, config.SlidingWindow)
	other := s.settings
	other.Secret = []byte("another")
	for range 5 {
		s.clock.Advance(time.Minute)
		newExact(s.settings).Take(t.Context(), address(1), 1)
		newExact(other).Take(t.Context(), address(1), 1)
	}
	require.Len(t, s.redis.Keys(), 2)
	for _, key := range s.redis.Keys() {
		assert.Regexp(t, `^site:\{site:rate\}:`, key)
		fields, err := s.redis.HKeys(key)
		require.NoError(t, err)
		assert.Len(t, fields, 3, "the window, and one address under two secrets")
	}
	s.redis.FastForward(3 * time.Minute)
	assert.Empty(t, s.redis.Keys())
}

func TestClientsBeyondRedisRoomAreLimitedLocally(t *testing.T) {
	t.Parallel()
	s := newSite(t, config.FixedWindow)
	l := newExact(s.settings)
	l.shared.maxClients = 2
	for client := range uint32(4) {
		assert.Equal(t, limit, allowed(t, client, map[*Limiter]int{l: 100}))
	}
	fields, err := s.redis.HKeys(l.shared.keys[0])
	require.NoError(t, err)
	assert.Len(t, fields, 3)
}

func TestLocalMemoryIsBounded(t *testing.T) {
	t.Parallel()
	l := New(newConfig(config.TokenBucket, clockwork.NewFakeClock(), nil))
	for client := range uint32(maxLocalClients + 100) {
		l.Take(t.Context(), address(client), 1)
	}
	assert.Len(t, l.own.current, maxLocalClients)
}

func TestHeaders(t *testing.T) {
	t.Parallel()
	h := http.Header{}
	off := New(Config{}).Take(t.Context(), address(1), 1)
	off.SetHeaders(h)
	assert.True(t, off.Allowed)
	assert.Empty(t, h)

	Decision{Limit: 600, Remaining: 1, Reset: time.Minute, RetryAfter: 1100 * time.Millisecond}.SetHeaders(h)
	for name, want := range map[string]string{"RateLimit-Limit": "600", "RateLimit-Remaining": "1", "RateLimit-Reset": "60", "Retry-After": "2"} {
		assert.Equal(t, want, h.Get(name), name)
	}
}

func TestSettings(t *testing.T) {
	t.Parallel()
	var l config.RateLimit
	require.NoError(t, l.UnmarshalText([]byte("600/1m")))
	assert.Equal(t, config.RateLimit{Count: 600, Window: time.Minute}, l)
	require.NoError(t, l.UnmarshalText([]byte("off")))
	assert.True(t, l.Off())
	for _, text := range []string{"", "600", "0/1m", "-1/1m", "1/0s", "1/25h", "1/m", "999999999999/1h"} {
		require.Error(t, l.UnmarshalText([]byte(text)), text)
	}
	var a config.RateAlgorithm
	require.NoError(t, a.UnmarshalText([]byte("fixed-window")))
	assert.Equal(t, config.FixedWindow, a)
	require.ErrorContains(t, a.UnmarshalText([]byte("leaky")), "token-bucket")
}

func FuzzLimit(f *testing.F) {
	f.Add("600/1m")
	f.Add("off")
	f.Fuzz(func(t *testing.T, text string) {
		var l, again config.RateLimit
		if l.UnmarshalText([]byte(text)) != nil {
			return
		}
		require.NoError(t, again.UnmarshalText([]byte(l.String())))
		require.Equal(t, l, again)
		require.True(t, New(Config{Limit: l, Clock: clockwork.NewRealClock()}).Take(t.Context(), address(1), l.Count).Allowed)
	})
}

func BenchmarkTakeLocally(b *testing.B) {
	l := New(newConfig(config.TokenBucket, clockwork.NewRealClock(), nil))
	for i := uint32(0); b.Loop(); i++ {
		l.Take(b.Context(), address(i%100_000), 1)
	}
}
