// Package board answers rankings with their posts, and checks what callers ask for.
package board

import (
	"context"

	"github.com/viewrank/viewrank/internal/page"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/ranking"
)

// MaxHistoryDays is the longest history that can be asked for.
const MaxHistoryDays = 3660

// Entry is a published post's place on a board.
type Entry struct {
	Rank  int
	Views int64   // on a ranking
	Score float64 // on the trending board
	Post  post.Counted
}

// Page chooses a part of a board.
type Page struct {
	Tag           *string // a name
	Offset, Limit int
}

// Service reads boards.
type Service struct {
	posts   *post.Service
	counter *ranking.Service
}

// NewService returns a Service.
func NewService(posts *post.Service, counter *ranking.Service) *Service {
	return &Service{posts, counter}
}

// OfPeriod returns the board of the period that holds day, or today.
func (s *Service) OfPeriod(ctx context.Context, period ranking.Period, day *ranking.Day, p Page) ([]Entry, error) {
	return s.top(ctx, p, func(tag int64) ranking.Question { return s.ask(period, day, tag) })
}

// Between returns the board of a span of days.
func (s *Service) Between(ctx context.Context, span ranking.Span, p Page) ([]Entry, error) {
	if err := checkOrder(span); err != nil {
		return nil, err
	}
	return s.top(ctx, p, func(tag int64) ranking.Question { return ranking.Between(span, tag) })
}

// Trending returns what is being read now.
func (s *Service) Trending(ctx context.Context, tag *string, limit int) ([]Entry, error) {
	return s.read(ctx, Page{Tag: tag, Limit: limit}, func(tag int64) (entries []Entry, picked post.Picked, err error) {
		trends, err := s.counter.Trending(ctx, tag, limit)
		if err != nil {
			return nil, picked, err
		}
		for _, trend := range trends {
			entries, picked.IDs = append(entries, Entry{Score: trend.Score}), append(picked.IDs, trend.Post)
		}
		picked.Counts, picked.Catalog, err = s.counter.Counts(ctx, picked.IDs)
		return entries, picked, err
	})
}

// Places returns each post's place on the board of the period that holds day, or today.
func (s *Service) Places(ctx context.Context, period ranking.Period, day *ranking.Day, posts []int64) ([]ranking.Entry, error) {
	return s.counter.Places(ctx, s.ask(period, day, 0), posts)
}

// History returns each post's views on each day.
func (s *Service) History(ctx context.Context, posts []int64, span ranking.Span) ([][]int64, error) {
	if err := checkHistory(span); err != nil {
		return nil, err
	}
	return s.counter.History(ctx, posts, span)
}

// SiteHistory returns the whole site's views on each day.
func (s *Service) SiteHistory(ctx context.Context, span ranking.Span) ([]int64, error) {
	if err := checkHistory(span); err != nil {
		return nil, err
	}
	return s.counter.SiteHistory(ctx, span)
}

func (s *Service) ask(period ranking.Period, day *ranking.Day, tag int64) ranking.Question {
	if day == nil {
		return s.counter.Ask(period, s.counter.Today(), tag)
	}
	return s.counter.Ask(period, *day, tag)
}

func (s *Service) top(ctx context.Context, p Page, ask func(tag int64) ranking.Question) ([]Entry, error) {
	return s.read(ctx, p, func(tag int64) ([]Entry, post.Picked, error) {
		top, err := s.counter.Top(ctx, ask(tag), p.Offset, p.Limit)
		entries, ids := make([]Entry, len(top.Entries)), make([]int64, len(top.Entries))
		for i, entry := range top.Entries {
			entries[i].Views, ids[i] = entry.Views, entry.Post
		}
		return entries, post.Picked{IDs: ids, Counts: top.Counts.Views, Catalog: top.Counts.Catalog}, err
	})
}

func (s *Service) read(ctx context.Context, p Page, find func(tag int64) ([]Entry, post.Picked, error)) ([]Entry, error) {
	if err := page.CheckSize("limit", p.Limit); err != nil {
		return nil, err
	}
	if p.Offset < 0 {
		return nil, problem.Invalid("offset", "must not be negative")
	}
	var found []Entry
	posts, err := s.posts.ReadPicked(ctx, post.Want{}, func() (picked post.Picked, err error) {
		tag, known, err := s.posts.TagID(ctx, p.Tag, false)
		if known {
			found, picked, err = find(tag)
		} else if err == nil { // the tag may be newer than this server knows
			_, picked.Catalog, err = s.counter.Counts(ctx, nil)
		}
		return picked, err
	})
	entries := found[:0]
	for i, counted := range posts {
		if entry := found[i]; counted.Post != nil { // nil if it was hidden during this request
			entry.Rank, entry.Post = p.Offset+len(entries)+1, counted
			entries = append(entries, entry)
		}
	}
	return entries, err
}

func checkOrder(span ranking.Span) error {
	if span.To < span.From {
		return problem.Invalid("to", "must not be before from")
	}
	return nil
}

func checkHistory(span ranking.Span) error {
	if span.Days() > MaxHistoryDays {
		return problem.Invalid("to", "must be within %d days of from", MaxHistoryDays)
	}
	return checkOrder(span)
}
