package binlog

import (
	"context"
	"slices"

	"github.com/viewrank/viewrank/internal/storage/database"
)

// changes is the rows that other programs have changed, by id.
type changes struct {
	posts, tags, users []int64
	authorless         bool // a user was deleted, so posts may have lost their author
	everything         bool
}

func (c *changes) none() bool {
	return len(c.posts)+len(c.tags)+len(c.users) == 0 && !c.authorless && !c.everything
}

// concerned returns the posts that show any of the rows, deleted ones included.
func (c *changes) concerned(ctx context.Context, db *database.DB) ([]int64, error) {
	var sources []string
	add := func(needed bool, source string) {
		if needed {
			sources = append(sources, source)
		}
	}
	add(len(c.posts) > 0, "id FROM posts WHERE id IN ("+database.List(distinct(c.posts))+")")
	add(len(c.tags) > 0, "post_id FROM post_tags WHERE tag_id IN ("+database.List(distinct(c.tags))+")")
	add(len(c.users) > 0, "id FROM posts WHERE author_id IN ("+database.List(distinct(c.users))+")")
	add(c.authorless, "id FROM posts WHERE author_id IS NULL")
	add(c.everything, "id FROM posts")

	posts := slices.Clone(c.posts)
	for _, source := range sources {
		// A transaction reaches the log just before others can see it. The lock waits
		// for that, or else a new post would be taken for a deleted one.
		var id int64
		if err := database.Each(ctx, db.Read, "SELECT "+source+" LOCK IN SHARE MODE", func() { posts = append(posts, id) }, &id); err != nil {
			return nil, err
		}
	}
	return distinct(posts), nil
}

func distinct(ids []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }
