package sqlstore

import (
	"context"
	"fmt"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/correctedday"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// TotalsIn returns the counts of the posts, as tx sees them.
func TotalsIn(ctx context.Context, tx *ent.Client, posts []int64) ([]int64, error) {
	found, err := scores(ctx, tx, ranking.Totals(), posts)
	return found.Views, err
}

// DaysAfter returns up to limit days of posts that have views, as tx sees them,
// in order of day and then post. The zero Amount precedes them all.
func DaysAfter(ctx context.Context, tx *ent.Client, after ranking.Amount, limit int) ([]ranking.Amount, error) {
	var days []ranking.Amount
	var id, views int64
	query := fmt.Sprintf("SELECT id, SUM(views) FROM ("+
		"SELECT * FROM (SELECT id, views FROM view_rollups WHERE id > %[1]d AND id < %[2]d AND views > 0 ORDER BY id LIMIT %[3]d) folded UNION ALL "+
		"SELECT day * %[4]d + id, views FROM view_pending WHERE day * %[4]d + id > %[1]d) parts GROUP BY id ORDER BY id LIMIT %[3]d",
		dayRollupID(after), dayRollupID(ranking.Amount{Day: ranking.LastDay + 1}), limit, int64(1)<<postBits)
	err := database.Each(ctx, tx, query, func() {
		board, post := splitRollupID(id)
		days = append(days, ranking.Amount{Post: post, Day: board.Start, Views: views})
	}, &id, &views)
	return days, err
}

// CorrectedDays returns each day that the admin has set, as tx sees them, with no views.
func CorrectedDays(ctx context.Context, tx *ent.Client) ([]ranking.Amount, error) {
	ids, err := tx.CorrectedDay.Query().Order(correctedday.ByID()).IDs(ctx)
	days := make([]ranking.Amount, len(ids))
	for i, id := range ids {
		days[i].Post, days[i].Day = splitPostDayID(id)
	}
	return days, err
}
