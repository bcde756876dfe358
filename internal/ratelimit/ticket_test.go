package ratelimit

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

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
