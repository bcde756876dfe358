package binlog

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
)

const (
	// bookmarkLife outlasts every cached post.
	bookmarkLife  = 2 * time.Minute
	bookmarkEvery = 5 * time.Second
)

// bookmark carries a place across a restart of viewrank. Only Redis keeps cached
// posts that long, so without it there is nothing to catch up on.
type bookmark struct {
	redis redis.UniversalClient
	key   string
	clock clockwork.Clock
	log   *slog.Logger
	saved time.Time
}

// load returns the place that any server saved last, or else end.
func (b *bookmark) load(ctx context.Context, end place) place {
	if b.redis == nil {
		return end
	}
	var saved place
	if text, err := b.redis.Get(ctx, b.key).Bytes(); err != nil || json.Unmarshal(text, &saved) != nil {
		return end
	}
	return saved
}

func (b *bookmark) save(ctx context.Context, at place) {
	if b.redis == nil || b.clock.Since(b.saved) < bookmarkEvery {
		return
	}
	b.saved = b.clock.Now()
	text, err := json.Marshal(at)
	if err == nil {
		err = b.redis.Set(ctx, b.key, text, bookmarkLife).Err()
	}
	if err != nil {
		b.log.Debug("the place in the binary log was not saved", "error", err)
	}
}
