package cache

import (
	"maps"
	"slices"
	"time"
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

// refresh has keys fetched again in the background.
func (c *Cache[K, V]) refresh(keys []K) {
	if len(keys) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	if c.cfg.Parallel > 1 {
		c.joinAll(keys)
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
	var own *flight[K, V]
	for _, key := range keys {
		last = c.join(key, &own)
	}
	return last
}
