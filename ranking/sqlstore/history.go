package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// manyPosts is how many are worth a statement for each day.
const manyPosts = 50

// History implements ranking.Historian.
func (s *Store) History(ctx context.Context, posts []int64, span ranking.Span) ([][]int64, error) {
	byPost := make(map[int64][]int64, len(posts))
	histories := make([][]int64, len(posts))
	for i, post := range posts {
		if byPost[post] == nil {
			byPost[post] = make([]int64, span.Days())
		}
		histories[i] = byPost[post]
	}
	return histories, s.db.Snapshot(ctx, func(tx *ent.Client) error {
		var id, views int64
		read := func(where string) (rows int, err error) {
			err = database.Each(ctx, tx, "SELECT id, views FROM view_rollups WHERE "+where, func() {
				if board, post := splitRollupID(id); byPost[post] != nil {
					byPost[post][board.Start-span.From] = views
				}
				rows++
			}, &id, &views)
			return rows, err
		}
		// Most posts have no row on most days, so a day's rows among many posts are fewer than the ids to look up.
		scanning, most := len(posts) >= manyPosts, 3*len(posts)
		var ids []int64
		for day := span.From; day <= span.To; day++ {
			base := dayRollupID(ranking.Amount{Day: day})
			if scanning {
				rows, err := read(fmt.Sprintf("id BETWEEN %d AND %d LIMIT %d", base+slices.Min(posts), base+slices.Max(posts), most))
				if err != nil {
					return err
				}
				scanning = rows < most
			}
			for i := 0; i < len(posts) && !scanning; i++ {
				ids = append(ids, base+posts[i])
			}
		}
		for chunk := range slices.Chunk(ids, 5000) {
			if _, err := read("id IN (" + database.List(chunk) + ")"); err != nil {
				return err
			}
		}
		var day ranking.Day
		query := "SELECT v.id, v.day, v.views" + pendingIn(span, "") + " AND v.id IN (" + database.List(posts) + ")"
		return database.Each(ctx, tx, query, func() { byPost[id][day-span.From] += views }, &id, &day, &views)
	})
}

// SiteHistory implements ranking.Historian.
func (s *Store) SiteHistory(ctx context.Context, span ranking.Span) ([]int64, error) {
	history := make([]int64, span.Days())
	var day ranking.Day
	var views int64
	query := fmt.Sprintf("SELECT id, views FROM view_days WHERE id BETWEEN %d AND %d UNION ALL SELECT v.day, SUM(v.views)%s GROUP BY v.day",
		span.From, span.To, pendingIn(span, ""))
	err := database.Each(ctx, s.read, query, func() { history[day-span.From] += views }, &day, &views)
	return history, err
}
