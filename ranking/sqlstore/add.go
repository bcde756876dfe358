package sqlstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Add implements ranking.Store. Unknown posts are skipped.
func (s *Store) Add(ctx context.Context, amounts []ranking.Amount, at time.Time) error {
	return s.change(ctx, 1, func(tx *ent.Client) error { return s.enter(ctx, tx, s.timeAll(amounts, at)) })
}

// enter adds views that are new to the site, or with negative amounts takes some away.
func (s *Store) enter(ctx context.Context, tx *ent.Client, amounts []timed) error {
	if err := moveTotal(ctx, tx, viewsIn(amounts)); err != nil {
		return err
	}
	return s.add(ctx, tx, amounts)
}

// timed is views with the instant, in Unix milliseconds, from which their weight in a trend decays.
type timed struct {
	ranking.Amount
	at int64
}

// timeAll takes views as read at the given time, or at the end of their day if that is earlier.
func (s *Store) timeAll(amounts []ranking.Amount, at time.Time) []timed {
	rows, times := make([]timed, len(amounts)), map[ranking.Day]int64{}
	for i, amount := range amounts {
		if _, known := times[amount.Day]; !known {
			times[amount.Day] = min(at.UnixMilli(), (amount.Day + 1).Start(s.config.Zone).UnixMilli())
		}
		rows[i] = timed{amount, times[amount.Day]}
	}
	return rows
}

// postsOf returns the distinct posts, in order.
func postsOf(rows []timed) []int64 {
	posts := make([]int64, len(rows))
	for i, row := range rows {
		posts[i] = row.Post
	}
	slices.Sort(posts)
	return slices.Compact(posts)
}

// count is a post's row of view_counts.
type count struct {
	views, trend int64
	changed      bool
}

// add is the one place where dated views enter counts and rollups. The site's total must hold them already.
func (s *Store) add(ctx context.Context, tx *ent.Client, amounts []timed) error {
	posts := postsOf(amounts)
	counts, err := readCounts(ctx, tx, posts)
	if err != nil {
		return err
	}

	type dayInfo struct {
		boards [ranking.Calendar + 1]ranking.Board
		views  int64
	}
	days := map[ranking.Day]*dayInfo{}
	var strays []timed
	rollups := make(map[int64]int64, len(posts)*ranking.Calendar)
	for _, amount := range amounts {
		c, exists := counts[amount.Post]
		if !exists {
			strays = append(strays, amount)
		}
		if !exists || amount.Views == 0 {
			continue
		}
		day := days[amount.Day]
		if day == nil {
			day = &dayInfo{boards: ranking.BoardsOf(amount.Day)}
			days[amount.Day] = day
		}
		day.views += amount.Views
		counts[amount.Post] = count{c.views + amount.Views, s.raiseTrend(c.trend, amount.Views, amount.at), true}
		for _, board := range day.boards[:ranking.Calendar] {
			rollups[rollupID(board, amount.Post)] += amount.Views
		}
	}

	var dayRows []int64
	for day, info := range days {
		dayRows = append(dayRows, int64(day), info.views)
	}
	if err := s.addToDays(ctx, tx, dayRows); err != nil {
		return err
	}
	if err := s.addToRollups(ctx, tx, rollups); err != nil {
		return err
	}
	if err := s.writeCounts(ctx, tx, posts, counts); err != nil {
		return err
	}
	return s.addStrays(ctx, tx, strays)
}

// addStrays takes views of posts that do not exist. A merged post's go to its successor, and the others
// leave the site's total. A Buffer has counted them otherwise, so the version rises.
func (s *Store) addStrays(ctx context.Context, tx *ent.Client, strays []timed) error {
	if len(strays) == 0 {
		return nil
	}
	successors, err := successorsOf(ctx, tx, postsOf(strays))
	if err != nil {
		return err
	}
	var passed []timed
	for _, stray := range strays {
		if into := successors[stray.Post]; into != 0 {
			stray.Post = into
			passed = append(passed, stray)
		}
	}
	if err := tx.Ledger.Update().AddVersion(1).AddTotal(viewsIn(passed) - viewsIn(strays)).Exec(ctx); err != nil {
		return err
	}
	return s.add(ctx, tx, passed)
}

func readCounts(ctx context.Context, tx *ent.Client, posts []int64) (map[int64]count, error) {
	counts := make(map[int64]count, len(posts))
	for chunk := range slices.Chunk(posts, rowsPerStatement) {
		var post int64
		var c count
		err := database.Each(ctx, tx, "SELECT p.id, COALESCE(c.views, 0), COALESCE(c.trend, 0) FROM posts p "+
			"LEFT JOIN view_counts c ON c.id = p.id WHERE p.id IN ("+database.List(chunk)+")",
			func() { counts[post] = c }, &post, &c.views, &c.trend)
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}

func (s *Store) writeCounts(ctx context.Context, tx *ent.Client, posts []int64, counts map[int64]count) error {
	rows := make([]int64, 0, 3*len(posts))
	for _, post := range posts {
		if c := counts[post]; c.changed {
			rows = append(rows, post, c.views, c.trend)
		}
	}
	return upsert{table: "view_counts", columns: []string{"id", "views", "trend"}, set: []string{"views", "trend"}}.
		exec(ctx, tx, s.db, rows)
}

func (s *Store) addToRollups(ctx context.Context, tx *ent.Client, rollups map[int64]int64) error {
	rows := make([]int64, 0, 4*len(rollups))
	for _, id := range slices.Sorted(maps.Keys(rollups)) {
		board, post := splitRollupID(id)
		rows = append(rows, id, boardNumber(board), post, rollups[id])
	}
	return upsert{table: "view_rollups", columns: []string{"id", "board", "post_id", "views"}, add: []string{"views"}}.
		exec(ctx, tx, s.db, rows)
}

// addToDays takes pairs of a day and its views.
func (s *Store) addToDays(ctx context.Context, tx *ent.Client, rows []int64) error {
	return upsert{table: "view_days", columns: []string{"id", "views"}, add: []string{"views"}}.
		exec(ctx, tx, s.db, rows)
}
