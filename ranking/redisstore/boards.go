package redisstore

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ranking"
)

func (b *Buffer) read(ctx context.Context, script *redis.Script, board ranking.Board, args []any) *reply {
	keys := []string{b.keys.meta(), b.keys.board(board), b.keys.inbox(), b.keys.board(ranking.Totals())}
	args = append([]any{b.config.Site, "latest" + strconv.Itoa(int(board.Period)+1), int64(board.Start), int64(board.Span().To)}, args...)
	return replyOf(b.retry(ctx, script, keys, args...))
}

func members(posts []int64) []any {
	args := make([]any, len(posts))
	for i, post := range posts {
		args[i] = member(post)
	}
	return args
}

// Scores implements ranking.Boards.
func (b *Buffer) Scores(ctx context.Context, board ranking.Board, posts []int64) (ranking.Scores, error) {
	r := b.read(ctx, b.lua.scores, board, members(posts))
	scores := ranking.Scores{Views: make([]int64, len(posts))}
	for i := range posts {
		scores.Views[i] = r.number()
	}
	scores.Catalog, scores.Site = r.number(), r.number()
	return scores, r.err
}

// Range implements ranking.Boards.
func (b *Buffer) Range(ctx context.Context, board ranking.Board, offset, limit int) (ranking.Page, error) {
	if offset+limit <= deepestLeader {
		if page, sure, err := b.leaders(ctx, board, offset, offset+limit); sure || err != nil {
			return page, err
		}
	}
	if err := b.spillShared(ctx); err != nil {
		return ranking.Page{}, err
	}
	r := b.read(ctx, b.lua.window, board, []any{offset, offset + limit - 1})
	entries := make([]ranking.Entry, 0, len(r.values)/2)
	for r.more() {
		if name, views := r.text(), r.number(); views > 0 {
			entries = append(entries, ranking.Entry{Post: r.post(name), Views: views, Rank: offset + len(entries) + 1})
		}
	}
	return ranking.Page{Entries: entries}, r.err
}

// Places implements ranking.Boards.
func (b *Buffer) Places(ctx context.Context, board ranking.Board, posts []int64) ([]ranking.Entry, error) {
	if err := b.spillShared(ctx); err != nil {
		return nil, err
	}
	r := b.read(ctx, b.lua.places, board, members(posts))
	places := make([]ranking.Entry, len(posts))
	for i, post := range posts {
		places[i] = ranking.Entry{Post: post, Views: r.number(), Rank: int(r.number())}
	}
	return places, r.err
}
