package ratelimit

import (
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/batch"
)

const (
	maxCharges       = 500     // in one call: Lua's unpack fails at a few thousand values
	maxSharedClients = 500_000 // in one window
	// pause is how long Redis is left alone after a failure, so that queued calls do not each wait out a deadline.
	pause = time.Second
)

//go:embed take.lua
var takeSource string

var (
	takeScript = redis.NewScript(takeSource)
	errPaused  = errors.New("redis failed a moment ago")
)

// shared keeps usage in Redis, for all servers.
type shared struct {
	redis       redis.UniversalClient
	keys        []string
	rule        rule
	maxClients  int
	clock       clockwork.Clock
	log         *slog.Logger
	calls       *batch.Group[charge, answer]
	pausedUntil atomic.Int64 // Unix milliseconds; zero while Redis works
}

type charge struct {
	id   clientID
	cost int64
}

// answer holds two numbers for each charge of a call: the usage that it met.
type answer struct {
	at     moment
	usages []int64
}

func newShared(config Config, r rule) *shared {
	s := &shared{
		redis: config.Redis, rule: r, maxClients: maxSharedClients, clock: config.Clock, log: config.Log,
		keys: []string{usageKey(config.Prefix, r, "current"), usageKey(config.Prefix, r, "previous")},
	}
	s.calls = batch.New(maxCharges, s.run)
	return s
}

// take charges in Redis, and returns the usage that the charge met and when. ok is false if Redis did not judge it.
func (s *shared) take(ctx context.Context, c charge) (before usage, at moment, ok bool) {
	a, i, err := s.calls.Do(ctx, c)
	if err != nil || a.usages[2*i] < 0 {
		return usage{}, moment{}, false
	}
	return usage{a.usages[2*i], a.usages[2*i+1]}, a.at, true
}

func (s *shared) run(ctx context.Context, charges []charge) (answer, error) {
	now := s.clock.Now()
	if now.UnixMilli() < s.pausedUntil.Load() {
		return answer{}, errPaused
	}
	at := s.rule.at(now)
	args := make([]any, 0, 6+2*len(charges))
	args = append(args, s.rule.algorithm.String(), s.rule.count, s.rule.span, at.window, at.elapsed, s.maxClients)
	for i := range charges {
		args = append(args, charges[i].id[:])
	}
	for _, c := range charges {
		args = append(args, c.cost)
	}
	reply, err := takeScript.Run(ctx, s.redis, s.keys, args...).Int64Slice()
	if err != nil {
		if s.pausedUntil.Swap(s.clock.Now().Add(pause).UnixMilli()) == 0 {
			s.log.WarnContext(ctx, "rate limits are per server until Redis is back", "error", err)
		}
		return answer{}, err
	}
	if s.pausedUntil.Swap(0) != 0 {
		s.log.InfoContext(ctx, "rate limits are shared again")
	}
	return answer{at.notBefore(reply[len(reply)-1]), reply}, nil
}
