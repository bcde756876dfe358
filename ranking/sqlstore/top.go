package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/ranking"
)

const (
	// maxLookups is how many rows are worth fetching by id rather than by a scan.
	maxLookups = 100_000
	// depthFactor is how much deeper than the wanted length each board is read for leaders.
	depthFactor = 4
)

// Top implements ranking.Archive.
func (s *Store) Top(ctx context.Context, selection ranking.Selection, limit int) (entries []ranking.Entry, err error) {
	boards := []ranking.Board{ranking.Totals()}
	if selection.Span != ranking.Totals().Span() {
		boards = selection.Span.Cover()
	}
	if len(boards) == 1 && selection.Tag == 0 {
		return s.Range(ctx, boards[0], 0, limit)
	}
	if err := s.Fold(ctx); err != nil {
		return nil, err
	}
	err = s.db.Snapshot(ctx, func(tx *ent.Client) error {
		entries, err = sum{tx, boards, selection.Tag, limit}.top(ctx)
		return err
	})
	return entries, err
}

// sum ranks posts by their views on several boards together.
type sum struct {
	tx     *ent.Client
	boards []ranking.Board // calendar boards, or all time alone
	tag    int64
	limit  int
}

// top tries the cheap ways first: summing only a small tag's posts, or only each board's leaders.
func (s sum) top(ctx context.Context) ([]ranking.Entry, error) {
	most := maxLookups / len(s.boards)
	if s.tag != 0 {
		var posts []int64
		var post int64
		query := fmt.Sprintf("SELECT post_id FROM post_tags WHERE tag_id = %d LIMIT %d", s.tag, most+1)
		if err := database.Each(ctx, s.tx, query, func() { posts = append(posts, post) }, &post); err != nil {
			return nil, err
		}
		if len(posts) <= most {
			return s.among(ctx, posts)
		}
	}
	if s.limit <= most/depthFactor {
		posts, ceiling, err := s.leaders(ctx, depthFactor*s.limit)
		if err != nil {
			return nil, err
		}
		if len(posts) <= most {
			entries, err := s.among(ctx, posts)
			if err != nil || ceiling == 0 || len(entries) == s.limit && entries[s.limit-1].Views > ceiling {
				return entries, err
			}
		}
	}
	return s.scan(ctx)
}

// leaders returns the posts among the first depth of any board, and the most views that any other post can have.
func (s sum) leaders(ctx context.Context, depth int) (posts []int64, ceiling int64, err error) {
	for _, board := range s.boards {
		src := sourceOf(board)
		first, err := readEntries(ctx, s.tx, 0, src.ranked(tagged(src.post, s.tag), 0, depth))
		if err != nil {
			return nil, 0, err
		}
		for _, entry := range first {
			posts = append(posts, entry.Post)
		}
		if len(first) == depth {
			ceiling += first[depth-1].Views
		}
	}
	slices.Sort(posts)
	return slices.Compact(posts), ceiling, nil
}

func (s sum) among(ctx context.Context, posts []int64) ([]ranking.Entry, error) {
	entries := make([]ranking.Entry, len(posts))
	for _, board := range s.boards {
		for from := 0; from < len(posts); from += rowsPerStatement {
			chunk := posts[from:min(from+rowsPerStatement, len(posts))]
			found, err := scores(ctx, s.tx, board, chunk, false)
			if err != nil {
				return nil, err
			}
			for i, post := range chunk {
				entries[from+i].Post = post
				entries[from+i].Views += found.Views[i]
			}
		}
	}
	entries = slices.DeleteFunc(entries, func(e ranking.Entry) bool { return e.Views <= 0 })
	slices.SortFunc(entries, ranking.Order)
	entries = slices.Clone(entries[:min(s.limit, len(entries))])
	for i := range entries {
		entries[i].Rank = i + 1
	}
	return entries, nil
}

func (s sum) scan(ctx context.Context) ([]ranking.Entry, error) {
	if src := sourceOf(s.boards[0]); len(s.boards) == 1 {
		return readEntries(ctx, s.tx, 0, src.ranked(tagged(src.post, s.tag), 0, s.limit))
	}
	// The index on (board, views) ends in the id, so this reads no table row.
	post := fmt.Sprintf("(view_rollups.id & %d)", 1<<postBits-1)
	return readEntries(ctx, s.tx, 0, fmt.Sprintf("SELECT %s AS post, SUM(views) AS total FROM view_rollups WHERE board IN (%s) AND views > 0%s "+
		"GROUP BY post ORDER BY total DESC, post DESC LIMIT %d", post, boardList(s.boards), tagged(post, s.tag), s.limit))
}

// tagged continues a WHERE clause, to keep the posts under a tag. As a scalar
// subquery it cannot draw the planner away from the order of the outer index.
func tagged(post string, tag int64) string {
	if tag == 0 {
		return ""
	}
	return fmt.Sprintf(" AND (SELECT 1 FROM post_tags t WHERE t.tag_id = %d AND t.post_id = %s) = 1", tag, post)
}
