package baseline

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/bench/baseline/generated"
)

type resolver struct {
	*Service
	jwtSecret []byte
}

func (r resolver) Query() generated.QueryResolver       { return r }
func (r resolver) Mutation() generated.MutationResolver { return r }

func (r resolver) RecordView(ctx context.Context, id *int, slug, _ *string) (*generated.ViewResult, error) {
	return r.record(ctx, r.redis.Pipeline(), id, slug)
}

// record sends whatever pipe holds along with the view.
func (r resolver) record(ctx context.Context, pipe redis.Pipeliner, id *int, slug *string) (*generated.ViewResult, error) {
	var post int
	var stored int64
	where, arg := wherePost(id, slug)
	err := r.db.QueryRowContext(ctx, "SELECT id, view_count FROM posts "+where, arg).Scan(&post, &stored)
	if errors.Is(err, sql.ErrNoRows) {
		return &generated.ViewResult{Status: generated.ViewStatusUnknownPost}, nil
	} else if err != nil {
		return nil, err
	}
	now, member := r.clock.Now().UTC(), strconv.Itoa(post)
	pending := pipe.Incr(ctx, pendingKey(post))
	pipe.ZIncrBy(ctx, dayKey(now), 1, member)
	pipe.ZIncrBy(ctx, monthKey(now), 1, member)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	return &generated.ViewResult{Status: generated.ViewStatusCounted, ViewCount: new(stored + pending.Val())}, nil
}

func (r resolver) Post(ctx context.Context, id *int, slug *string) (*generated.Post, error) {
	where, arg := wherePost(id, slug)
	posts, err := r.selectPosts(ctx, selected(ctx, ""), where, arg)
	if len(posts) == 0 {
		return nil, err
	}
	return posts[0], err
}

func (r resolver) Posts(ctx context.Context, first int) (*generated.PostConnection, error) {
	posts, err := r.selectPosts(ctx, selected(ctx, "nodes"), "ORDER BY published_at DESC LIMIT ?", first)
	return &generated.PostConnection{Nodes: posts}, err
}

func (r resolver) Rankings(ctx context.Context, period generated.Period, limit int) ([]*generated.RankingEntry, error) {
	top, err := r.top(ctx, period, limit)
	if err != nil || len(top) == 0 {
		return nil, err
	}
	ids := make([]any, len(top))
	for i, entry := range top {
		ids[i] = entry.Member
	}
	posts, err := r.selectPosts(ctx, selected(ctx, "post"), "WHERE id IN "+tuple(len(ids)), ids...)
	if err != nil {
		return nil, err
	}
	byMember := make(map[any]*generated.Post, len(posts))
	for _, post := range posts {
		byMember[strconv.Itoa(post.ID)] = post
	}
	entries := make([]*generated.RankingEntry, len(top))
	for i, entry := range top {
		entries[i] = &generated.RankingEntry{Rank: i + 1, Views: int64(entry.Score), Post: byMember[entry.Member]}
	}
	return entries, nil
}

func (r resolver) top(ctx context.Context, period generated.Period, limit int) ([]redis.Z, error) {
	now := r.clock.Now().UTC()
	board := dayKey(now)
	if period == generated.PeriodYear {
		board = yearKey(now)
		var months redis.ZStore
		for month := time.January; month <= time.December; month++ {
			months.Keys = append(months.Keys, monthKey(time.Date(now.Year(), month, 1, 0, 0, 0, 0, time.UTC)))
		}
		if err := r.redis.ZUnionStore(ctx, board, &months).Err(); err != nil {
			return nil, err
		}
	}
	return r.redis.ZRevRangeWithScores(ctx, board, 0, int64(limit)-1).Result()
}

func wherePost(id *int, slug *string) (clause string, arg any) {
	if id != nil {
		return "WHERE id = ?", id
	}
	return "WHERE slug = ?", slug
}
