package model

import (
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/ranking"
)

// Ranking returns the period as package ranking names it.
func (p Period) Ranking() ranking.Period {
	switch p {
	case PeriodDay:
		return ranking.Daily
	case PeriodWeek:
		return ranking.Weekly
	case PeriodMonth:
		return ranking.Monthly
	case PeriodYear:
		return ranking.Yearly
	case PeriodLast7Days:
		return ranking.Last7Days
	case PeriodLast30Days:
		return ranking.Last30Days
	default:
		return ranking.AllTime
	}
}

// RankingEntries converts a ranking.
func RankingEntries(entries []board.Entry) []*RankingEntry {
	converted := make([]*RankingEntry, len(entries))
	for i, p := range postsOf(entries) {
		converted[i] = &RankingEntry{Rank: entries[i].Rank, Views: entries[i].Views, Post: p}
	}
	return converted
}

// TrendingEntries converts the trending board.
func TrendingEntries(entries []board.Entry) []*TrendingEntry {
	converted := make([]*TrendingEntry, len(entries))
	for i, p := range postsOf(entries) {
		converted[i] = &TrendingEntry{Rank: entries[i].Rank, Score: entries[i].Score, Post: p}
	}
	return converted
}

func postsOf(entries []board.Entry) []*Post {
	counted := make([]post.Counted, len(entries))
	for i, entry := range entries {
		counted[i] = entry.Post
	}
	return Posts(counted)
}

// DayViews is one point of a history.
type DayViews struct {
	Date  ranking.Day
	Views int64
}

// History gives dates to the views of consecutive days.
func History(from ranking.Day, views []int64) []*DayViews {
	points := make([]*DayViews, len(views))
	for i, n := range views {
		points[i] = &DayViews{Date: from, Views: n}
		from++
	}
	return points
}
