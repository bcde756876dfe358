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
		if _, err := tx.ViewPending.Delete().Where(viewpending.IDIn(posts...)).Exec(ctx); err != nil {
			return err
		}
		viewed, err := tx.ViewCount.Query().Where(viewcount.IDIn(posts...)).IDs(ctx)
		if err != nil || len(viewed) == 0 {
			return err
		}
		boards, err := storedBoards(ctx, tx)
		if err != nil {
			return err
		}
		ids := make([]int64, 0, len(boards)*len(viewed))
		for _, board := range boards {
			for _, post := range viewed {
				ids = append(ids, rollupID(board, post))
			}
		}
		for chunk := range slices.Chunk(ids, rowsPerStatement) {
			if err := s.removeRollups(ctx, tx, chunk); err != nil {
				return err
			}
		}
		_, err = tx.ViewCount.Delete().Where(viewcount.IDIn(viewed...)).Exec(ctx)
		return err
	})
}

func (s *Store) removeRollups(ctx context.Context, tx *ent.Client, ids []int64) error {
	rows := " FROM view_rollups WHERE id IN (" + database.List(ids) + ")"
	var days []int64
	var id, views int64
	err := database.Each(ctx, tx, "SELECT id, views"+rows, func() {
		if board, _ := splitRollupID(id); board.Period == ranking.Daily {
			days = append(days, int64(board.Start), -views)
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
