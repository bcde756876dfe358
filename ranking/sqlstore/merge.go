package sqlstore

import (
	"context"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Merge implements ranking.Corrector. The table post_merges says where the views go, now and
// later, since into may have been merged in its turn. What was imported stays under from's id.
func (s *Store) Merge(ctx context.Context, from, _ int64) error {
	return s.change(ctx, 0, func(tx *ent.Client) error {
		successors, err := successorsOf(ctx, tx, []int64{from})
		into := successors[from]
		if err != nil || into == 0 { // it has been deleted, and Remove follows
			return err
		}
		if err := s.mergeCorrections(ctx, tx, from, into); err != nil {
			return err
		}
		var days []timed // at 0, so that only the trend below weighs
		taken, err := s.takeViews(ctx, tx, []int64{from}, func(day ranking.Amount) { days = append(days, timed{Amount: day}) })
		if err != nil {
			return err
		}
		for _, row := range taken.pending {
			days = append(days, timed{ranking.Amount{Day: ranking.Day(row.Day), Views: row.Views}, row.At})
		}
		for i := range days {
			days[i].Post = into
		}
		if err := s.enter(ctx, tx, days); err != nil || len(taken.counts) == 0 {
			return err
		}
		return s.mergeCount(ctx, tx, taken.counts[0], into)
	})
}

// mergeCount gives into what belongs to no day: the undated views and the trend.
func (s *Store) mergeCount(ctx context.Context, tx *ent.Client, from *ent.ViewCount, into int64) error {
	counts, err := readCounts(ctx, tx, []int64{into})
	if err != nil {
		return err
	}
	if err := moveTotal(ctx, tx, from.Undated); err != nil {
		return err
	}
	return upsert{table: "view_counts", columns: []string{"id", "views", "undated", "trend"}, add: []string{"views", "undated"}, set: []string{"trend"}}.
		exec(ctx, tx, s.db, []int64{into, from.Undated, from.Undated, s.addTrends(counts[into].trend, from.Trend)})
}

func (s *Store) mergeCorrections(ctx context.Context, tx *ent.Client, from, into int64) error {
	corrections, err := takeCorrections(ctx, tx, []int64{from})
	if err != nil {
		return err
	}
	var rows []int64
	for id, removed := range corrections {
		_, day := splitPostDayID(id)
		rows = append(rows, postDayID(into, day), removed)
	}
	return s.addCorrections(ctx, tx, rows)
}

// successorsOf returns the post that each of the merged ones among posts leads to.
func successorsOf(ctx context.Context, tx *ent.Client, posts []int64) (map[int64]int64, error) {
	successors := map[int64]int64{}
	for chunk := range slices.Chunk(posts, rowsPerStatement) {
		var from, into int64
		err := database.Each(ctx, tx, "SELECT m.id, p.id FROM post_merges m JOIN posts p ON p.id = m.post_id WHERE m.id IN ("+database.List(chunk)+")",
			func() { successors[from] = into }, &from, &into)
		if err != nil {
			return nil, err
		}
	}
	return successors, nil
}
