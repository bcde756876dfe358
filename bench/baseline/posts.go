package baseline

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/bench/baseline/generated"
)

// selected lists the fields asked of the current field's child, or of the field itself.
func selected(ctx context.Context, child string) (names []string) {
	if child == "" {
		return graphql.CollectAllFields(ctx)
	}
	for _, field := range graphql.CollectFieldsCtx(ctx, nil) {
		if field.Name == child {
			for _, inner := range graphql.CollectFields(graphql.GetOperationContext(ctx), field.Selections, nil) {
				names = append(names, inner.Name)
			}
		}
	}
	return names
}

// selectPosts fetches only what fields needs, in a fixed number of calls.
func (s *Service) selectPosts(ctx context.Context, fields []string, clause string, args ...any) ([]*generated.Post, error) {
	body, author := "''", "''"
	if slices.Contains(fields, "body") {
		body = "body"
	}
	if slices.Contains(fields, "author") {
		author = "(SELECT name FROM users WHERE users.id = author_id)"
	}
	var posts []*generated.Post
	query := "SELECT id, slug, title, published_at, view_count, author_id, " + author + ", " + body + " FROM posts " + clause
	err := s.eachRow(ctx, query, args, func(rows *sql.Rows) error {
		p := &generated.Post{Author: &generated.User{}}
		posts = append(posts, p)
		return rows.Scan(&p.ID, &p.Slug, &p.Title, &p.PublishedAt, &p.ViewCount, &p.Author.ID, &p.Author.Name, &p.Body)
	})
	if err != nil || len(posts) == 0 {
		return nil, err
	}
	if slices.Contains(fields, "tags") {
		if err := s.addTags(ctx, posts); err != nil {
			return nil, err
		}
	}
	if slices.Contains(fields, "viewCount") {
		err = s.addPending(ctx, posts)
	}
	return posts, err
}

func (s *Service) addTags(ctx context.Context, posts []*generated.Post) error {
	ids, byID := make([]any, len(posts)), make(map[int]*generated.Post, len(posts))
	for i, post := range posts {
		ids[i], byID[post.ID] = post.ID, post
	}
	query := "SELECT post_id, id, name FROM post_tags JOIN tags ON id = tag_id WHERE post_id IN " +
		tuple(len(ids)) + " ORDER BY post_id, position"
	return s.eachRow(ctx, query, ids, func(rows *sql.Rows) error {
		var post int
		var tag generated.Tag
		if err := rows.Scan(&post, &tag.ID, &tag.Name); err != nil {
			return err
		}
		byID[post].Tags = append(byID[post].Tags, &tag)
		return nil
	})
}

// addPending adds the views not yet flushed. An MGET of one key costs what a GET does.
func (s *Service) addPending(ctx context.Context, posts []*generated.Post) error {
	keys := make([]string, len(posts))
	for i, post := range posts {
		keys[i] = pendingKey(post.ID)
	}
	counts, err := s.redis.MGet(ctx, keys...).Result()
	for i, count := range counts {
		if text, ok := count.(string); ok {
			pending, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return err
			}
			posts[i].ViewCount += pending
		}
	}
	return err
}

func (s *Service) eachRow(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// tuple returns n placeholders in parentheses.
func tuple(n int) string { return "(?" + strings.Repeat(",?", n-1) + ")" }
