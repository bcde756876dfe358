package sqlstore

import (
	"context"
	"fmt"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// summedTotal is what the ledger's total must be.
const summedTotal = "(SELECT COALESCE(SUM(views), 0) FROM view_counts) + (SELECT COALESCE(SUM(views), 0) FROM view_pending)"

// Recount sets the site's total from the posts' counts, for a transaction that holds the ledger and has written those by itself.
func Recount(ctx context.Context, tx *ent.Client) error {
	total, err := sumTotal(ctx, tx)
	if err != nil {
		return err
	}
	return tx.Ledger.Update().SetTotal(total).Exec(ctx)
}

func sumTotal(ctx context.Context, tx *ent.Client) (total int64, err error) {
	err = database.Each(ctx, tx, "SELECT "+summedTotal, func() {}, &total)
	return total, err
}

// moveTotal adds to the site's total.
func moveTotal(ctx context.Context, tx *ent.Client, views int64) error {
	if views == 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, fmt.Sprintf("UPDATE view_ledger SET total = total + (%d)", views))
	return err
}

func viewsIn(rows []timed) (views int64) {
	for _, row := range rows {
		views += row.Views
	}
	return views
}
