package cache

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"time"
	"unsafe"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	maxBatch = 500
	// loadTimeout includes time in the queue, so a hung source builds no backlog.
	loadTimeout = 10 * time.Second
	// outageMemory outlasts the next attempt, even if that one hangs.
	outageMemory = loadTimeout + 5*time.Second
)

var errClosed = errors.New("the cache is closed")

// A flight fetches a batch of keys for everyone who waits on them.
type flight[K comparable, V any] struct {
	keys        []K
	deadline    time.Time
	redisFaults uint64 // the cache's count when the flight was queued

	done    chan struct{}
	answers map[K]answer[V]
	err     error // why a key has no answer
}

type answer[V any] struct {
	*entry[V]
	tier prometheus.Counter
}

type miss[K comparable, V any] struct {
	key    K
	at     int       // its place in the caller's keys
	old    *entry[V] // expired, or nil
	flight *flight[K, V]
}

// await fills in the values that memory could not answer.
func (c *Cache[K, V]) await(ctx context.Context, misses []miss[K, V], values []V) error {
	c.mu.Lock()
	if c.closed {
		c.mu.Unlock()
		return errClosed
	}
	var own *flight[K, V]
	for i := range misses {
		misses[i].flight = c.join(misses[i].key, &own)
	}
	c.mu.Unlock()

	var stale []K
	for _, m := range misses {
		select {
		case <-m.flight.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		a, ok := m.flight.answers[m.key]
		if !ok {
			if m.old == nil {
				return m.flight.err
			}
			a = answer[V]{m.old, c.fromMemory}
		}
		values[m.at] = a.value
		a.tier.Inc()
		if a.tier == c.fromRedis && a.claimRefresh(c.now()) {
			stale = append(stale, m.key)
		}
	}
	c.refresh(stale)
	return nil
}

// join returns the flight that fetches key, queueing it if there is none. own
// is the flight that this caller last added to. The caller holds c.mu.
func (c *Cache[K, V]) join(key K, own **flight[K, V]) *flight[K, V] {
	if f, ok := c.flights[key]; ok {
		return f
	}
	f := *own
	if c.cfg.Parallel == 1 && len(c.queue) > 0 {
		f = c.queue[len(c.queue)-1]
	}
	if f == nil || len(f.keys) == maxBatch {
		f = &flight[K, V]{
			deadline:    time.Now().Add(loadTimeout),
			redisFaults: c.redisFaults.Load(),
			done:        make(chan struct{}),
		}
		c.queue = append(c.queue, f)
		if c.workers < c.cfg.Parallel {
			c.workers++
			c.goroutines.Go(c.work)
		}
	}
	f.keys = append(f.keys, key)
	c.flights[key], *own = f, f
	return f
}

// work runs flights until none is queued.
func (c *Cache[K, V]) work() {
	for {
		runtime.Gosched() // lets callers that are ready to run join the flight
		c.mu.Lock()
		if len(c.queue) == 0 {
			c.workers--
			c.mu.Unlock()
			return
		}
		f := c.queue[0]
		c.queue[0], c.queue = nil, c.queue[1:]
		c.mu.Unlock()
		c.run(f)
	}
}

func (c *Cache[K, V]) run(f *flight[K, V]) {
	ctx, cancel := context.WithDeadline(context.Background(), f.deadline)
	defer cancel()
	f.answers = make(map[K]answer[V], len(f.keys))

	// Another flight may have landed between a caller's miss and its joining.
	var missing []K
	now := c.now()
	for _, key := range f.keys {
		if e, ok := c.memory.Get(key); ok && now < e.freshUntil {
			f.answers[key] = answer[V]{e, c.fromMemory}
		} else {
			missing = append(missing, key)
		}
	}
	// A flight that queued behind a failing call to Redis has waited on it enough.
	if c.env.Redis != nil && c.cfg.Key != nil && f.redisFaults == c.redisFaults.Load() {
		c.fetchShared(ctx, f, missing)
	} else {
		c.finish(ctx, f, missing)
	}
}

// finish loads the keys that f still lacks and releases its callers.
func (c *Cache[K, V]) finish(ctx context.Context, f *flight[K, V], missing []K) {
	if len(missing) > 0 {
		if err := c.load(ctx, f, missing); err != nil {
			f.err = fmt.Errorf("load %s: %w", c.cfg.Name, err)
			now := c.now()
			if int64(now) >= c.outageUntil.Swap(int64(now+outageMemory)) {
				c.env.Log.Warn("cache cannot load; serving old values", "cache", c.cfg.Name, "error", err)
			}
		} else {
			c.outageUntil.Store(0)
		}
	}
	c.mu.Lock()
	for _, key := range f.keys {
		delete(c.flights, key)
	}
	c.mu.Unlock()
	close(f.done)
}

func (c *Cache[K, V]) load(ctx context.Context, f *flight[K, V], keys []K) (err error) {
	// No request's recovery covers this goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	started := c.now()
	values, err := c.cfg.Load(ctx, keys)
	if err != nil {
		return err
	}
	for _, key := range keys {
		ttl := c.cfg.TTL - rand.N(c.cfg.TTL/5+1) //nolint:gosec // Jitter is no secret.
		c.keep(f, key, &entry[V]{value: values[key], freshUntil: started + ttl}, c.fromLoad)
	}
	return nil
}

func (c *Cache[K, V]) keep(f *flight[K, V], key K, e *entry[V], tier prometheus.Counter) {
	if c.cfg.Pack != nil {
		e.value = c.cfg.Pack(e.value)
	}
	c.memory.Set(key, e, int(unsafe.Sizeof(*e))+c.cfg.Size(key, e.value))
	f.answers[key] = answer[V]{e, tier}
}
