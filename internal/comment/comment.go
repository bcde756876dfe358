// Package comment keeps signed-in readers' comments on published posts.
package comment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/ent"
	entcomment "github.com/viewrank/viewrank/ent/comment"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/user"
	"github.com/viewrank/viewrank/internal/auth"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/internal/page"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
)

// MaxBody is the most characters in a comment.
const MaxBody = 5000

// unnamed stands for a reader whose token has no name. The subject is never shown.
const unnamed = "Reader"

// Comment is a reader's comment on a post.
type Comment struct {
	ID        int64
	Body      string
	Author    *post.User
	CreatedAt time.Time
}

// Cursor returns the value of "after" that continues the list behind this comment.
func (c *Comment) Cursor() string { return page.Cursor(c.ID) }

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
	return &Comment{row.ID, body, author, now}, nil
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

// Page is a part of one post's comments.
type Page struct {
	Comments []*Comment
	More     bool
}

// List returns, for each post, up to first comments after the cursor, oldest first. It takes one statement.
func (s *Service) List(ctx context.Context, posts []int64, first int, after *string) ([]Page, error) {
	if err := page.CheckSize("first", first); err != nil {
		return nil, err
	}
	var start int64
	if after != nil {
		if err := page.ReadCursor(*after, &start); err != nil {
			return nil, err
		}
	}
	byPost := make(map[int64][]*Comment, len(posts))
	var (
		c      Comment
		author post.User
		postID int64
	)
	// Each part reads only the index entries that it returns. A list has at most 1,000 posts.
	var groups []string
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(posts))), 100) { // SQLite allows 500 parts in a UNION
		parts := make([]string, len(chunk))
		for i, id := range chunk {
			parts[i] = fmt.Sprintf("SELECT id FROM (SELECT id FROM comments WHERE post_id = %d AND id > %d ORDER BY id LIMIT %d) one", id, start, first+1)
		}
		groups = append(groups, "SELECT id FROM ("+strings.Join(parts, " UNION ALL ")+") many")
	}
	query := "SELECT c.post_id, c.id, c.body, c.created_at, COALESCE(u.id, 0), COALESCE(u.name, '') FROM (" + strings.Join(groups, " UNION ALL ") +
		") wanted JOIN comments c ON c.id = wanted.id LEFT JOIN users u ON u.id = c.author_id ORDER BY c.id"
	err := database.Each(ctx, s.db.Read, query, func() {
		if c.Author = nil; author.ID != 0 {
			c.Author = new(author)
		}
		byPost[postID] = append(byPost[postID], new(c))
	}, &postID, &c.ID, &c.Body, &c.CreatedAt, &author.ID, &author.Name)
	pages := make([]Page, len(posts))
	for i, id := range posts {
		comments := byPost[id]
		pages[i] = Page{comments[:min(first, len(comments))], len(comments) > first}
	}
	return pages, err
}

// Totals counts each post's comments.
func (s *Service) Totals(ctx context.Context, posts []int64) ([]int, error) {
	byPost := make(map[int64]int, len(posts))
	var postID int64
	var total int
	err := database.Each(ctx, s.db.Read, "SELECT post_id, COUNT(*) FROM comments WHERE post_id IN ("+database.List(posts)+") GROUP BY post_id",
		func() { byPost[postID] = total }, &postID, &total)
	totals := make([]int, len(posts))
	for i, id := range posts {
		totals[i] = byPost[id]
	}
	return totals, err
}
