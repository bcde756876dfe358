package cache

// valueKey has no hash tag, so values spread over a cluster.
func (c *Cache[K, V]) valueKey(key K) string {
	return c.env.Prefix + ":cache:" + c.cfg.Name + ":" + c.cfg.Key(key)
}

func (c *Cache[K, V]) lockName(key K) string { return "cache:" + c.cfg.Name + ":" + c.cfg.Key(key) }
