package lock

// lockKey holds the owner's token for as long as the lease lasts.
func lockKey(prefix, name string) string { return prefix + ":lock:" + name }
