package graph

import (
	"context"

	"github.com/viewrank/viewrank/graph/model"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/post"
)

func (r *Resolver) rankings(ctx context.Context, when board.When, request board.Request) ([]*model.RankingEntry, error) {
	entries, err := r.svc.Boards.Top(ctx, when, request)
	return model.RankingEntries(entries, when, request.Filter), err
}

func (r *Resolver) groups(ctx context.Context, kind board.Kind, when board.When, request board.Request) ([]*model.GroupEntry, error) {
	groups, err := r.svc.Boards.Groups(ctx, kind, when, request)
	return model.GroupEntries(groups, when), err
}

// me returns nil unless a reader is asking, and is a user.
func (r *Resolver) me(ctx context.Context) (user *post.User, err error) {
	if client := access.From(ctx); client.Role == auth.Reader {
		user, err = r.svc.Posts.UserOf(ctx, client.Subject)
	}
	return user, err
}
