package graph

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/graph/model"
	"github.com/viewrank/viewrank/internal/post"
)

// readPosts returns the posts that pick chooses, as the caller may see them.
func (r *Resolver) readPosts(ctx context.Context, pick func() ([]int64, error)) ([]*model.Post, error) {
	counted, err := r.svc.Posts.Read(ctx, post.Want{Drafts: isAdmin(ctx), Bodies: selectsBody(ctx)}, pick)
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

// selectsBody reports whether the current field asks for its posts' bodies, which saves a second load.
func selectsBody(ctx context.Context) bool {
	return slices.ContainsFunc(graphql.CollectFieldsCtx(ctx, []string{"Post"}), func(f graphql.CollectedField) bool { return f.Name == "body" })
}

// known is the pick of something that is already chosen.
func known[T any](value T) func() (T, error) { return func() (T, error) { return value, nil } }
