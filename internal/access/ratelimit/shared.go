package ratelimit

import (
	"context"
	_ "embed"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/scheduler/batch"
)

const (
	maxCharges       = 512     // in one call: Lua's unpack fails at a few thousand values
	maxSharedClients = 500_000 // in one window
	// pause is how long Redis is left alone after a failure.
	pause = time.Second
)

//go:embed take.lua
var takeSource string

var takeScript = redis.NewScript(takeSource)

// shared keeps usage in Redis, for all servers. Concurrent charges share one call.
type shared struct {
	redis       redis.UniversalClient
	patience    time.Duration
	keys        []string
	rule        rule
	maxClients  int
	clock       clockwork.Clock
	log         *slog.Logger
	calls       *batch.Group[charge, verdicts]
	pausedUntil atomic.Int64 // Unix milliseconds; zero while Redis works
}

// verdicts is what Redis said of the charges of one call.
type verdicts struct {
	at     moment
	usages []usage // that each charge met
}

func newShared(config Config, r rule) *shared {
	s := &shared{
		redis: config.Redis, patience: config.Patience, rule: r, maxClients: maxSharedClients, clock: config.Clock, log: config.Log,
		keys: []string{usageKey(config.Prefix, r, "current"), usageKey(config.Prefix, r, "other")},
	}
	s.calls = batch.New(maxCharges, s.send)
	return s
}

// take returns the usage that a charge met. judged is false if Redis failed, was slow or had no room for the client.
func (s *shared) take(ctx context.Context, c charge) (before usage, at moment, judged bool) {
	if s.clock.Now().UnixMilli() < s.pausedUntil.Load() {
		return before, at, false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.patience)
	defer cancel()
	said, i, err := s.calls.Do(ctx, c)
	if err != nil {
		return before, at, false
	}
	return said.usages[i], said.at, said.usages[i].current >= 0
}

func (s *shared) send(ctx context.Context, charges []charge) (verdicts, error) {
	now := s.rule.at(s.clock.Now())
	args := append(make([]any, 0, 6+2*len(charges)), s.rule.algorithm.String(), s.rule.count, s.rule.span, now.window, now.elapsed, s.maxClients)
	for i := range charges {
		args = append(args, charges[i].id[:])
	}
	for _, c := range charges {
		if c.spent {
			c.cost = -c.cost
		}
		args = append(args, c.cost)
	}
	reply, err := takeScript.Run(ctx, s.redis, s.keys, args...).Int64Slice()
	if s.note(ctx, err); err != nil {
		return verdicts{}, err
	}
	said := verdicts{now.notBefore(reply[0]), make([]usage, len(charges))}
	for loaded := range slices.Chunk(reply[1:], 3) {
		said.usages[loaded[0]] = usage{loaded[1], loaded[2]}
	}
	return said, nil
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
