package redisstore

import (
	"context"
)

// Announce implements ranking.Buffer.
func (b *Buffer) Announce(ctx context.Context, version int64) error {
	return b.retry(ctx, b.lua.announce, []string{b.keys.meta()}, b.config.Site, version).Err()
}
