package board

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/ranking"
)

// MaxFilterTags is the most names in one list of a Filter.
const MaxFilterTags = 20

// Filter narrows a board, as callers name things. All parts must hold, so its zero value keeps every post.
type Filter struct {
	Tag                 *string
	AnyTag, WithoutTags []string
	AuthorID            *int64
	PublishedSince      *time.Time
}

// Check refuses a filter that is past a limit.
func (f Filter) Check() error {
	switch {
	case len(f.AnyTag) > MaxFilterTags:
		return problem.Invalid("anyTag", "must hold at most %d names, not %d", MaxFilterTags, len(f.AnyTag))
	case len(f.WithoutTags) > MaxFilterTags:
		return problem.Invalid("withoutTags", "must hold at most %d names, not %d", MaxFilterTags, len(f.WithoutTags))
	case f.PublishedSince != nil && (f.PublishedSince.UTC().Year() < 1000 || f.PublishedSince.UTC().Year() > 9998):
		return problem.Invalid("publishedSince", "must be in the years 1000 to 9998")
	}
	return nil
}

// resolve turns names into ids. It returns false for a filter that no published post can match.
func (s *Service) resolve(ctx context.Context, f Filter) (filter ranking.Filter, possible bool, err error) {
	set := func(names []string) ranking.IDSet {
		var ids []int64
		for i := 0; i < len(names) && err == nil; i++ {
			var id int64
			if id, _, err = s.posts.TagID(ctx, &names[i], false); id != 0 {
				ids = append(ids, id)
			}
		}
		return ranking.SetOf(ids)
	}
	if filter.Tag, possible, err = s.posts.TagID(ctx, f.Tag, false); !possible {
		return filter, false, err
	}
	filter.AnyTags, filter.WithoutTags = set(f.AnyTag), set(f.WithoutTags)
	if f.AuthorID != nil {
		filter.Author, possible = *f.AuthorID, *f.AuthorID > 0
	}
	if f.PublishedSince != nil { // dates are stored in microseconds
		filter.Since = f.PublishedSince.UTC().Add(time.Microsecond - 1).Truncate(time.Microsecond)
	}
	return filter, possible && err == nil && (len(f.AnyTag) == 0 || filter.AnyTags != ""), err
}
