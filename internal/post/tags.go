package post

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/viewrank/viewrank/internal/storage/database"
)

type tagsKey struct {
	listing int64
	drafts  bool
}

type tagList struct {
	all   []*Tag
	byKey map[string]int64
	byID  map[int64]*Tag
}

// Tags returns the tags of public posts, or of drafts too, in order of name.
func (s *Service) Tags(ctx context.Context, drafts bool) ([]*Tag, error) {
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	list, err := s.tags.Get(ctx, tagsKey{s.catalog.Listing(), drafts})
	if err != nil {
		return nil, err
	}
	return list.all, nil
}

// TagID finds a tag by its name in any letter case. It returns 0 and true for no
// name, and false for a name that Tags would not list. Call it within Read.
func (s *Service) TagID(ctx context.Context, name *string, drafts bool) (id int64, known bool, err error) {
	if name == nil {
		return 0, true, nil
	}
	if len(*name) > utf8.UTFMax*maxKey {
		return 0, false, nil
	}
	list, err := s.tags.Get(ctx, tagsKey{s.catalog.Listing(), drafts})
	if err != nil {
		return 0, false, err
	}
	id, known = list.byKey[tagKey(*name)]
	return id, known, nil
}

// Tag finds a tag that Tags would list, or returns nil.
func (s *Service) Tag(ctx context.Context, name string, drafts bool) (*Tag, error) {
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	id, known, err := s.TagID(ctx, &name, drafts)
	if !known {
		return nil, err
	}
	list, err := s.tags.Get(ctx, tagsKey{s.catalog.Listing(), drafts})
	if err != nil {
		return nil, err
	}
	return list.byID[id], nil
}

func (s *Service) loadTags(ctx context.Context, key tagsKey) (*tagList, error) {
	list := &tagList{byKey: map[string]int64{}, byID: map[int64]*Tag{}}
	var tag Tag
	var nameKey string
	// A scalar subquery stops at a tag's first post, where a join would visit them all.
	query := fmt.Sprintf(`SELECT t.id, t.name, t.name_key FROM tags t WHERE (
			SELECT 1 FROM post_tags pt WHERE pt.tag_id = t.id
			AND (%t OR (SELECT status FROM posts WHERE id = pt.post_id) = 'PUBLISHED') LIMIT 1
		) = 1 ORDER BY t.name_key`, key.drafts)
	return list, database.Each(ctx, s.db.Read, query, func() {
		list.byID[tag.ID], list.byKey[nameKey] = new(tag), tag.ID
		list.all = append(list.all, list.byID[tag.ID])
	}, &tag.ID, &tag.Name, &nameKey)
}
