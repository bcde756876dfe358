package graph

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/graph/model"
	"github.com/viewrank/viewrank/internal/post"
)

// savedPosts answers an edit that is stored. Any further read might fail, so the counts are read only if they are asked for.
func (r *Resolver) savedPosts(ctx context.Context, saved ...*post.Post) ([]*model.Post, error) {
	if slices.Contains(graphql.CollectAllFields(ctx), "viewCount") {
		counted, err := r.svc.Posts.CountSaved(ctx, saved)
		return model.Posts(counted), err
	}
	counted := make([]post.Counted, len(saved))
	for i, p := range saved {
		counted[i].Post = p
	}
	return model.Posts(counted), nil
}
