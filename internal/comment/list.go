package comment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/paging"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// Page is a part of one post's comments.
type Page struct {
	Comments []*Comment
	More     bool
}

// List returns, for each post, up to first comments after the cursor, oldest first. It takes one statement.
func (s *Service) List(ctx context.Context, posts []int64, first int, after *string) ([]Page, error) {
	if err := paging.CheckSize("first", first); err != nil {
		return nil, err
	}
	var start int64
	if after != nil {
		if err := paging.ReadCursor(*after, &start); err != nil {
			return nil, err
		}
	}
	byPost := make(map[int64][]*Comment, len(posts))
	var (
		c      = Comment{list: &list{}}
		size   int
		author post.User
		postID int64
	)
	authors := map[int64]*post.User{}
	// Each part reads only the index entries that it returns. A list has at most 1,000 posts.
	var groups []string
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(posts))), 100) { // SQLite allows 500 parts in a UNION
		parts := make([]string, len(chunk))
		for i, id := range chunk {
			parts[i] = fmt.Sprintf("SELECT id FROM (SELECT id FROM comments WHERE post_id = %d AND id > %d ORDER BY id LIMIT %d) one", id, start, first+1)
		}
		groups = append(groups, "SELECT id FROM ("+strings.Join(parts, " UNION ALL ")+") many")
	}
	query := "SELECT c.post_id, c.id, OCTET_LENGTH(c.body), c.created_at, COALESCE(u.id, 0), COALESCE(u.name, '') FROM (" + strings.Join(groups, " UNION ALL ") +
		") wanted JOIN comments c ON c.id = wanted.id LEFT JOIN users u ON u.id = c.author_id ORDER BY c.id"
	err := database.Each(ctx, s.db.Read, query, func() {
		if c.Author = authors[author.ID]; c.Author == nil && author.ID != 0 {
			c.Author = new(author)
			authors[author.ID] = c.Author
		}
		if len(byPost[postID]) < first {
			c.list.ids, c.list.bytes = append(c.list.ids, c.ID), c.list.bytes+size
		}
		byPost[postID] = append(byPost[postID], new(c))
	}, &postID, &c.ID, &size, &c.CreatedAt, &author.ID, &author.Name)
	pages := make([]Page, len(posts))
	for i, id := range posts {
		comments := byPost[id]
		pages[i] = Page{comments[:min(first, len(comments))], len(comments) > first}
	}
	return pages, err
}

// list is the comments of one call of List.
type list struct {
	ids   []int64
	bytes int // of their bodies

	once   sync.Once
	bodies map[int64]string
	err    error
}

// Body returns a comment's text. The first of a list's comments to be asked reads them all, unless afford refuses their size.
func (s *Service) Body(ctx context.Context, c *Comment, afford func(bytes int) error) (string, error) {
	l := c.list
	if l == nil {
		return c.body, nil
	}
	l.once.Do(func() {
		if l.err = afford(l.bytes); l.err != nil {
			return
		}
		l.bodies = make(map[int64]string, len(l.ids))
		var id int64
		var body string
		l.err = database.Each(ctx, s.db.Read, "SELECT id, body FROM comments WHERE id IN ("+database.List(l.ids)+")", func() { l.bodies[id] = body }, &id, &body)
	})
	return l.bodies[c.ID], l.err
}

// Totals counts each post's comments.
func (s *Service) Totals(ctx context.Context, posts []int64) ([]int, error) {
	leave, err := fair.Read(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	byPost := make(map[int64]int, len(posts))
	var postID int64
	var total int
	err = database.Each(ctx, s.db.Read, "SELECT post_id, COUNT(*) FROM comments WHERE post_id IN ("+database.List(posts)+") GROUP BY post_id",
		func() { byPost[postID] = total }, &postID, &total)
	totals := make([]int, len(posts))
	for i, id := range posts {
		totals[i] = byPost[id]
	}
	return totals, err
}
