package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ranking"
)

// Announce implements ranking.Buffer.
func (s *Store) Announce(ctx context.Context, version int64) error {
	return s.retry(ctx, s.lua.announce, []string{s.keys.meta()}, s.config.Site, version).Err()
}

// Remove implements ranking.Buffer.
func (s *Store) Remove(ctx context.Context, today ranking.Day, posts []int64) error {
	names := make([]string, len(posts))
	for i, post := range posts {
		names[i] = member(post)
	}
	_, err := s.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.HDel(ctx, s.keys.inbox(), names...)
		for _, board := range ranking.BoardsOf(today) {
			pipe.ZRem(ctx, s.keys.board(board), members(posts)...)
		}
		return nil
	})
	return err
}
