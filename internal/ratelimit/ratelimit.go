// Package ratelimit limits the operations of each client address.
//
// While Redis answers, every operation that is allowed was charged there, so
// all servers together allow exactly the limit. No server holds a share of it
// in advance, because a share that it did not spend would be missing elsewhere.
// A server refuses by itself only on usage that it has seen, which never falls.
// Without Redis each process keeps the limit alone, from the usage it last saw.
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
	Prefix    string
	Secret    []byte // keys the hash of an address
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

// A client that has used no more than one in slightUse of its limit is left to
// Redis alone. That is nearly every client, and it is far from being refused.
const slightUse = 32

// clientID is half of an encrypted address: a keyed hash that costs one AES block.
type clientID [8]byte

// New returns a Limiter.
func New(config Config) *Limiter {
	r := rule{config.Algorithm, int64(config.Limit.Count), config.Limit.Window.Milliseconds()}
	key := sha256.Sum256(append([]byte("rate limit:"), config.Secret...))
	hash, _ := aes.NewCipher(key[:]) // fails only on a key of another length
	l := &Limiter{rule: r, clock: config.Clock, hash: hash, local: local{rule: r, current: map[clientID]usage{}}}
	if config.Redis != nil {
		l.shared = newShared(config, r)
	}
	return l
}

// Take charges cost operations, at least one, to a client's network: all of them or none.
func (l *Limiter) Take(ctx context.Context, client netip.Addr, cost int) Decision {
	if l.rule.count == 0 {
		return Decision{Allowed: true}
	}
	block := client.As16()
	l.hash.Encrypt(block[:], block[:])
	c := charge{clientID(block[:]), int64(max(cost, 1))}

	if l.shared != nil {
		if d := l.local.peek(c.id, l.now(), c.cost); !d.Allowed {
			return d
		}
		if before, at, ok := l.shared.take(ctx, c); ok {
			after, d := l.rule.take(before, at.elapsed, c.cost)
			if d.Limit-d.Remaining > d.Limit/slightUse {
				l.local.learn(c.id, at.window, after)
			}
			return d
		}
		if ctx.Err() != nil {
			return Decision{Limit: int(l.rule.count)} // Redis may yet refuse it, and nobody is waiting
		}
	}
	return l.local.take(c.id, l.now(), c.cost)
}

func (l *Limiter) now() moment { return l.rule.at(l.clock.Now()) }
