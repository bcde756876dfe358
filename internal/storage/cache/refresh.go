package cache

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/viewrank/viewrank/internal/access/fair"
)

const (
	// refreshPause lets stale keys gather between rounds. It is real time, so
	// that a clock which stands still stops no refresh.
	refreshPause = 250 * time.Millisecond
	refreshRetry = time.Second
)

// claimRefresh reports whether e is stale and this caller should say so.
func (e *entry[V]) claimRefresh(now time.Duration) bool {
	if now < e.freshUntil {
		return false
	}
	next := e.nextRefresh.Load()
	return int64(now) >= next && e.nextRefresh.CompareAndSwap(next, int64(now+refreshRetry))
}

// refresh has keys fetched again in the background. A costly load is its caller's to pay for.
func (c *Cache[K, V]) refresh(ctx context.Context, keys []K) {
	if len(keys) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	if c.cfg.Costly {
		misses := make([]miss[K, V], len(keys))
		for i, key := range keys {
			misses[i].key = key
		}
		c.goroutines.Go(func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshRetry)
			defer cancel()
			ctx, tab := fair.From(ctx).Next(ctx)
			defer tab.Close()
			_ = c.assign(ctx, misses) // If this caller gets no turn, the next one asks again.
		})
		return
	}
	for _, key := range keys {
		c.staleKeys[key] = struct{}{}
	}
	if !c.refreshing {
		c.refreshing = true
		c.goroutines.Go(c.refreshRounds)
	}
}

// refreshRounds runs until a pause passes in which no stale key is read.
func (c *Cache[K, V]) refreshRounds() {
	for keys := c.takeStale(); len(keys) > 0; keys = c.takeStale() {
		// One batch at a time, so that a miss never queues behind a whole round.
		for batch := range slices.Chunk(keys, maxBatch) {
			c.mu.Lock()
			f := c.joinAll(batch)
			c.mu.Unlock()
			if <-f.done; f.err != nil {
				break // Readers of the other keys will ask again.
			}
		}
		select {
		case <-time.After(refreshPause):
		case <-c.closing:
		}
	}
}

func (c *Cache[K, V]) takeStale() []K {
	c.mu.Lock()
	defer c.mu.Unlock()
	keys := slices.Collect(maps.Keys(c.staleKeys))
	c.staleKeys = map[K]struct{}{}
	c.refreshing = len(keys) > 0
	return keys
}

// joinAll returns the flight of the last key. The caller holds c.mu.
func (c *Cache[K, V]) joinAll(keys []K) (last *flight[K, V]) {
	for _, key := range keys {
		last = c.join(key)
	}
	c.startWork()
	return last
}
