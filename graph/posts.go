package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/graph/generated"
	"github.com/viewrank/viewrank/graph/model"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/paging"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
)

// readPosts returns the posts that the keys lead to, as the caller may see them.
func readPosts[K any](ctx context.Context, posts *post.Service, find func(*post.Catalog, K) post.Found, keys ...K) ([]*model.Post, error) {
	counted, err := posts.ReadFound(ctx, selected(ctx), func(catalog *post.Catalog) []post.Found {
		found := make([]post.Found, len(keys))
		for i, key := range keys {
			found[i] = find(catalog, key)
		}
		return found
	})
	return model.Posts(counted), err
}

// readPost returns one post as the caller may see it, or nil.
func readPost[K any](ctx context.Context, posts *post.Service, find func(*post.Catalog, K) post.Found, key K) (*model.Post, error) {
	found, err := readPosts(ctx, posts, find, key)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// exactID finds nothing for a post that was merged.
func exactID(_ *post.Catalog, id int64) post.Found { return post.Found{ID: id} }

func followedID(catalog *post.Catalog, id int64) post.Found { return catalog.Find(post.Name{ID: &id}) }

// corrected answers a merge or a correction that is stored.
func (r *Resolver) corrected(ctx context.Context, id int64) (*model.Post, error) {
	r.svc.Boards.Forget()
	found, err := readPost(ctx, r.svc.Posts, followedID, id)
	if found == nil {
		return nil, problem.New(problem.Unavailable, "the change is stored, but the post could not be read")
	}
	return found, err
}

func checkKeys(argument string, keys []string) error {
	if len(keys) > paging.MaxSize {
		return problem.Invalid(argument, "must be at most %d, not %d", paging.MaxSize, len(keys))
	}
	return nil
}

// selected returns what the current field, which is a post or a list of them, asks for and may see.
func selected(ctx context.Context) post.Want {
	role := access.From(ctx).Role
	want := post.Want{Drafts: role == auth.Admin, Unlisted: role == auth.Stats, Untagged: true, Bare: true}
	for _, field := range generated.CollectFields(graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx).Field.Selections, []string{"Post"}) {
		want.Bodies = want.Bodies || field.Name == "body"
		want.Untagged = want.Untagged && field.Name != "tags"
		want.Bare = want.Bare && (field.Name == "viewCount" || field.Name == "id" || field.Name == "__typename")
	}
	return want
}
