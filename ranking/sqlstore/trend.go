package sqlstore

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/viewrank/viewrank/internal/database"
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
	halfLife := float64(s.config.HalfLife.Microseconds())
	added := at*1000 + int64(halfLife*math.Log2(float64(views)))
	later, earlier := max(trend, added), min(trend, added)
	return later + int64(halfLife*math.Log2(1+math.Exp2(float64(earlier-later)/halfLife)))
}

// Trending implements ranking.Archive.
func (s *Store) Trending(ctx context.Context, now time.Time, tag int64, limit int) ([]ranking.Trend, error) {
	if err := s.Fold(ctx); err != nil {
		return nil, err
	}
	halfLife := float64(s.config.HalfLife.Microseconds())
	query := fmt.Sprintf("SELECT c.id, c.trend FROM view_counts c JOIN posts p ON p.id = c.id "+
		"WHERE p.status = 'PUBLISHED' AND c.trend > %d%s ORDER BY c.trend DESC, c.id DESC LIMIT %d",
		now.UnixMicro()+int64(halfLife*math.Log2(minScore)), tagged("c.id", tag), limit)
	var trends []ranking.Trend
	var post, trend int64
	err := database.Each(ctx, s.db.Read, query, func() {
		// The cap keeps a score finite after the half-life has been set far shorter.
		trends = append(trends, ranking.Trend{Post: post, Score: math.Exp2(min(float64(trend-now.UnixMicro())/halfLife, 1000))})
	}, &post, &trend)
	return trends, err
}
