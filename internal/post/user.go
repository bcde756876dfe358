package post

import (
	"context"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/comment"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/user"
)

// User returns a user, or nil. Without drafts, it finds only those whom a public post shows.
func (s *Service) User(ctx context.Context, id int64, drafts bool) (*User, error) {
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	row, err := s.db.Read.User.Query().Where(user.ID(id)).Only(ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	shown := drafts
	public := entpost.StatusEQ(entpost.StatusPUBLISHED)
	if !shown {
		shown, err = s.db.Read.Post.Query().Where(entpost.AuthorID(id), public).Exist(ctx)
	}
	if !shown && err == nil {
		shown, err = s.db.Read.Comment.Query().Where(comment.AuthorID(id), comment.HasPostWith(public)).Exist(ctx)
	}
	if !shown {
		return nil, err
	}
	return &User{row.ID, row.Name}, nil
}

// UserOf returns the user whose own token has this subject, or nil.
func (s *Service) UserOf(ctx context.Context, subject string) (*User, error) {
	// MySQL ignores trailing spaces.
	row, err := s.db.Read.User.Query().Where(user.Subject(subject)).First(ctx)
	if err != nil || *row.Subject != subject {
		return nil, ent.MaskNotFound(err)
	}
	return &User{row.ID, row.Name}, nil
}
