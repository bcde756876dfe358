// Package cache is a load-through cache: in process, then Redis, then a loader.
//
// Nothing is ever invalidated. Callers put a version in the key (a post's id
// and revision), so a slow read can only store its old value under a key that
// nobody asks for any more. Deleting on write would let that read put the old value
// back, and a delayed second delete fails when the reader is slower than the delay.
//
// A value's age counts from the start of its load and travels with it through
// Redis, so the tiers never add up. It is fresh for at most TTL. For Stale
// after that it is served while it is refreshed in the background. Past both
// it is served only while loads fail.
//
// A process loads a key once however many callers want it, and a lock in Redis lets one
// server load while the others wait up to 0.4 s. Each value's time is cut by up to a fifth at
// random, so that keys do not expire together. A failure of Redis only skips that tier.
// Keys that do not exist never get here: the catalog of posts answers for them.
package cache

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/memo"
	"github.com/viewrank/viewrank/internal/storage/lock"
)

// Env is what the caches of one server share. Clock and Log are required.
type Env struct {
	Redis   redis.UniversalClient // nil: in process only
	Prefix  string
	Locker  *lock.Locker // nil: servers do not wait for each other's loads
	Clock   clockwork.Clock
	Metrics prometheus.Registerer // nil: none are exported
	Log     *slog.Logger
}

// Config describes one cache.
type Config[K comparable, V any] struct {
	// Name labels its metrics and Redis keys, and is unique within an Env.
	Name string
	// TTL is the longest a value is fresh. Each gets up to a fifth less.
	TTL time.Duration
	// Stale is how long past its TTL a value is served while it is refreshed.
	Stale time.Duration
	// MaxBytes bounds the memory of the process's tier.
	MaxBytes int
	// Size returns the bytes that a key and its value point to. For an absence
	// it is given the zero V.
	Size func(K, V) int
	// Key names a key in Redis, where V is stored as JSON. Nil skips that tier.
	Key func(K) string
	// Load reads distinct keys from the source. One left out is cached as the zero V.
	Load func(ctx context.Context, keys []K) (map[K]V, error)
	// Costly gives each caller a Load of its own, which waits for a turn from
	// package fair. Otherwise callers share Loads, which run one at a time.
	Costly bool
}

// Cache is safe for concurrent use. Its values are shared: do not change them.
type Cache[K comparable, V any] struct {
	env    Env
	cfg    Config[K, V]
	origin time.Time // entries keep time as an offset from it, which is cheap to read
	memory *memo.Map[K, *entry[V]]

	fromMemory, fromRedis, fromLoad prometheus.Counter

	outageUntil atomic.Int64  // expired values are served until this offset
	redisFaults atomic.Uint64 // failed calls so far

	mu         sync.Mutex
	flights    map[K]*flight[K, V] // by key, queued or running
	queue      []*flight[K, V]
	working    bool           // on the queue
	staleKeys  map[K]struct{} // wait for the next round of refreshes
	refreshing bool
	closed     bool
	closing    chan struct{}
	goroutines sync.WaitGroup
}

type entry[V any] struct {
	value       V
	freshUntil  time.Duration
	nextRefresh atomic.Int64 // no caller asks for a refresh before this offset
}

// New returns an empty cache. It panics unless TTL and MaxBytes are positive.
func New[K comparable, V any](env Env, cfg Config[K, V]) *Cache[K, V] {
	if cfg.TTL <= 0 || cfg.MaxBytes <= 0 {
		panic("cache " + cfg.Name + ": TTL and MaxBytes must be positive")
	}
	requests := func(result string) prometheus.Counter {
		return promauto.With(env.Metrics).NewCounter(prometheus.CounterOpts{
			Name:        "viewrank_cache_requests_total",
			Help:        "Keys read from a cache, by the tier that answered.",
			ConstLabels: prometheus.Labels{"cache": cfg.Name, "result": result},
		})
	}
	return &Cache[K, V]{
		env:    env,
		cfg:    cfg,
		origin: env.Clock.Now(),
		// Entries leave by size alone: an expired one is still of use in an outage.
		memory:     memo.New[K, *entry[V]](cfg.MaxBytes),
		fromMemory: requests("memory"),
		fromRedis:  requests("redis"),
		fromLoad:   requests("loaded"),
		flights:    map[K]*flight[K, V]{},
		staleKeys:  map[K]struct{}{},
		closing:    make(chan struct{}),
	}
}

// Get returns the value of key, or the zero V if the source has none.
func (c *Cache[K, V]) Get(ctx context.Context, key K) (V, error) {
	var value [1]V
	err := c.read(ctx, []K{key}, value[:])
	return value[0], err
}

// GetMany is Get for each key, in order.
func (c *Cache[K, V]) GetMany(ctx context.Context, keys []K) ([]V, error) {
	values := make([]V, len(keys))
	if err := c.read(ctx, keys, values); err != nil {
		return nil, err
	}
	return values, nil
}

// Close waits for loads and refreshes. Misses fail from then on.
func (c *Cache[K, V]) Close() {
	c.mu.Lock()
	if !c.closed {
		c.closed = true
		close(c.closing)
	}
	c.mu.Unlock()
	c.goroutines.Wait()
}

func (c *Cache[K, V]) read(ctx context.Context, keys []K, values []V) error {
	var misses []miss[K, V]
	var stale []K
	now := c.now()
	for i, key := range keys {
		e, ok := c.memory.Get(key)
		if !ok || (!c.usable(e, now) && int64(now) >= c.outageUntil.Load()) {
			misses = append(misses, miss[K, V]{key: key, at: i, old: e})
			continue
		}
		values[i] = e.value
		if e.claimRefresh(now) {
			stale = append(stale, key)
		}
	}
	c.fromMemory.Add(float64(len(keys) - len(misses)))
	c.refresh(ctx, stale)
	if len(misses) == 0 {
		return nil
	}
	return c.await(ctx, misses, values)
}

func (c *Cache[K, V]) now() time.Duration { return c.env.Clock.Since(c.origin) }

func (c *Cache[K, V]) usable(e *entry[V], now time.Duration) bool {
	return now < e.freshUntil+c.cfg.Stale
}
