package sqlstore

import (
	"context"
	"fmt"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/ranking"
)

// TotalsIn returns the counts of the posts that have one, as tx sees them.
func TotalsIn(ctx context.Context, tx *ent.Client, posts []int64) (map[int64]int64, error) {
	return viewsByID(ctx, tx, "view_counts", posts)
}

// DaysAfter returns up to limit days of posts that have views, as tx sees them,
// in order of day and then post. The zero Amount precedes them all.
func DaysAfter(ctx context.Context, tx *ent.Client, after ranking.Amount, limit int) ([]ranking.Amount, error) {
	var days []ranking.Amount
	var id, views int64
	query := fmt.Sprintf("SELECT id, views FROM view_rollups WHERE id > %d AND id < %d AND views > 0 ORDER BY id LIMIT %d",
		dayRollupID(after), dayRollupID(ranking.Amount{Day: ranking.LastDay + 1}), limit)
	err := database.Each(ctx, tx, query, func() {
		board, post := splitRollupID(id)
		days = append(days, ranking.Amount{Post: post, Day: board.Start, Views: views})
	}, &id, &views)
	return days, err
}
