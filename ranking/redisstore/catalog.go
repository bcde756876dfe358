package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ranking"
)

// Announce implements ranking.Buffer.
func (b *Buffer) Announce(ctx context.Context, version int64) error {
	return b.retry(ctx, b.lua.announce, []string{b.keys.meta()}, b.config.Site, version).Err()
}

// Remove implements ranking.Buffer.
func (b *Buffer) Remove(ctx context.Context, today ranking.Day, posts []int64) error {
	names := make([]string, len(posts))
	for i, post := range posts {
		names[i] = member(post)
	}
	_, err := b.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.HDel(ctx, b.keys.inbox(), names...)
		for _, board := range ranking.BoardsOf(today) {
			pipe.ZRem(ctx, b.keys.board(board), members(posts)...)
		}
		return nil
	})
	return err
}
