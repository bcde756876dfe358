package cache

import (
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// valueKey has no hash tag, so values spread over a cluster.
func (c *Cache[K, V]) valueKey(key K) string {
	return c.env.Prefix + ":cache:" + c.cfg.Name + ":" + c.cfg.Key(key)
}

// lockName is the same for the same keys in any order.
func (c *Cache[K, V]) lockName(keys []K) string {
	var sum uint64
	for _, key := range keys {
		sum += xxhash.Sum64String(c.cfg.Key(key))
	}
	return "cache:" + c.cfg.Name + ":" + strconv.FormatUint(sum, 36)
}
