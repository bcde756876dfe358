package baseline

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Flush moves the pending counts to SQL, a thousand posts to a statement.
func (s *Service) Flush(ctx context.Context) error {
	for cursor := uint64(0); ; {
		keys, next, err := s.redis.Scan(ctx, cursor, pendingPrefix+"*", 1000).Result()
		if err != nil {
			return err
		}
		if err := s.flushKeys(ctx, keys); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

func (s *Service) flushKeys(ctx context.Context, keys []string) error {
	pipe := s.redis.Pipeline()
	counts := make([]*redis.StringCmd, len(keys))
	for i, key := range keys {
		counts[i] = pipe.GetDel(ctx, key)
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return err
	}
	var args []any
	for i, key := range keys {
		if views, err := counts[i].Int64(); err == nil { // SCAN may name a key twice.
			args = append(args, strings.TrimPrefix(key, pendingPrefix), views)
		}
	}
	return s.addToCounts(ctx, args)
}

// addToCounts takes each post's id followed by its new views.
func (s *Service) addToCounts(ctx context.Context, pairs []any) error {
	if len(pairs) == 0 {
		return nil
	}
	rows := "ROW(?,?)" + strings.Repeat(",ROW(?,?)", len(pairs)/2-1)
	//nolint:gosec // Only placeholders are joined.
	query := "UPDATE (VALUES " + rows + ") AS added (id, views) STRAIGHT_JOIN posts ON posts.id = added.id" +
		" SET view_count = view_count + views"
	_, err := s.db.ExecContext(ctx, query, pairs...)
	return err
}

// StoredViews returns the sum of the counts in SQL.
func (s *Service) StoredViews(ctx context.Context) (views int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT SUM(view_count) FROM posts").Scan(&views)
	return views, err
}
