package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Counted views are committed to view_pending, which has a row per post and no
// secondary index: that is far cheaper than its total and four rollups. Every read includes
// that table, so folding it into the others changes no answer, and only makes reads quicker.

// foldsPerBatch is how many posts a flush folds. A quiet site thus leaves nothing
// pending, and on a busy one a rarely read post is folded once for many flushes.
const foldsPerBatch = 1000

const (
	// Views wait for a transaction of Fold, so while they arrive it takes few posts,
	// and then leaves the database to them for restFactor times as long as it took.
	shortestFold, restFactor = 150, 15
	// Otherwise it takes a hundredth of what is pending, or a large backlog would spend its time on commits.
	usualFold, longestFold = 500, 10_000
)

// addPending stores views that were read at the given time.
func (s *Store) addPending(ctx context.Context, tx *ent.Client, amounts []ranking.Amount, at time.Time) error {
	added := s.timeAll(amounts, at)
	slices.SortFunc(added, func(a, b timed) int { return cmp.Or(cmp.Compare(a.Post, b.Post), cmp.Compare(a.Day, b.Day)) })
	for part := range slices.Chunk(added, rowsPerStatement) {
		if err := s.addPendingPart(ctx, tx, part); err != nil {
			return err
		}
	}
	return moveTotal(ctx, tx, viewsIn(added))
}

func (s *Store) addPendingPart(ctx context.Context, tx *ent.Client, added []timed) error {
	posts := postsOf(added)
	held := make(map[int64]timed, len(posts))
	var row timed
	err := database.Each(ctx, tx, "SELECT p.id, COALESCE(v.day, 0), COALESCE(v.views, 0), COALESCE(v.at, 0) FROM posts p "+
		"LEFT JOIN view_pending v ON v.id = p.id WHERE p.id IN ("+database.IDs(posts)+")",
		func() { held[row.Post] = row }, &row.Post, &row.Day, &row.Views, &row.at)
	if err != nil {
		return err
	}
	var displaced []timed // a post's row holds one day, and a post that is gone has none
	for _, next := range added {
		switch before, exists := held[next.Post]; {
		case !exists:
			displaced = append(displaced, next)
			continue
		case before.Views > 0 && before.Day == next.Day:
			next = s.together(before, next)
		case before.Views > 0:
			displaced = append(displaced, before)
		}
		held[next.Post] = next
	}
	if err := s.add(ctx, tx, displaced); err != nil {
		return err
	}
	rows := make([]int64, 0, 4*len(posts))
	for _, post := range posts {
		if row, exists := held[post]; exists {
			rows = append(rows, post, int64(row.Day), row.Views, row.at)
		}
	}
	return upsert{table: "view_pending", columns: []string{"id", "day", "views", "at"}, set: []string{"day", "views", "at"}}.
		exec(ctx, tx, s.db, rows)
}

// Fold implements ranking.Folder. It passes over the posts once, in short transactions.
func (s *Store) Fold(ctx context.Context) error {
	var after, last, pending int64
	err := database.Each(ctx, s.read, "SELECT COALESCE(MAX(id), 0), COUNT(*) FROM view_pending", func() {}, &last, &pending)
	idleStep := int(min(max(pending/100, usualFold), longestFold))
	for step := shortestFold; err == nil && after < last; {
		began, calls := time.Now(), s.calls.Load()
		err = s.change(ctx, 0, func(tx *ent.Client) error {
			posts, err := s.fold(ctx, tx, fmt.Sprintf("WHERE id > %d ORDER BY id LIMIT %d", after, step))
			if after = last; len(posts) == step {
				after = posts[len(posts)-1]
			}
			return err
		})
		step = idleStep
		if err == nil && after < last && s.calls.Load() != calls {
			step = shortestFold
			select {
			case <-time.After(min(restFactor*time.Since(began), time.Second)):
			case <-ctx.Done():
			}
		}
	}
	return err
}

// fold moves the pending rows that a clause chooses, and returns their posts in order.
func (s *Store) fold(ctx context.Context, tx *ent.Client, clause string) ([]int64, error) {
	var rows []timed
	var row timed
	err := database.Each(ctx, tx, "SELECT id, day, views, at FROM view_pending "+clause,
		func() { rows = append(rows, row) }, &row.Post, &row.Day, &row.Views, &row.at)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	if err := s.add(ctx, tx, rows); err != nil {
		return nil, err
	}
	posts := postsOf(rows)
	_, err = tx.ExecContext(ctx, "DELETE FROM view_pending WHERE id IN ("+database.List(posts)+")")
	return posts, err
}

// pendingIn is the FROM clause for the pending rows, named v, of some days.
func pendingIn(span ranking.Span, joins string) string {
	return fmt.Sprintf(" FROM view_pending v %s WHERE v.day BETWEEN %d AND %d", joins, span.From, span.To)
}

// pendingOf is the query for some posts' ids and pending views on some days.
func pendingOf(span ranking.Span, posts []int64) string {
	return "SELECT v.id, v.views" + pendingIn(span, "") + " AND v.id IN (" + database.IDs(posts) + ")"
}
