package post

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"entgo.io/ent/dialect/sql"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/posttag"
	"github.com/viewrank/viewrank/internal/paging"
)

// Filter chooses the posts of a list.
type Filter struct {
	Status Status
	Tag    *string // a name
	Author *int64
	Search string // a part of a title or a slug
}

// Listed is a post's place in a list: latest publishedAt first, then the higher id.
type Listed struct {
	ID          int64
	publishedAt int64 // Unix microseconds, or undated
}

// undated sorts a post without publishedAt last.
const undated = math.MinInt64

// Cursor returns the value of "after" that continues the list behind this post.
func (l Listed) Cursor() string { return paging.Cursor(l.publishedAt, l.ID) }

// Page is a part of a list.
type Page struct {
	Posts  []Counted
	Places []Listed // one per post
	More   bool
}

type listKey struct {
	listing     int64
	status      Status
	tag, author int64
	search      string // folded
	after       Listed
	size        int
}

// List returns up to first posts that follow the cursor after.
func (s *Service) List(ctx context.Context, filter Filter, first int, after *string) (Page, error) {
	if err := paging.CheckSize("first", first); err != nil {
		return Page{}, err
	}
	var start Listed
	if after != nil {
		if err := paging.ReadCursor(*after, &start.publishedAt, &start.ID); err != nil {
			return Page{}, err
		}
	}
	var listed []Listed
	posts, err := s.Read(ctx, Want{Drafts: filter.Status.private(), Unlisted: filter.Status == Unlisted}, func() ([]int64, error) {
		key, possible, err := s.listKey(ctx, filter)
		if listed = nil; !possible {
			return nil, err
		}
		key.after, key.size = start, first+1
		listed, err = s.lists.Get(ctx, key)
		ids := make([]int64, min(first, len(listed)))
		for i := range ids {
			ids[i] = listed[i].ID
		}
		return ids, err
	})
	result := Page{Posts: posts[:0], Places: make([]Listed, 0, len(posts)), More: len(listed) > first}
	for i, p := range posts {
		if p.Post != nil {
			result.Posts, result.Places = append(result.Posts, p), append(result.Places, listed[i])
		}
	}
	return result, err
}

// Total counts the posts of a list that List has just read.
func (s *Service) Total(ctx context.Context, filter Filter) (int, error) {
	key, possible, err := s.listKey(ctx, filter)
	if !possible {
		return 0, err
	}
	return s.totals.Get(ctx, key)
}

// listKey returns false for a filter that no post can match.
func (s *Service) listKey(ctx context.Context, filter Filter) (key listKey, possible bool, err error) {
	key = listKey{listing: s.catalog.Listing(), status: filter.Status}
	if len(filter.Search) > utf8.UTFMax*MaxText || utf8.RuneCountInString(filter.Search) > MaxText {
		return key, false, tooLong("search")
	}
	if key.search = fold(strings.Join(strings.Fields(filter.Search), " ")); key.search != "" {
		// A slug's key has no outer slashes, and any edit may change a title.
		key.search, key.listing = cmp.Or(strings.Trim(key.search, "/"), key.search), s.catalog.Version()
	}
	if filter.Author != nil {
		if key.author = *filter.Author; key.author == 0 {
			return key, false, nil
		}
	}
	key.tag, possible, err = s.TagID(ctx, filter.Tag, filter.Status != Published)
	return key, possible, err
}

func (s *Service) listQuery(key listKey) *ent.PostQuery {
	query := s.db.Read.Post.Query().Where(entpost.StatusEQ(key.status.stored()))
	if key.tag != 0 {
		query.Where(entpost.HasTaggingsWith(posttag.TagID(key.tag)))
	}
	if key.author != 0 {
		query.Where(entpost.AuthorID(key.author))
	}
	return query
}

func (s *Service) loadTotal(ctx context.Context, key listKey) (total int, err error) {
	if key.search == "" {
		return s.listQuery(key).Count(ctx)
	}
	facets, err := s.catalog.Facets(ctx)
	if err != nil {
		return 0, err
	}
	for range facets.matching(key) {
		total++
	}
	return total, nil
}

func (s *Service) loadList(ctx context.Context, key listKey) ([]Listed, error) {
	if key.search != "" {
		facets, err := s.catalog.Facets(ctx)
		if err != nil {
			return nil, err
		}
		return facets.search(key), nil
	}
	query := s.listQuery(key)
	switch after, at := key.after, time.UnixMicro(key.after.publishedAt).UTC(); {
	case after.ID == 0:
	case after.publishedAt == undated || at.Year() < 1000 || at.Year() > 9999:
		query.Where(entpost.PublishedAtIsNil(), entpost.IDLT(after.ID))
	default:
		query.Where(entpost.Or(
			entpost.PublishedAtLT(at), entpost.And(entpost.PublishedAt(at), entpost.IDLT(after.ID)), entpost.PublishedAtIsNil()))
	}
	rows, err := query.Order(entpost.ByPublishedAt(s.db.Descending()...), entpost.ByID(sql.OrderDesc())).
		Limit(key.size).Select(entpost.FieldPublishedAt).All(ctx)
	listed := make([]Listed, len(rows))
	for i, row := range rows {
		if listed[i] = (Listed{row.ID, undated}); row.PublishedAt != nil {
			listed[i].publishedAt = row.PublishedAt.UnixMicro()
		}
	}
	return listed, err
}
