package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

const (
	// maxLookups is how many rows are worth fetching by id rather than by a scan.
	maxLookups = 100_000
	// fewPosts is how many are quicker to sum than to search each board for.
	fewPosts = 5000
	// depthFactor is how much deeper than the wanted length each board is read for leaders.
	depthFactor = 4
)

// Top implements ranking.Store.
func (s *Store) Top(ctx context.Context, selection ranking.Selection, limit int) (entries []ranking.Entry, err error) {
	boards := []ranking.Board{ranking.Totals()}
	if selection.Span != ranking.Totals().Span() {
		boards = selection.Span.Cover()
	}
	if len(boards) == 1 && limit < ranking.Whole && selection.Filter.IsZero() {
		return first(ctx, s.read, boards[0], selection.Filter, limit)
	}
	err = s.db.Snapshot(ctx, func(tx *ent.Client) error {
		entries, err = sum{tx, selection.Span, boards, selection.Filter, limit}.top(ctx)
		return err
	})
	return entries, err
}

// sum ranks posts by their views on several boards together.
type sum struct {
	tx     *ent.Client
	span   ranking.Span
	boards []ranking.Board // those that cover the span, or all time alone
	filter ranking.Filter
	limit  int
}

// top tries the cheap ways first: summing only the few posts that a filter keeps, or only each board's leaders.
func (s sum) top(ctx context.Context) ([]ranking.Entry, error) {
	most := maxLookups / len(s.boards)
	if posts, all, err := kept(ctx, s.tx, s.filter, min(most, fewPosts)); err != nil {
		return nil, err
	} else if all {
		return s.among(ctx, posts)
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
	if posts, all, err := kept(ctx, s.tx, s.filter, most); err != nil {
		return nil, err
	} else if all {
		return s.among(ctx, posts)
	}
	return s.scan(ctx)
}

// leaders returns the posts among the first depth of any board or of the pending
// views, and the most views that any other post can have.
func (s sum) leaders(ctx context.Context, depth int) (posts []int64, ceiling int64, err error) {
	queries := []string{fmt.Sprintf("%s ORDER BY v.views DESC LIMIT %d", s.pending(), depth)}
	for _, board := range s.boards {
		queries = append(queries, sourceOf(board).ranked(s.filter, depth))
	}
	for _, query := range queries {
		leading, err := readEntries(ctx, s.tx, query)
		if err != nil {
			return nil, 0, err
		}
		for _, entry := range leading {
			posts = append(posts, entry.Post)
		}
		if len(leading) == depth {
			ceiling += leading[depth-1].Views
		}
	}
	slices.Sort(posts)
	return slices.Compact(posts), ceiling, nil
}

func (s sum) pending() string {
	return "SELECT v.id, v.views" + pendingIn(s.span, "") + matching("v.id", s.filter)
}

func (s sum) among(ctx context.Context, posts []int64) ([]ranking.Entry, error) {
	sums := make(map[int64]int64, len(posts))
	for chunk := range slices.Chunk(posts, rowsPerStatement) {
		queries := []string{pendingOf(s.span, chunk)}
		for _, board := range s.boards {
			queries = append(queries, sourceOf(board).of(chunk))
		}
		var post, views int64
		for _, query := range queries {
			if err := database.Each(ctx, s.tx, query, func() { sums[post] += views }, &post, &views); err != nil {
				return nil, err
			}
		}
	}
	entries := make([]ranking.Entry, 0, len(sums))
	for post, views := range sums {
		if views > 0 {
			entries = append(entries, ranking.Entry{Post: post, Views: views})
		}
	}
	return ranking.Best(entries, s.limit), nil
}

func (s sum) scan(ctx context.Context) ([]ranking.Entry, error) {
	if len(s.boards) == 1 && s.limit == ranking.Whole {
		return s.whole(ctx, sourceOf(s.boards[0]))
	}
	if len(s.boards) == 1 {
		return first(ctx, s.tx, s.boards[0], s.filter, s.limit)
	}
	// The index on (board, views) ends in the id, so this reads no table row.
	post := fmt.Sprintf("(view_rollups.id & %d)", 1<<postBits-1)
	return readEntries(ctx, s.tx, fmt.Sprintf("SELECT post, SUM(views) AS total FROM "+
		"(SELECT %s AS post, views FROM view_rollups WHERE board IN (%s) AND views > 0%s UNION ALL %s) parts "+
		"GROUP BY post ORDER BY total DESC, post DESC LIMIT %d", post, boardList(s.boards), matching(post, s.filter), s.pending(), s.limit))
}

// whole reads one board in the order of its index, which leaves only the posts with pending views out of place.
func (s sum) whole(ctx context.Context, src source) ([]ranking.Entry, error) {
	pending := map[int64]int64{}
	var post, views int64
	if err := database.Each(ctx, s.tx, s.pending(), func() { pending[post] = views }, &post, &views); err != nil {
		return nil, err
	}
	entries, err := readEntries(ctx, s.tx, src.ranked(s.filter, s.limit))
	if err != nil || len(pending) == 0 {
		return entries, err
	}
	for i, entry := range entries {
		entries[i].Views += pending[entry.Post]
		delete(pending, entry.Post)
	}
	for post, views := range pending {
		entries = append(entries, ranking.Entry{Post: post, Views: views})
	}
	return ranking.Best(entries, s.limit), nil
}
