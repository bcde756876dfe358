package graph

import (
	"context"

	"github.com/viewrank/viewrank/graph/model"
)

// readPosts returns the posts that pick chooses, as the caller may see them.
func (r *Resolver) readPosts(ctx context.Context, pick func() ([]int64, error)) ([]*model.Post, error) {
	counted, err := r.svc.Posts.Read(ctx, isAdmin(ctx), pick)
	return model.Posts(counted), err
}

// readPost returns one post as the caller may see it, or nil.
func (r *Resolver) readPost(ctx context.Context, pick func() (int64, error)) (*model.Post, error) {
	posts, err := r.readPosts(ctx, func() ([]int64, error) {
		id, err := pick()
		return []int64{id}, err
	})
	if err != nil {
		return nil, err
	}
	return posts[0], nil
}

// known is the pick of something that is already chosen.
func known[T any](value T) func() (T, error) { return func() (T, error) { return value, nil } }
