package sqlstore

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/ranking"
)

// Views that come straight to SQL are committed to view_pending, which is small
// and has no index: a view there costs one page, where its total and rollups
// cost ten or more. Counts include that table, and all else folds it in first.

// Fold implements ranking.Ledger.
func (s *Store) Fold(ctx context.Context) error {
	pending := false
	err := database.Each(ctx, s.db.Read, "SELECT 1 FROM view_pending LIMIT 1", func() {}, &pending)
	if err != nil || !pending {
		return err
	}
	_, _, err = s.folds.Do(ctx)
	return err
}

func (s *Store) foldShared(ctx context.Context, _ []struct{}) (struct{}, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return struct{}{}, s.change(ctx, 0, func(tx *ent.Client) error { return s.fold(ctx, tx) })
}

func (s *Store) fold(ctx context.Context, tx *ent.Client) error {
	var (
		amounts    []ranking.Amount
		amount     ranking.Amount
		at, latest int64
	)
	err := database.Each(ctx, tx, "SELECT id, day, views, at FROM view_pending", func() {
		amounts, latest = append(amounts, amount), max(latest, at)
	}, &amount.Post, &amount.Day, &amount.Views, &at)
	if err != nil || len(amounts) == 0 {
		return err
	}
	if err := s.add(ctx, tx, amounts, time.UnixMilli(latest)); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "DELETE FROM view_pending")
	return err
}

// addPending stores the counted views of a call. The table must hold no other day.
func (s *Store) addPending(ctx context.Context, tx *ent.Client, call *ranking.Call, verdicts []byte) error {
	rows := make([]int64, 0, 4*len(call.Views))
	for i, view := range call.Views {
		if verdicts[i] == counted {
			rows = append(rows, view.Post, int64(call.Day), 1, view.At)
		}
	}
	return upsert{table: "view_pending", columns: []string{"id", "day", "views", "at"}, add: []string{"views"}, set: []string{"at"}}.
		exec(ctx, tx, s.db.Dialect, rows)
}
