package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/ranking"
)

// History implements ranking.Archive.
func (s *Store) History(ctx context.Context, posts []int64, span ranking.Span) ([][]int64, error) {
	if err := s.Fold(ctx); err != nil {
		return nil, err
	}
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
	for chunk := range slices.Chunk(ids, 5000) {
		var id, views int64
		err := database.Each(ctx, s.db.Read, "SELECT id, views FROM view_rollups WHERE id IN ("+database.List(chunk)+")", func() {
			board, post := splitRollupID(id)
			byPost[post][board.Start-span.From] = views
		}, &id, &views)
		if err != nil {
			return nil, err
		}
	}
	return histories, nil
}

// SiteHistory implements ranking.Archive.
func (s *Store) SiteHistory(ctx context.Context, span ranking.Span) ([]int64, error) {
	if err := s.Fold(ctx); err != nil {
		return nil, err
	}
	history := make([]int64, span.Days())
	var day ranking.Day
	var views int64
	err := database.Each(ctx, s.db.Read, fmt.Sprintf("SELECT id, views FROM view_days WHERE id BETWEEN %d AND %d", span.From, span.To),
		func() { history[day-span.From] = views }, &day, &views)
	return history, err
}
