// Package ratelimit limits the operations of each client address.
//
// While Redis answers, every operation that is allowed was charged there, so
// all servers together allow exactly the limit. No server holds a share of it
// in advance, because a share that it did not spend would be missing elsewhere.
// A server refuses by itself only on usage that it has seen, which never falls.
// Without Redis each process keeps the limit alone, from the usage it last saw.
//
// A request may run while it is charged, but is neither answered nor counted
// until it is allowed; see [Limiter.During].
//
// A refusal is not charged. Clients are kept as keyed hashes, in bounded
// numbers, for at most three windows in Redis.
package ratelimit

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"log/slog"
	"net/netip"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
)

// Config describes a Limiter. Servers share a limit if they agree on all but Clock and Log.
type Config struct {
	Limit     Limit
	Algorithm Algorithm
	Redis     redis.UniversalClient // nil limits per process; it must bound its own calls and never retry
	Prefix    string                // starts each key; it holds the hash tag of the scripts that charges go with
	Secret    []byte                // keys the hash of an address
	Clock     clockwork.Clock
	Log       *slog.Logger
}

// Limiter is safe for concurrent use, and has no background work.
type Limiter struct {
	rule   rule
	clock  clockwork.Clock
	hash   cipher.Block
	local  local
	shared *shared // nil without Redis
}

// clientID is half of an encrypted address: a keyed hash that costs one AES block.
type clientID [8]byte

// New returns a Limiter.
func New(config Config) *Limiter {
	r := rule{config.Algorithm, int64(config.Limit.Count), config.Limit.Window.Milliseconds()}
	key := sha256.Sum256(append([]byte("rate limit:"), config.Secret...))
	hash, _ := aes.NewCipher(key[:]) // fails only on a key of another length
	l := &Limiter{rule: r, clock: config.Clock, hash: hash, local: local{rule: r, current: map[clientID]usage{}, ahead: map[clientID]struct{}{}}}
	if config.Redis != nil && !config.Limit.Off() {
		l.shared = newShared(config, r)
	}
	return l
}

// Take charges cost operations, at least one, to a client's network: all of them or none.
func (l *Limiter) Take(ctx context.Context, client netip.Addr, cost int) Decision {
	if l.rule.count == 0 {
		return Decision{Allowed: true}
	}
	c := charge{l.identify(client), int64(max(cost, 1))}
	if l.shared == nil {
		return l.local.take(c.id, l.now(), c.cost)
	}
	now := l.clock.Now()
	if d := l.local.peek(c.id, l.rule.at(now), c.cost); !d.Allowed {
		return d
	}
	t := Ticket{limiter: l, charge: c, began: now}
	t.Decide(ctx)
	return t.decision
}

// During charges one operation, and calls work unless that is refused first. Where Redis
// is to judge the charge, work gets its Ticket, and must change nothing unless that is allowed.
//
// Only one request of a client runs ahead of its charge, and only while this server knows
// of little use by it. So a client that is past its limit causes next to no work.
func (l *Limiter) During(ctx context.Context, client netip.Addr, work func(*Ticket)) Decision {
	if l.shared != nil {
		if id, now := l.identify(client), l.clock.Now(); !l.shared.paused(now) && l.local.goAhead(id, l.rule.at(now)) {
			defer l.local.caughtUp(id)
			t := &Ticket{limiter: l, charge: charge{id, 1}, began: now}
			work(t)
			t.Decide(ctx)
			return t.decision
		}
	}
	d := l.Take(ctx, client, 1)
	if d.Allowed {
		work(nil)
	}
	return d
}

func (l *Limiter) identify(client netip.Addr) clientID {
	block := client.As16()
	l.hash.Encrypt(block[:], block[:])
	return clientID(block[:])
}

func (l *Limiter) now() moment { return l.rule.at(l.clock.Now()) }
