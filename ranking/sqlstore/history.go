package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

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
	ids := make([]int64, 0, len(posts)*span.Days())
	for day := span.From; day <= span.To; day++ {
		for _, post := range posts {
			ids = append(ids, rollupID(ranking.Board{Period: ranking.Daily, Start: day}, post))
		}
	}
	return histories, s.db.Snapshot(ctx, func(tx *ent.Client) error {
		var id, views int64
		for chunk := range slices.Chunk(ids, 5000) {
			err := database.Each(ctx, tx, "SELECT id, views FROM view_rollups WHERE id IN ("+database.List(chunk)+")", func() {
				board, post := splitRollupID(id)
				byPost[post][board.Start-span.From] = views
			}, &id, &views)
			if err != nil {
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
