package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// trendDays is how far back a correction looks, to tell a day's part in a trend.
const trendDays = 366

// Correct implements ranking.Corrector.
func (s *Store) Correct(ctx context.Context, amount ranking.Amount, now time.Time) error {
	return s.change(ctx, 1, func(tx *ent.Client) error {
		if _, err := s.fold(ctx, tx, fmt.Sprint("WHERE id = ", amount.Post)); err != nil {
			return err
		}
		counts, err := readCounts(ctx, tx, []int64{amount.Post})
		if err != nil || len(counts) == 0 {
			return cmp.Or(err, ranking.ErrGone)
		}
		today := ranking.DayOf(now.In(s.config.Zone))
		ids := []int64{dayRollupID(amount)}
		for day := today - trendDays; day <= today; day++ {
			ids = append(ids, dayRollupID(ranking.Amount{Post: amount.Post, Day: day}))
		}
		days, err := viewsByID(ctx, tx, "view_rollups", ids)
		if err != nil {
			return err
		}
		change := amount
		change.Views -= days[dayRollupID(amount)]
		if err := s.enter(ctx, tx, s.timeAll([]ranking.Amount{change}, now)); err != nil {
			return err
		}
		if change.Views < 0 {
			if err := tx.ViewCount.UpdateOneID(amount.Post).SetTrend(s.lowerTrend(counts[amount.Post].trend, days, amount)).Exec(ctx); err != nil {
				return err
			}
		}
		return s.addCorrections(ctx, tx, []int64{postDayID(amount.Post, amount.Day), max(0, -change.Views)})
	})
}

// lowerTrend scales a trend as if each day's views had come at one time of day. days is by rollup id, and as before the correction.
func (s *Store) lowerTrend(trend int64, days map[int64]int64, corrected ranking.Amount) int64 {
	var latest ranking.Day
	for id, views := range days {
		if board, _ := splitRollupID(id); views > 0 {
			latest = max(latest, board.Start)
		}
	}
	var before, after float64
	for id, views := range days {
		board, _ := splitRollupID(id)
		weight := math.Exp2(float64(min(board.Start-latest, 0)) * 24 / s.config.HalfLife.Hours())
		if before += weight * float64(views); board.Start == corrected.Day {
			views = corrected.Views
		}
		after += weight * float64(views)
	}
	if after == 0 {
		return 0
	}
	return s.scaleTrend(trend, after/before)
}

// addCorrections takes pairs of a postDayID and the views removed.
func (s *Store) addCorrections(ctx context.Context, tx *ent.Client, rows []int64) error {
	return upsert{table: "corrected_days", columns: []string{"id", "removed"}, add: []string{"removed"}}.exec(ctx, tx, s.db, rows)
}

// readCorrections returns the views removed from the posts' corrected days, by postDayID. The table is small.
func readCorrections(ctx context.Context, tx *ent.Client, posts []int64) (map[int64]int64, error) {
	corrections := map[int64]int64{}
	for chunk := range slices.Chunk(posts, rowsPerStatement) {
		var id, removed int64
		query := fmt.Sprintf("SELECT id, removed FROM corrected_days WHERE id >> %d IN (%s)", dayBits, database.List(chunk))
		if err := database.Each(ctx, tx, query, func() { corrections[id] = removed }, &id, &removed); err != nil {
			return nil, err
		}
	}
	return corrections, nil
}

// takeCorrections is readCorrections, and deletes them.
func takeCorrections(ctx context.Context, tx *ent.Client, posts []int64) (map[int64]int64, error) {
	corrections, err := readCorrections(ctx, tx, posts)
	if err == nil && len(corrections) > 0 {
		_, err = tx.ExecContext(ctx, "DELETE FROM corrected_days WHERE id IN ("+database.List(slices.Collect(maps.Keys(corrections)))+")")
	}
	return corrections, err
}
