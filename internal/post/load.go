package post

import (
	"cmp"
	"context"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
)

func idsOf(keys []revisionKey) []int64 {
	ids := make([]int64, len(keys))
	for i, key := range keys {
		ids[i] = key.id
	}
	return ids
}

// firstBody is a post's body in the first of its rows, of which it has one per tag.
const firstBody = "CASE WHEN EXISTS (SELECT 1 FROM post_tags e WHERE e.post_id = p.id AND e.tag_id < pt.tag_id) THEN '' ELSE p.body END"

// These statements read posts, authors and tags at once, so that they belong to the same edit.
const (
	postColumns = `SELECT p.id, p.external_id, p.slug, p.title, p.status, p.created_at, p.published_at, p.updated_at,
		p.url, p.excerpt, p.image_url, COALESCE(u.id, 0), COALESCE(u.name, ''), `
	fromPosts     = " FROM posts p LEFT JOIN users u ON u.id = p.author_id"
	untaggedPosts = postColumns + "0, 0, '', p.body" + fromPosts
)

func taggedPosts(body string) string {
	return postColumns + "COALESCE(pt.id, 0), COALESCE(t.id, 0), COALESCE(t.name, ''), " + body + fromPosts +
		" LEFT JOIN post_tags pt ON pt.post_id = p.id LEFT JOIN tags t ON t.id = pt.tag_id"
}

func (s *Service) loader(withBody bool) func(context.Context, []revisionKey) (map[revisionKey]*Post, error) {
	tagged := taggedPosts("''")
	if withBody {
		tagged = taggedPosts(firstBody)
	}
	return func(ctx context.Context, keys []revisionKey) (map[revisionKey]*Post, error) {
		query := untaggedPosts
		if slices.ContainsFunc(keys, func(key revisionKey) bool { return !key.untagged }) {
			query = tagged
		}
		byID, err := loadPosts(ctx, s.db.Read, query, idsOf(keys), withBody)
		posts := make(map[revisionKey]*Post, len(keys))
		for _, key := range keys {
			posts[key] = byID[key.id]
		}
		return posts, err
	}
}

func loadPosts(ctx context.Context, client *ent.Client, query string, ids []int64, withBody bool) (map[int64]*Post, error) {
	type tagging struct {
		id int64
		of *Post
		Tag
	}
	var (
		p        = Post{hasBody: withBody}
		author   User
		t        tagging
		status   string
		body     string
		taggings []tagging
	)
	byID := make(map[int64]*Post, len(ids))
	err := database.Each(ctx, client, query+" WHERE p.id IN ("+database.IDs(ids)+")", func() {
		if t.of = byID[p.ID]; t.of == nil {
			p.Status = StatusNamed(status)
			t.of = new(p)
			byID[p.ID] = t.of
			if author.ID != 0 {
				t.of.Author = new(author)
			}
		}
		if t.of.body += body; t.id != 0 {
			taggings = append(taggings, t)
		}
	}, &p.ID, &p.ExternalID, &p.Slug, &p.Title, &status, &p.CreatedAt, &p.PublishedAt, &p.UpdatedAt,
		&p.URL, &p.Excerpt, &p.ImageURL, &author.ID, &author.Name, &t.id, &t.ID, &t.Name, &body)

	// SQL would sort through a temporary table.
	slices.SortFunc(taggings, func(a, b tagging) int { return cmp.Compare(a.id, b.id) })
	for _, t := range taggings {
		t.of.Tags = append(t.of.Tags, new(t.Tag)) // a pointer into taggings would keep all these posts in memory
	}
	return byID, err
}
