package baseline

import (
	"context"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Post is a post to seed. Author and Tags are indexes into the names given to CreateTables.
type Post struct {
	ID                int
	Slug, Title, Body string
	Author            int
	Tags              []int
	PublishedAt       time.Time
}

// CreateTables prepares an empty database.
func (s *Service) CreateTables(ctx context.Context, authors, tags []string) error {
	for _, table := range []string{
		"users (id BIGINT PRIMARY KEY, name VARCHAR(255) NOT NULL)",
		"tags (id BIGINT PRIMARY KEY, name VARCHAR(255) NOT NULL)",
		"post_tags (post_id BIGINT, position INT, tag_id BIGINT NOT NULL, PRIMARY KEY (post_id, position))",
		`posts (id BIGINT PRIMARY KEY, slug VARCHAR(255) NOT NULL UNIQUE, title VARCHAR(255) NOT NULL,
			body TEXT NOT NULL, author_id BIGINT NOT NULL, published_at DATETIME(6) NOT NULL,
			view_count BIGINT NOT NULL, INDEX (published_at))`,
		"sales (id BIGINT PRIMARY KEY AUTO_INCREMENT, stock INT NOT NULL, sold INT NOT NULL)",
		"orders (sale_id BIGINT, subject VARBINARY(1020), claimed_at DATETIME(6) NOT NULL, PRIMARY KEY (sale_id, subject))",
	} {
		if _, err := s.db.ExecContext(ctx, "CREATE TABLE "+table); err != nil {
			return err
		}
	}
	for table, names := range map[string][]string{"users": authors, "tags": tags} {
		var values []any
		for id, name := range names {
			values = append(values, id, name)
		}
		if err := s.insert(ctx, table, 2, values); err != nil {
			return err
		}
	}
	return nil
}

// AddPosts stores posts with no views.
func (s *Service) AddPosts(ctx context.Context, posts []Post) error {
	var rows, taggings []any
	for _, p := range posts {
		rows = append(rows, p.ID, p.Slug, p.Title, p.Body, p.Author, p.PublishedAt, 0)
		for position, tag := range p.Tags {
			taggings = append(taggings, p.ID, position, tag)
		}
	}
	if err := s.insert(ctx, "posts", 7, rows); err != nil {
		return err
	}
	return s.insert(ctx, "post_tags", 3, taggings)
}

// AddViews gives posts the same views on each of days, which lie in different months.
// Only today's day board is kept, as past ones would have expired.
func (s *Service) AddViews(ctx context.Context, days []time.Time, viewsByPost map[int]int64) error {
	var scores []redis.Z
	var pairs []any
	for post, views := range viewsByPost {
		scores = append(scores, redis.Z{Member: post, Score: float64(views)})
		pairs = append(pairs, post, views*int64(len(days)))
	}
	pipe := s.redis.Pipeline()
	for _, day := range days {
		pipe.ZAdd(ctx, monthKey(day), scores...)
		if dayKey(day) == dayKey(s.clock.Now().UTC()) {
			pipe.ZAdd(ctx, dayKey(day), scores...)
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	return s.addToCounts(ctx, pairs)
}

func (s *Service) insert(ctx context.Context, table string, columns int, values []any) error {
	rows := tuple(columns) + strings.Repeat(","+tuple(columns), len(values)/columns-1)
	_, err := s.db.ExecContext(ctx, "INSERT INTO "+table+" VALUES "+rows, values...) //nolint:gosec // Our own names.
	return err
}
