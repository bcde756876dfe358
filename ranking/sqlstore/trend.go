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

// A post's trend is the instant, in Unix microseconds, at which its decaying
// score falls to 1. Scores all decay alike, so that instant orders the posts at
// any time, and a row changes only when its post is read.

// minScore takes a post off the board about seven half-lives after a lone view.
const minScore = 0.01

// raiseTrend returns the trend after more views at a time in Unix milliseconds.
func (s *Store) raiseTrend(trend, views, at int64) int64 {
	if views <= 0 {
		return trend
	}
	return s.addTrends(trend, s.scaleTrend(at*1000, float64(views)))
}

// scaleTrend returns the trend of a score that is multiplied by a positive factor.
func (s *Store) scaleTrend(trend int64, factor float64) int64 {
	return trend + int64(float64(s.config.HalfLife.Microseconds())*math.Log2(factor))
}

// addTrends returns the trend of the sum of two scores.
func (s *Store) addTrends(a, b int64) int64 {
	halfLife := float64(s.config.HalfLife.Microseconds())
	later, earlier := max(a, b), min(a, b)
	return later + int64(halfLife*math.Log2(1+math.Exp2(float64(earlier-later)/halfLife)))
}

// together returns two amounts of a post and day as one, which weighs as much as both.
func (s *Store) together(a, b timed) timed {
	trend := s.raiseTrend(s.raiseTrend(0, a.Views, a.at), b.Views, b.at)
	a.Views += b.Views
	a.at = int64(math.Round((float64(trend) - float64(s.config.HalfLife.Microseconds())*math.Log2(float64(a.Views))) / 1000))
	return a
}

// Trending implements ranking.Trender.
func (s *Store) Trending(ctx context.Context, now time.Time, filter ranking.Filter, limit int) ([]ranking.Trend, error) {
	halfLife := float64(s.config.HalfLife.Microseconds())
	// The cap keeps a score finite after the half-life has been set far shorter.
	score := func(trend int64) float64 { return math.Exp2(min(float64(trend-now.UnixMicro())/halfLife, 1000)) }
	floor := now.UnixMicro() + int64(halfLife*math.Log2(minScore))

	trends := map[int64]int64{}
	err := s.db.Snapshot(ctx, func(tx *ent.Client) error {
		var row timed
		var trend int64
		query := fmt.Sprintf("SELECT c.id, c.trend FROM view_counts c JOIN posts p ON p.id = c.id "+
			"WHERE p.status = 'PUBLISHED' AND c.trend > %d%s ORDER BY c.trend DESC, c.id DESC LIMIT %d", floor, matching("c.id", filter), limit)
		if err := database.Each(ctx, tx, query, func() { trends[row.Post] = trend }, &row.Post, &trend); err != nil {
			return err
		}
		if len(trends) == limit {
			floor = trend - 1
		}
		// To pass that floor, a post needs half of its score from either its folded or its pending views.
		half := floor - int64(halfLife)
		query = fmt.Sprintf("SELECT v.id, COALESCE(c.trend, 0), v.views, v.at FROM view_pending v LEFT JOIN view_counts c ON c.id = v.id "+
			"WHERE (v.views >= %d OR c.trend >= %d) AND (SELECT status FROM posts p WHERE p.id = v.id) = 'PUBLISHED'%s",
			int64(min(score(half), 1<<53)), half, matching("v.id", filter))
		return database.Each(ctx, tx, query, func() { trends[row.Post] = s.raiseTrend(trend, row.Views, row.at) },
			&row.Post, &trend, &row.Views, &row.at)
	})

	var board []ranking.Trend
	for _, post := range slices.SortedFunc(maps.Keys(trends), func(a, b int64) int {
		return cmp.Or(cmp.Compare(trends[b], trends[a]), cmp.Compare(b, a))
	}) {
		if trends[post] > floor && len(board) < limit {
			board = append(board, ranking.Trend{Post: post, Score: score(trends[post])})
		}
	}
	return board, err
}
