package model

import (
	"time"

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

// When names the days of this period that hold date, or today. p may be nil.
func (p *Period) When(date *ranking.Day) board.When {
	if p == nil {
		return board.When{Date: date}
	}
	return board.When{Period: new(p.Ranking()), Date: date}
}

// BoardFilter is the argument filter.
type BoardFilter struct {
	AnyTag, WithoutTags []string
	AuthorID            *int64
	PublishedSince      *time.Time
}

// With joins the filter, which may be nil, and the argument tag.
func (f *BoardFilter) With(tag *string) board.Filter {
	if f == nil {
		return board.Filter{Tag: tag}
	}
	return board.Filter{Tag: tag, AnyTag: f.AnyTag, WithoutTags: f.WithoutTags, AuthorID: f.AuthorID, PublishedSince: f.PublishedSince}
}

// Board is which board an entry is on.
type Board struct {
	When   board.When
	Filter board.Filter
	Name   Load // tells it from the other boards on which the post's siblings are
}

// RankingEntry is a post's place.
type RankingEntry struct {
	Rank  int
	Views int64
	Post  *Post
	On    *Board
}

// RankingEntries converts a ranking.
func RankingEntries(entries []board.Entry, when board.When, filter board.Filter) []*RankingEntry {
	converted, on := make([]*RankingEntry, len(entries)), &Board{When: when, Filter: filter}
	for i, p := range postsOf(entries) {
		converted[i] = &RankingEntry{entries[i].Rank, entries[i].Views, p, on}
	}
	return converted
}

// GroupEntry is an author's or a tag's place.
type GroupEntry struct {
	board.Group
	When board.When
}

// GroupEntries converts a board of authors or tags.
func GroupEntries(groups []board.Group, when board.When) []*GroupEntry {
	converted := make([]*GroupEntry, len(groups))
	for i, group := range groups {
		converted[i] = &GroupEntry{group, when}
	}
	return converted
}

// Rank returns nil for no place.
func Rank(rank int) *int {
	if rank == 0 {
		return nil
	}
	return &rank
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
