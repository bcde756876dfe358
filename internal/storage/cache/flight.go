package cache

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"
	"unsafe"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/viewrank/viewrank/internal/access/fair"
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
	if err := c.assign(ctx, misses); err != nil {
		return err
	}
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
	c.refresh(ctx, stale)
	return nil
}

// assign gives each miss its flight. A costly flight starts only once its caller has
// its turn, so nobody who joins it waits in another address's queue.
func (c *Cache[K, V]) assign(ctx context.Context, misses []miss[K, V]) error {
	leave := func() {}
	if c.cfg.Costly {
		if c.joinRunning(misses) {
			return nil
		}
		var err error
		if leave, err = fair.Read(ctx); err != nil {
			return err
		}
	}
	c.mu.Lock()
	if c.closed {
		c.mu.Unlock()
		leave()
		return errClosed
	}
	defer c.mu.Unlock()
	for i := range misses {
		misses[i].flight = c.join(misses[i].key)
	}
	if !c.cfg.Costly {
		c.startWork()
		return nil
	}
	own := c.queue
	c.queue = nil
	c.goroutines.Go(func() {
		defer leave()
		for _, f := range own {
			c.run(f)
		}
	})
	return nil
}

// joinRunning reports whether every miss has found a flight.
func (c *Cache[K, V]) joinRunning(misses []miss[K, V]) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range misses {
		if misses[i].flight = c.flights[misses[i].key]; misses[i].flight == nil {
			return false
		}
	}
	return true
}

// join returns the flight that fetches key, queueing it if there is none. The caller holds c.mu.
func (c *Cache[K, V]) join(key K) *flight[K, V] {
	if f, ok := c.flights[key]; ok {
		return f
	}
	if len(c.queue) == 0 || len(c.queue[len(c.queue)-1].keys) == maxBatch {
		c.queue = append(c.queue, &flight[K, V]{
			deadline:    time.Now().Add(loadTimeout),
			redisFaults: c.redisFaults.Load(),
			done:        make(chan struct{}),
		})
	}
	f := c.queue[len(c.queue)-1]
	f.keys, c.flights[key] = append(f.keys, key), f
	return f
}

// startWork sees to it that the queue is run. The caller holds c.mu.
func (c *Cache[K, V]) startWork() {
	if !c.working && len(c.queue) > 0 {
		c.working = true
		c.goroutines.Go(c.work)
	}
}

// work runs flights until none is queued.
func (c *Cache[K, V]) work() {
	for {
		c.mu.Lock()
		if len(c.queue) == 0 {
			c.working = false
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
	c.memory.Set(key, e, int(unsafe.Sizeof(*e))+c.cfg.Size(key, e.value))
	f.answers[key] = answer[V]{e, tier}
}
