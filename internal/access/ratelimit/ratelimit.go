// Package ratelimit limits the operations of each client address.
//
// Each server keeps the limit by itself. With Redis it also allows a client a
// 32nd of the limit, its spare part, without asking anyone, and has Redis judge
// the rest. So all servers together allow the limit and at most a 32nd more for
// each server, and a client far below its limit never waits for Redis.
//
// A refusal is not charged. Work whose price is known only afterwards is charged
// with [Limiter.Spend], which may leave a client in debt by up to one more limit.
// Clients are kept as keyed hashes, in bounded numbers, for at most three windows.
package ratelimit

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"log/slog"
	"net/netip"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/server/config"
)

// spareDivisor sets the part of the limit that one server allows without asking Redis.
const spareDivisor = 32

// Config describes a Limiter. Servers share a limit if they agree on Limit, Algorithm, Prefix and Secret.
type Config struct {
	Limit     config.RateLimit
	Algorithm config.RateAlgorithm
	Redis     redis.UniversalClient // nil limits per process; it must bound its own calls and never retry
	Patience  time.Duration         // how long a request waits for Redis before this server decides alone
	Prefix    string                // starts each key
	Secret    []byte                // keys the hash of an address
	Clock     clockwork.Clock
	Log       *slog.Logger
}

// Limiter is safe for concurrent use, and has no background work.
type Limiter struct {
	rule  rule
	clock clockwork.Clock
	hash  cipher.Block

	own    *local  // all that this server has allowed
	spare  *local  // the part of that of which Redis was not told
	seen   *local  // what Redis last said, of the clients for which it was asked
	shared *shared // nil without Redis
}

// clientID is half of an encrypted address: a keyed hash that costs one AES block.
type clientID [8]byte

// New returns a Limiter.
func New(config Config) *Limiter {
	r := rule{config.Algorithm, int64(config.Limit.Count), config.Limit.Window.Milliseconds()}
	key := sha256.Sum256(append([]byte("rate limit:"), config.Secret...))
	hash, _ := aes.NewCipher(key[:]) // fails only on a key of another length
	l := &Limiter{
		rule: r, clock: config.Clock, hash: hash,
		own: newLocal(r), seen: newLocal(r), spare: newLocal(rule{r.algorithm, r.count / spareDivisor, r.span}),
	}
	if config.Redis != nil && !config.Limit.Off() {
		l.shared = newShared(config, r)
	}
	return l
}

// Take charges cost operations, at least one, to a client's network: all of them or none.
func (l *Limiter) Take(ctx context.Context, client netip.Addr, cost int) Decision {
	return l.charge(ctx, client, charge{cost: int64(max(cost, 1))})
}

// Spend charges for work that is already done, whether or not the client can afford it.
func (l *Limiter) Spend(ctx context.Context, client netip.Addr, cost int) {
	l.charge(ctx, client, charge{cost: int64(cost), spent: true})
}

// Peek tells whether Take would allow cost, as far as this server knows, and charges nothing.
// For a cost of 0 it refuses only a client in debt.
func (l *Limiter) Peek(client netip.Addr, cost int) Decision {
	if l.rule.count == 0 {
		return Decision{Allowed: true}
	}
	c, now := charge{id: l.identify(client), cost: int64(cost)}, l.now()
	return stricter(l.own.peek(c, now), l.seen.peek(c, now))
}

func (l *Limiter) charge(ctx context.Context, client netip.Addr, c charge) Decision {
	if l.rule.count == 0 {
		return Decision{Allowed: true}
	}
	c.id = l.identify(client)
	now := l.now()
	if l.shared == nil {
		return l.own.take(c, now)
	}
	everywhere := l.seen.peek(c, now)
	if everywhere.Allowed && !l.spare.take(charge{id: c.id, cost: c.cost}, now).Allowed {
		if everywhere = l.own.peek(c, now); everywhere.Allowed {
			everywhere = l.ask(ctx, c)
		}
	}
	if !everywhere.Allowed {
		return stricter(l.own.peek(c, now), everywhere)
	}
	return stricter(l.own.take(c, now), everywhere)
}

// ask has Redis judge a charge. If it does not, this server goes on from what it last saw there.
func (l *Limiter) ask(ctx context.Context, c charge) Decision {
	before, at, judged := l.shared.take(ctx, c)
	if !judged {
		return l.seen.take(c, l.now())
	}
	after, d := l.rule.take(before, at.elapsed, c)
	l.seen.learn(c.id, at.window, after)
	return d
}

func (l *Limiter) identify(client netip.Addr) clientID {
	block := client.As16()
	l.hash.Encrypt(block[:], block[:])
	return clientID(block[:])
}

func (l *Limiter) now() moment { return l.rule.at(l.clock.Now()) }
