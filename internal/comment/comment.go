// Package comment keeps signed-in readers' comments on published posts.
package comment

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/ent"
	entcomment "github.com/viewrank/viewrank/ent/comment"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/user"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/paging"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// MaxBody is the most characters in a comment.
const MaxBody = 5000

// unnamed stands for a reader whose token has no name. The subject is never shown.
const unnamed = "Reader"

// Comment is a reader's comment on a post.
type Comment struct {
	ID        int64
	Author    *post.User
	CreatedAt time.Time

	body string // of a new comment
	list *list  // of a listed one, whose body is read only if it is asked for
}

// Cursor returns the value of "after" that continues the list behind this comment.
func (c *Comment) Cursor() string { return paging.Cursor(c.ID) }

// Service reads and writes comments.
type Service struct {
	db    *database.DB
	clock clockwork.Clock
}

// NewService returns a Service on db.
func NewService(db *database.DB, clock clockwork.Clock) *Service { return &Service{db, clock} }

// Add stores a reader's comment.
func (s *Service) Add(ctx context.Context, reader auth.Caller, postID int64, body string) (*Comment, error) {
	body = strings.TrimSpace(body)
	if body == "" || utf8.RuneCountInString(body) > MaxBody {
		return nil, problem.Invalid("body", "must be 1 to %d characters", MaxBody)
	}
	author, err := s.writer(ctx, reader)
	if err != nil {
		return nil, err
	}
	public, err := s.db.Read.Post.Query().Where(entpost.ID(postID), entpost.StatusEQ(entpost.StatusPUBLISHED)).Exist(ctx)
	if err != nil || !public {
		return nil, cmp.Or(err, post.NotFound(postID))
	}
	now := s.clock.Now().UTC().Truncate(time.Microsecond)
	row, err := s.db.Write.Comment.Create().SetPostID(postID).SetAuthorID(author.ID).SetBody(body).SetCreatedAt(now).Save(ctx)
	if ent.IsConstraintError(err) {
		return nil, post.NotFound(postID)
	}
	if err != nil {
		return nil, err
	}
	return &Comment{ID: row.ID, Author: author, CreatedAt: now, body: body}, nil
}

// writer returns the reader's user. Its name follows the token's, unless it is
// also an author of posts: that name is the admin's to set.
func (s *Service) writer(ctx context.Context, reader auth.Caller) (*post.User, error) {
	name := strings.TrimSpace(reader.Name)
	find := user.Subject(reader.Subject)
	row, err := s.db.Read.User.Query().Where(find).Only(ctx)
	if ent.IsNotFound(err) {
		err = s.db.Write.User.Create().SetSubject(reader.Subject).SetName(cmp.Or(name, unnamed)).Exec(ctx)
		if err == nil || ent.IsConstraintError(err) {
			row, err = s.db.Read.User.Query().Where(find).Only(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if *row.Subject != reader.Subject { // MySQL compares text without its trailing spaces
		return nil, problem.New(problem.Forbidden, "the token's subject differs from another reader's only by trailing spaces")
	}
	if name == "" || name == row.Name {
		return &post.User{ID: row.ID, Name: row.Name}, nil
	}
	isAuthor, err := s.db.Read.Post.Query().Where(entpost.AuthorID(row.ID)).Exist(ctx)
	if err != nil || isAuthor {
		return &post.User{ID: row.ID, Name: row.Name}, err
	}
	return &post.User{ID: row.ID, Name: name}, s.db.Write.User.UpdateOneID(row.ID).SetName(name).Exec(ctx)
}

// Delete removes a comment for its writer or the admin.
func (s *Service) Delete(ctx context.Context, caller auth.Caller, id int64) error {
	query := s.db.Read.Comment.Query().Where(entcomment.ID(id)).WithAuthor()
	if caller.Role != auth.Admin {
		query.Where(entcomment.HasPostWith(entpost.StatusEQ(entpost.StatusPUBLISHED)))
	}
	row, err := query.Only(ctx)
	if err == nil && caller.Role != auth.Admin {
		if author := row.Edges.Author; author == nil || author.Subject == nil || *author.Subject != caller.Subject {
			return problem.New(problem.Forbidden, "only its writer or the admin may delete a comment")
		}
	}
	if err == nil {
		err = s.db.Write.Comment.DeleteOneID(id).Exec(ctx)
	}
	if ent.IsNotFound(err) {
		return problem.New(problem.NotFound, "there is no comment %d", id)
	}
	return err
}
