package sqlstore

import (
	"context"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/viewcount"
	"github.com/viewrank/viewrank/ent/viewpending"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Remove implements ranking.Store.
func (s *Store) Remove(ctx context.Context, posts []int64) error {
	return s.change(ctx, 0, func(tx *ent.Client) error {
		if err := forgetImports(ctx, tx, posts); err != nil {
			return err
		}
		if _, err := takeCorrections(ctx, tx, posts); err != nil {
			return err
		}
		_, err := s.takeViews(ctx, tx, posts, func(ranking.Amount) {})
		return err
	})
}

// takeViews deletes all views of the posts, and passes on each of their days. It returns their rows of view_counts and view_pending.
func (s *Store) takeViews(ctx context.Context, tx *ent.Client, posts []int64, day func(ranking.Amount)) (taken takenRows, err error) {
	if taken.pending, err = tx.ViewPending.Query().Where(viewpending.IDIn(posts...)).All(ctx); err != nil {
		return taken, err
	}
	if taken.counts, err = tx.ViewCount.Query().Where(viewcount.IDIn(posts...)).All(ctx); err != nil || len(taken.counts)+len(taken.pending) == 0 {
		return taken, err
	}
	boards, err := storedBoards(ctx, tx)
	if err != nil {
		return taken, err
	}
	var views int64
	ids := make([]int64, 0, len(boards)*len(taken.counts))
	for _, row := range taken.counts {
		views += row.Views
		for _, board := range boards {
			ids = append(ids, rollupID(board, row.ID))
		}
	}
	for _, row := range taken.pending {
		views += row.Views
	}
	for chunk := range slices.Chunk(ids, rowsPerStatement) {
		if err := s.takeRollups(ctx, tx, chunk, day); err != nil {
			return taken, err
		}
	}
	for _, table := range []string{"view_pending", "view_counts"} {
		if _, err := tx.ExecContext(ctx, "DELETE FROM "+table+" WHERE id IN ("+database.List(posts)+")"); err != nil {
			return taken, err
		}
	}
	return taken, tx.Ledger.Update().AddVersion(1).AddTotal(-views).Exec(ctx)
}

type takenRows struct {
	counts  []*ent.ViewCount
	pending []*ent.ViewPending
}

func (s *Store) takeRollups(ctx context.Context, tx *ent.Client, ids []int64, day func(ranking.Amount)) error {
	rows := " FROM view_rollups WHERE id IN (" + database.List(ids) + ")"
	var days []int64
	var id, views int64
	err := database.Each(ctx, tx, "SELECT id, views"+rows, func() {
		if board, post := splitRollupID(id); board.Period == ranking.Daily {
			days = append(days, int64(board.Start), -views)
			day(ranking.Amount{Post: post, Day: board.Start, Views: views})
		}
	}, &id, &views)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "DELETE"+rows); err != nil {
		return err
	}
	return s.addToDays(ctx, tx, days)
}

// storedBoards returns every calendar board that holds a day with views, days first.
func storedBoards(ctx context.Context, tx *ent.Client) ([]ranking.Board, error) {
	var numbers []int64
	var day ranking.Day
	err := database.Each(ctx, tx, "SELECT id FROM view_days", func() {
		boards := ranking.BoardsOf(day)
		for _, board := range boards[:ranking.Calendar] {
			numbers = append(numbers, boardNumber(board))
		}
	}, &day)
	slices.Sort(numbers)
	var boards []ranking.Board
	for _, number := range slices.Compact(numbers) {
		boards = append(boards, boardFromNumber(number))
	}
	return boards, err
}
