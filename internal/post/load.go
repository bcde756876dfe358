package post

import (
	"context"

	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/database"
)

func idsOf(keys []revisionKey) []int64 {
	ids := make([]int64, len(keys))
	for i, key := range keys {
		ids[i] = key.id
	}
	return ids
}

// loadPosts reads posts, authors and tags in one statement, so that they belong to the same edit.
func (s *Service) loadPosts(ctx context.Context, keys []revisionKey) (map[revisionKey]*Post, error) {
	byID := make(map[int64]*Post, len(keys))
	var (
		p               Post
		authorID, tagID int64
		author, tag     string
	)
	err := database.Each(ctx, s.db.Read, `SELECT p.id, p.external_id, p.slug, p.title, p.status = 'PUBLISHED',
			p.created_at, p.published_at, p.updated_at, COALESCE(u.id, 0), COALESCE(u.name, ''), COALESCE(t.id, 0), COALESCE(t.name, '')
		FROM posts p LEFT JOIN users u ON u.id = p.author_id
		LEFT JOIN post_tags pt ON pt.post_id = p.id LEFT JOIN tags t ON t.id = pt.tag_id
		WHERE p.id IN (`+database.List(idsOf(keys))+`) ORDER BY pt.id`,
		func() {
			loaded := byID[p.ID]
			if loaded == nil {
				loaded = new(p)
				byID[p.ID] = loaded
				if authorID != 0 {
					loaded.Author = &User{authorID, author}
				}
			}
			if tagID != 0 {
				loaded.Tags = append(loaded.Tags, &Tag{tagID, tag})
			}
		}, &p.ID, &p.ExternalID, &p.Slug, &p.Title, &p.Published, &p.CreatedAt, &p.PublishedAt, &p.UpdatedAt, &authorID, &author, &tagID, &tag)
	posts := make(map[revisionKey]*Post, len(keys))
	for _, key := range keys {
		posts[key] = byID[key.id]
	}
	return posts, err
}

func (s *Service) loadBodies(ctx context.Context, keys []revisionKey) (map[revisionKey]string, error) {
	type row struct {
		body      string
		published bool
	}
	byID := make(map[int64]row, len(keys))
	var id int64
	var r row
	err := database.Each(ctx, s.db.Read, "SELECT id, body, status = 'PUBLISHED' FROM posts WHERE id IN ("+database.List(idsOf(keys))+")",
		func() { byID[id] = r }, &id, &r.body, &r.published)
	bodies := make(map[revisionKey]string, len(keys))
	for _, key := range keys {
		// A post that has just become a draft may already hold text that was never public.
		if r := byID[key.id]; r.published || !key.published {
			bodies[key] = r.body
		}
	}
	return bodies, err
}

func (s *Service) loadExternalIDs(ctx context.Context, keys []externalKey) (map[externalKey]int64, error) {
	wanted := make([]string, len(keys))
	for i, key := range keys {
		wanted[i] = key.externalID
	}
	rows, err := s.db.Read.Post.Query().Where(entpost.ExternalIDIn(wanted...)).Select(entpost.FieldExternalID).All(ctx)
	found := make(map[string]int64, len(rows))
	for _, row := range rows {
		found[*row.ExternalID] = row.ID
	}
	ids := make(map[externalKey]int64, len(keys))
	for _, key := range keys {
		ids[key] = found[key.externalID]
	}
	return ids, err
}
