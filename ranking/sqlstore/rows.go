package sqlstore

import (
	"fmt"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// A rollup's id is its board's number above its post's id. The table thus needs
// no second index to find a row, and a board's rows lie together in post order.
const (
	postBits = 40
	dayBits  = 20
)

func boardNumber(board ranking.Board) int64 {
	return int64(board.Period)<<dayBits | int64(board.Start)
}

func boardFromNumber(number int64) ranking.Board {
	return ranking.Board{Period: ranking.Period(number >> dayBits), Start: ranking.Day(number & (1<<dayBits - 1))} //nolint:gosec // Both fit.
}

func rollupID(board ranking.Board, post int64) int64 { return boardNumber(board)<<postBits | post }

func splitRollupID(id int64) (ranking.Board, int64) {
	return boardFromNumber(id >> postBits), id & (1<<postBits - 1)
}

// postDayID keeps a post's rows together, in imported_days and corrected_days.
func postDayID(post int64, day ranking.Day) int64 { return post<<dayBits | int64(day) }

func splitPostDayID(id int64) (int64, ranking.Day) {
	return id >> dayBits, ranking.Day(id & (1<<dayBits - 1))
}

func boardList(boards []ranking.Board) string {
	numbers := make([]int64, len(boards))
	for i, board := range boards {
		numbers[i] = boardNumber(board)
	}
	return database.List(numbers)
}

// source is where a board's rows are. In either table they are ordered by
// (views, id) through an index, and a row's id is base plus its post's id.
type source struct {
	table, where string
	base         int64
	post         string // the expression for a row's post
}

func sourceOf(board ranking.Board) source {
	if board.Period == ranking.AllTime {
		return source{table: "view_counts", where: "views > 0", post: "view_counts.id"}
	}
	base := rollupID(board, 0)
	return source{"view_rollups", fmt.Sprintf("board = %d AND views > 0", boardNumber(board)), base, fmt.Sprintf("view_rollups.id - %d", base)}
}

// ranked is the query for the first posts that a filter keeps, by their folded views.
func (s source) ranked(filter ranking.Filter, limit int) string {
	return fmt.Sprintf("SELECT %s AS post, views FROM %s WHERE %s%s ORDER BY views DESC, id DESC LIMIT %d", s.post, s.table, s.where, matching(s.post, filter), limit)
}

// viewsAt is the expression for the folded views at a rank, which are 0 past the last.
func (s source) viewsAt(rank int) string {
	return fmt.Sprintf("COALESCE((SELECT views FROM %s WHERE %s ORDER BY views DESC LIMIT 1 OFFSET %d), 0)", s.table, s.where, rank-1)
}

// of is the query for some posts' ids and folded views.
func (s source) of(posts []int64) string {
	ids := make([]int64, len(posts))
	for i, post := range posts {
		ids[i] = s.base + post
	}
	return fmt.Sprintf("SELECT %s, views FROM %s WHERE id IN (%s)", s.post, s.table, database.IDs(ids))
}

// besidePending joins each pending row to its post's row, named b.
func (s source) besidePending() string {
	return fmt.Sprintf("LEFT JOIN %s b ON b.id = %d + v.id", s.table, s.base)
}
