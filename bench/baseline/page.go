package baseline

import (
	"context"

	"github.com/viewrank/viewrank/bench/baseline/generated"
)

const (
	siteViewsKey   = prefix + "site:views"
	siteReadersKey = prefix + "site:readers"
)

func (r resolver) RecordPage(ctx context.Context, slug, visitor string) (*generated.PageResult, error) {
	pipe := r.redis.Pipeline()
	pipe.PFAdd(ctx, siteReadersKey, visitor)
	views, readers := pipe.Incr(ctx, siteViewsKey), pipe.PFCount(ctx, siteReadersKey)
	view, err := r.record(ctx, pipe, nil, &slug)
	return &generated.PageResult{View: view, Site: &generated.Site{ViewCount: views.Val(), ReaderCount: readers.Val()}}, err
}

func (r resolver) Site(ctx context.Context) (*generated.Site, error) {
	pipe := r.redis.Pipeline()
	views, readers := pipe.IncrBy(ctx, siteViewsKey, 0), pipe.PFCount(ctx, siteReadersKey)
	_, err := pipe.Exec(ctx)
	return &generated.Site{ViewCount: views.Val(), ReaderCount: readers.Val()}, err
}

func (r resolver) PostsBySlug(ctx context.Context, slugs []string) ([]*generated.Post, error) {
	args := make([]any, len(slugs))
	for i, slug := range slugs {
		args[i] = slug
	}
	found, err := r.selectPosts(ctx, selected(ctx, ""), "WHERE slug IN "+tuple(len(args)), args...)
	bySlug := make(map[string]*generated.Post, len(found))
	for _, post := range found {
		bySlug[post.Slug] = post
	}
	posts := make([]*generated.Post, len(slugs))
	for i, slug := range slugs {
		posts[i] = bySlug[slug]
	}
	return posts, err
}
