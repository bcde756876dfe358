package ratelimit

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/redisconn"
)

var echo = redisconn.Invocation{Script: redis.NewScript("return ARGV[1]"), Args: []any{"read"}}

// roundTrips is a hook that counts them.
type roundTrips struct{ atomic.Int32 }

func (*roundTrips) DialHook(next redis.DialHook) redis.DialHook { return next }

func (n *roundTrips) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		n.Add(1)
		return next(ctx, cmd)
	}
}

func (n *roundTrips) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		n.Add(1)
		return next(ctx, cmds)
	}
}

// read is a request that runs a script, and returns whether it ran.
func (s site) read(t *testing.T, l *Limiter, client uint32) (d Decision, ran bool) {
	t.Helper()
	d = l.During(t.Context(), address(client), func(ticket *Ticket) {
		ticket.Queue()
		ran = assert.Equal(t, "read", l.Run(t.Context(), s.config.Redis, echo).Val())
	})
	return d, ran
}

func TestAChargeSharesItsRequestsRoundTrip(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		l, trips := New(s.config), &roundTrips{}
		first, _ := s.read(t, l, 1)
		assert.Equal(t, limit-1, first.Remaining, "though Redis knew neither script")

		s.config.Redis.AddHook(trips)
		second, _ := s.read(t, l, 1)
		assert.Equal(t, limit-2, second.Remaining)
		assert.EqualValues(t, 1, trips.Load())

		assert.Equal(t, limit-1, l.During(t.Context(), address(2), func(*Ticket) {}).Remaining, "with no script to go with")
	})
}

func TestRequestsThatRunAheadGetExactlyTheLimit(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		var (
			wg           sync.WaitGroup
			allowed, ran atomic.Int32
		)
		for _, l := range []*Limiter{New(s.config), New(s.config)} {
			for range 3 * limit {
				wg.Go(func() {
					d, worked := s.read(t, l, 1)
					if d.Allowed {
						allowed.Add(1)
					}
					if worked {
						ran.Add(1)
					}
				})
			}
		}
		wg.Wait()
		assert.EqualValues(t, limit, allowed.Load())
		assert.LessOrEqual(t, ran.Load(), int32(limit+2))
	})
}

func TestAClientPastItsLimitRunsAheadOnce(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, s site) {
		require.True(t, New(s.config).Take(t.Context(), address(1), limit).Allowed)
		l, runs := New(s.config), 0
		assert.False(t, l.During(t.Context(), address(1), func(*Ticket) {
			runs++
			assert.False(t, l.During(t.Context(), address(1), func(*Ticket) { runs++ }).Allowed)
		}).Allowed)
		assert.False(t, l.During(t.Context(), address(1), func(*Ticket) { runs++ }).Allowed)
		assert.Equal(t, 1, runs)
		assert.Empty(t, l.local.ahead)
	})
}

func TestAFailedChargeLeavesTheReadItsAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t, TokenBucket)
	l := New(s.config)
	require.NoError(t, s.redis.Set(l.shared.keys[0], "not a hash"))
	for left := limit - 1; left > limit-3; left-- {
		d, ran := s.read(t, l, 1)
		assert.True(t, ran)
		assert.Equal(t, left, d.Remaining)
	}
}

// hang is a hook that holds each script until it is released, and meanwhile refuses all else, as an open breaker does.
type hang struct{ held, released chan struct{} }

func (hang) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h hang) ProcessHook(redis.ProcessHook) redis.ProcessHook {
	return func(_ context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" {
			h.held <- struct{}{}
			<-h.released
		}
		return context.DeadlineExceeded
	}
}

func (h hang) ProcessPipelineHook(redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		cmds[0].SetErr(h.ProcessHook(nil)(ctx, cmds[0]))
		return cmds[0].Err()
	}
}

func TestARequestWaitsForAHungRedisOnce(t *testing.T) {
	t.Parallel()
	for name, other := range map[string]func(site, *Limiter){
		"its charge left with another's read": func(s site, l *Limiter) { l.Run(t.Context(), s.config.Redis, echo) },
		"its charge is behind another's":      func(_ site, l *Limiter) { l.Take(t.Context(), address(2), 1) },
	} {
		s, h := newSite(t, TokenBucket), hang{make(chan struct{}, 2), make(chan struct{})}
		s.config.Redis.AddHook(h)
		l := New(s.config)
		var others sync.WaitGroup
		release := time.AfterFunc(10*time.Second, func() { close(h.released) })
		d := l.During(t.Context(), address(1), func(ticket *Ticket) {
			if strings.Contains(name, "read") {
				ticket.Queue()
			}
			others.Go(func() { other(s, l) })
			<-h.held
			s.clock.Advance(400 * time.Millisecond)
		})
		require.True(t, release.Stop(), "it waited, when %s", name)
		assert.Equal(t, limit-1, d.Remaining, name)
		close(h.released)
		others.Wait()
	}
}

func TestARequestThatRanOutOfTimeIsStillJudged(t *testing.T) {
	t.Parallel()
	s := newSite(t, FixedWindow)
	a, b := New(s.config), New(s.config)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for i := range 20 {
		d := []*Limiter{a, b}[i%2].During(ctx, address(uint32(i/2)), func(*Ticket) { s.clock.Advance(time.Second) })
		require.Equal(t, limit-1-i%2, d.Remaining)
	}
}
