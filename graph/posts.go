package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/graph/generated"
	"github.com/viewrank/viewrank/graph/model"
	"github.com/viewrank/viewrank/internal/post"
)

// readPosts returns the posts that pick chooses, as the caller may see them.
func (r *Resolver) readPosts(ctx context.Context, pick func() ([]int64, error)) ([]*model.Post, error) {
	counted, err := r.svc.Posts.Read(ctx, selected(ctx, isAdmin(ctx)), pick)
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

// selected returns what the current field, which is a post or a list of them, asks for.
func selected(ctx context.Context, drafts bool) post.Want {
	want := post.Want{Drafts: drafts, Untagged: true}
	for _, field := range generated.CollectFields(graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx).Field.Selections, []string{"Post"}) {
		want.Bodies = want.Bodies || field.Name == "body"
		want.Untagged = want.Untagged && field.Name != "tags"
	}
	return want
}

// known is the pick of something that is already chosen.
func known[T any](value T) func() (T, error) { return func() (T, error) { return value, nil } }
