package sqlstore

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Audit implements ranking.Auditor. It walks the days once, in one snapshot, and
// holds one running sum per post and period.
func (s *Store) Audit(ctx context.Context) ([]ranking.Difference, error) {
	a := &audit{}
	for period := range a.sums {
		a.sums[period] = map[int64]int64{}
	}
	err := s.db.Snapshot(ctx, func(tx *ent.Client) error {
		a.tx = tx
		return a.run(ctx)
	})
	return a.differences, err
}

type audit struct {
	tx          *ent.Client
	sums        [ranking.Calendar + 1]map[int64]int64 // by period, then post
	differences []ranking.Difference
}

func (a *audit) run(ctx context.Context) error {
	siteDays, err := a.read(ctx, "SELECT id, views FROM view_days")
	if err != nil {
		return err
	}
	stored, err := a.read(ctx, "SELECT DISTINCT board, 0 FROM view_rollups")
	if err != nil {
		return err
	}
	days := slices.Collect(maps.Keys(siteDays))
	for number := range stored {
		days = append(days, int64(boardFromNumber(number).Start))
	}
	slices.Sort(days)
	days = slices.Compact(days)

	if a.sums[ranking.AllTime], err = a.read(ctx, "SELECT id, undated FROM view_counts WHERE undated <> 0"); err != nil {
		return err
	}
	for i, day := range days {
		boards := ranking.BoardsOf(ranking.Day(day)) //nolint:gosec // It was stored as a day.
		if err := a.addDay(ctx, boards[ranking.Daily], siteDays[day]); err != nil {
			return err
		}
		for _, board := range boards[ranking.Weekly:ranking.Calendar] {
			if i+1 < len(days) && days[i+1] <= int64(board.Span().To) {
				continue
			}
			if err := a.compare(ctx, board); err != nil {
				return err
			}
		}
	}
	if err := a.compare(ctx, ranking.Totals()); err != nil || len(a.differences) > 0 {
		return err // a wrong count would only show again in the total
	}
	stored, err = a.read(ctx, "SELECT total, "+summedTotal+" FROM view_ledger")
	for got, want := range stored {
		if got != want {
			a.differences = append(a.differences, ranking.Difference{Board: ranking.Totals(), Got: got, Want: want})
		}
	}
	return err
}

func (a *audit) addDay(ctx context.Context, day ranking.Board, siteViews int64) error {
	rows, err := a.readBoard(ctx, day)
	var total int64
	for post, views := range rows {
		total += views
		for _, sums := range a.sums[ranking.Weekly:] {
			sums[post] += views
		}
	}
	if total != siteViews {
		a.differences = append(a.differences, ranking.Difference{Board: day, Got: siteViews, Want: total})
	}
	return err
}

// compare checks a board against its running sums, and starts them again.
func (a *audit) compare(ctx context.Context, board ranking.Board) error {
	rows, err := a.readBoard(ctx, board)
	sums := a.sums[board.Period]
	for post := range rows {
		sums[post] += 0
	}
	for _, post := range slices.Sorted(maps.Keys(sums)) {
		if rows[post] != sums[post] {
			a.differences = append(a.differences, ranking.Difference{Post: post, Board: board, Got: rows[post], Want: sums[post]})
		}
	}
	clear(sums)
	return err
}

func (a *audit) readBoard(ctx context.Context, board ranking.Board) (map[int64]int64, error) {
	src := sourceOf(board)
	return a.read(ctx, fmt.Sprintf("SELECT id - %d, views FROM %s WHERE id BETWEEN %[1]d AND %[3]d", src.base, src.table, src.base+1<<postBits-1))
}

func (a *audit) read(ctx context.Context, query string) (map[int64]int64, error) {
	rows := map[int64]int64{}
	var key, value int64
	return rows, database.Each(ctx, a.tx, query, func() { rows[key] = value }, &key, &value)
}
