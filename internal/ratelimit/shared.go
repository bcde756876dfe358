package ratelimit

import (
	"context"
	_ "embed"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/batch"
	"github.com/viewrank/viewrank/internal/redisconn"
)

const (
	maxCharges       = 512     // in one call: Lua's unpack fails at a few thousand values
	maxSharedClients = 500_000 // in one window
	// pause is how long Redis is left alone after a failure, so that queued calls do not each wait out a deadline.
	pause = time.Second
	// late is what a request's 500 ms on Redis leave beside one call that times out.
	late = 100 * time.Millisecond
)

//go:embed take.lua
var takeSource string

var takeScript = redis.NewScript(takeSource)

// shared keeps usage in Redis, for all servers.
type shared struct {
	redis       redis.UniversalClient
	keys        []string
	rule        rule
	maxClients  int
	clock       clockwork.Clock
	log         *slog.Logger
	pausedUntil atomic.Int64 // Unix milliseconds; zero while Redis works

	mu      sync.Mutex
	open    *round                         // takes new charges; may be nil
	sending *batch.Group[*round, struct{}] // sends the rounds that no script has taken along, one call at a time
}

type charge struct {
	id   clientID
	cost int64
}

// round is the charges of one call to Redis.
type round struct {
	charges []charge
	pass    string // names it in Redis
	claimed bool   // it is being sent; guarded by shared.mu

	done   chan struct{}
	at     moment
	usages []usage // that each charge met; nil if Redis did not judge them
}

func newRound() *round {
	return &round{pass: strconv.FormatUint(rand.Uint64(), 36), done: make(chan struct{})} //nolint:gosec // Unique, not secret.
}

func (r *round) finished() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func newShared(config Config, r rule) *shared {
	s := &shared{
		redis: config.Redis, rule: r, maxClients: maxSharedClients, clock: config.Clock, log: config.Log,
		keys: []string{usageKey(config.Prefix, r, "current"), usageKey(config.Prefix, r, "other")},
	}
	s.sending = batch.New(maxCharges, func(ctx context.Context, rounds []*round) (struct{}, error) {
		for _, r := range rounds {
			if s.claim(r) != nil {
				s.send(ctx, r, nil)
			}
		}
		return struct{}{}, nil
	})
	return s
}

// join adds a charge to the open round, and returns its place.
func (s *shared) join(c charge) (r *round, at int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil || len(s.open.charges) == maxCharges {
		s.open = newRound()
	}
	s.open.charges = append(s.open.charges, c)
	return s.open, len(s.open.charges) - 1
}

// claim returns r, or the open round for a nil r, if the caller is the one to send it.
func (s *shared) claim(r *round) *round {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r == nil || r == s.open {
		r, s.open = s.open, nil
	}
	if r == nil || r.claimed {
		return nil
	}
	r.claimed = true
	return r
}

// await returns what each charge of r met, sending r if nobody else has, or nil if Redis does not say.
// began is when the caller's request did.
func (s *shared) await(ctx context.Context, r *round, began time.Time) []usage {
	if r.finished() {
		return r.usages
	}
	ctx = context.WithoutCancel(ctx)
	// A late caller may have spent its time on a Redis that hangs. The client then refuses at
	// once, where a call that began a moment before the first timeout would hold it up again.
	if s.clock.Since(began) > late && !s.paused(s.clock.Now()) {
		if err := s.redis.Exists(ctx, s.keys[0]).Err(); err != nil {
			s.note(ctx, err)
		}
	}
	s.mu.Lock()
	claimed := r.claimed
	s.mu.Unlock()
	switch {
	case claimed:
	case !s.paused(s.clock.Now()):
		_, _, _ = s.sending.Do(ctx, r) // Nothing in it fails.
	case s.claim(r) != nil:
		close(r.done)
	}
	if !r.finished() && s.paused(s.clock.Now()) {
		return nil
	}
	<-r.done
	return r.usages
}

func (s *shared) paused(now time.Time) bool { return now.UnixMilli() < s.pausedUntil.Load() }

// send has Redis judge a claimed round, and run next, if there is one, in the same round trip.
func (s *shared) send(ctx context.Context, r *round, next *redisconn.Invocation) (result *redis.Cmd) {
	defer close(r.done)
	ctx, now := context.WithoutCancel(ctx), s.clock.Now()
	r.at = s.rule.at(now)
	switch {
	case s.paused(now) && next != nil:
		return next.Run(ctx, s.redis)
	case s.paused(now):
	case next != nil:
		var taken *redis.Cmd
		taken, result = redisconn.Together(ctx, s.redis, s.take(r), *next)
		s.read(ctx, r, taken)
	default:
		s.read(ctx, r, s.take(r).Run(ctx, s.redis))
	}
	return result
}

func (s *shared) take(r *round) redisconn.Invocation {
	args := make([]any, 0, 8+len(r.charges))
	args = append(args, s.rule.algorithm.String(), s.rule.count, s.rule.span, r.at.window, r.at.elapsed, s.maxClients, r.pass, len(r.charges))
	for i := range r.charges {
		args = append(args, r.charges[i].id[:])
	}
	if slices.ContainsFunc(r.charges, func(c charge) bool { return c.cost != 1 }) {
		for _, c := range r.charges {
			args = append(args, c.cost)
		}
	}
	return redisconn.Invocation{Script: takeScript, Keys: s.keys, Args: args}
}

func (s *shared) read(ctx context.Context, r *round, taken *redis.Cmd) {
	reply, err := taken.Int64Slice()
	if s.note(ctx, err); err != nil {
		return
	}
	r.at, r.usages = r.at.notBefore(reply[0]), make([]usage, len(r.charges))
	for loaded := range slices.Chunk(reply[1:], 3) {
		r.usages[loaded[0]] = usage{loaded[1], loaded[2]}
	}
}

// note pauses the use of Redis after a failure.
func (s *shared) note(ctx context.Context, err error) {
	if err != nil {
		if s.pausedUntil.Swap(s.clock.Now().Add(pause).UnixMilli()) == 0 {
			s.log.WarnContext(ctx, "rate limits are per server until Redis is back", "error", err)
		}
	} else if s.pausedUntil.Swap(0) != 0 {
		s.log.InfoContext(ctx, "rate limits are shared again")
	}
}
