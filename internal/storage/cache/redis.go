package cache

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// A server that loses the lock looks for the winner's values at doubling
// intervals, 0.4 s in all. It is real time, so that a clock which stands still
// hangs nobody.
const (
	firstPoll = 3 * time.Millisecond
	lastPoll  = 200 * time.Millisecond
)

// record is a value as Redis holds it.
type record[V any] struct {
	FreshUntil int64 `json:"t"` // Unix milliseconds
	Value      V     `json:"v"`
}

// fetchShared finishes f through Redis, and loads what no other server has.
func (c *Cache[K, V]) fetchShared(ctx context.Context, f *flight[K, V], keys []K) {
	missing, ok := c.readRedis(ctx, f, keys)
	finish := func() {
		// Callers do not wait for the write.
		if c.finish(ctx, f, missing); ok && f.err == nil {
			c.writeRedis(ctx, f, missing)
		}
	}
	// Other servers wait for a lone hot key too, but hardly ever for the same mix of keys.
	if !ok || len(missing) != 1 || c.env.Locker == nil {
		finish()
		return
	}
	// The lock only saves work, so losing it must not cancel the load.
	ran, err := c.env.Locker.Try(ctx, c.lockName(missing[0]), func(context.Context) error {
		missing, ok = c.readRedis(ctx, f, missing) // Its last holder may just have written them.
		finish()
		return nil
	})
	ok = c.redisWorked(err) && ok
	if ran {
		return
	}
	for pause := firstPoll; ok && len(missing) > 0 && pause <= lastPoll; pause *= 2 {
		time.Sleep(pause)
		missing, ok = c.readRedis(ctx, f, missing)
	}
	finish()
}

// readRedis answers what it can of keys in one round trip, and returns the rest.
func (c *Cache[K, V]) readRedis(ctx context.Context, f *flight[K, V], keys []K) (missing []K, ok bool) {
	pipe := c.env.Redis.Pipeline()
	replies := make([]*redis.StringCmd, len(keys))
	for i, key := range keys {
		replies[i] = pipe.Get(ctx, c.valueKey(key))
	}
	if _, err := pipe.Exec(ctx); !errors.Is(err, redis.Nil) && !c.redisWorked(err) {
		return keys, false
	}
	now, wall := c.now(), c.env.Clock.Now()
	for i, key := range keys {
		var r record[V]
		if data, err := replies[i].Bytes(); err == nil && json.Unmarshal(data, &r) == nil {
			// The writer's clock may be ahead of ours.
			left := min(time.UnixMilli(r.FreshUntil).Sub(wall), c.cfg.TTL)
			if e := (&entry[V]{value: r.Value, freshUntil: now + left}); c.worthKeeping(key, e, now) {
				c.keep(f, key, e, c.fromRedis)
				continue
			}
		}
		missing = append(missing, key)
	}
	return missing, true
}

// worthKeeping accepts a stale value only to spare a caller the wait for a
// load: a refresh that took one would refresh nothing.
func (c *Cache[K, V]) worthKeeping(key K, e *entry[V], now time.Duration) bool {
	if now < e.freshUntil {
		return true
	}
	held, ok := c.memory.Get(key)
	return c.usable(e, now) && (!ok || !c.usable(held, now))
}

// writeRedis shares the answers to keys in one round trip.
func (c *Cache[K, V]) writeRedis(ctx context.Context, f *flight[K, V], keys []K) {
	pipe := c.env.Redis.Pipeline()
	wall, now := c.env.Clock.Now(), c.now()
	for _, key := range keys {
		e := f.answers[key]
		left := e.freshUntil - now
		if left+c.cfg.Stale < time.Millisecond {
			continue
		}
		data, err := json.Marshal(&record[V]{FreshUntil: wall.Add(left).UnixMilli(), Value: e.value})
		if err != nil {
			c.env.Log.Error("cache cannot encode a value", "cache", c.cfg.Name, "error", err)
			return
		}
		pipe.Set(ctx, c.valueKey(key), data, left+c.cfg.Stale)
	}
	_, err := pipe.Exec(ctx)
	c.redisWorked(err)
}

func (c *Cache[K, V]) redisWorked(err error) bool {
	if err != nil {
		c.redisFaults.Add(1)
		c.env.Log.Debug("cache skips Redis", "cache", c.cfg.Name, "error", err)
	}
	return err == nil
}
