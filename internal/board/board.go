// Package board answers rankings with their posts, and checks what callers ask for.
package board

import (
	"context"

	"github.com/viewrank/viewrank/internal/paging"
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

// Filter narrows a board, as callers name things. Its zero value keeps every post.
type Filter struct {
	Tag *string
}

// Request chooses a part of a board.
type Request struct {
	Filter        Filter
	Offset, Limit int
}

// Service reads boards.
type Service struct {
	posts   *post.Service
	counter *ranking.Service
	cache   *Cache
}

// NewService returns a Service.
func NewService(posts *post.Service, counter *ranking.Service, cache *Cache) *Service {
	return &Service{posts, counter, cache}
}

// OfPeriod returns the board of the period that holds day, or today.
func (s *Service) OfPeriod(ctx context.Context, period ranking.Period, day *ranking.Day, r Request) ([]Entry, error) {
	return s.read(ctx, r, func(filter ranking.Filter) (ranking.Page, error) {
		return s.counter.Top(ctx, s.ask(period, day, filter), r.Offset, r.Limit)
	})
}

// Between returns the board of a span of days.
func (s *Service) Between(ctx context.Context, span ranking.Span, r Request) ([]Entry, error) {
	if err := checkOrder(span); err != nil {
		return nil, err
	}
	return s.read(ctx, r, func(filter ranking.Filter) (ranking.Page, error) {
		return s.counter.Top(ctx, ranking.Between(span, filter), r.Offset, r.Limit)
	})
}

// Trending returns what is being read now.
func (s *Service) Trending(ctx context.Context, filter Filter, limit int) ([]Entry, error) {
	scores := map[int64]float64{}
	entries, err := s.read(ctx, Request{Filter: filter, Limit: limit}, func(filter ranking.Filter) (page ranking.Page, err error) {
		trends, err := s.cache.trends(ctx, filter)
		if err != nil {
			return page, err
		}
		for _, trend := range trends[:min(limit, len(trends))] {
			page.Entries, scores[trend.Post] = append(page.Entries, ranking.Entry{Post: trend.Post}), trend.Score
		}
		page.Counts, err = s.counter.Counts(ctx, page.Posts())
		return page, err
	})
	for i := range entries {
		entries[i].Score = scores[entries[i].Post.ID]
	}
	return entries, err
}

// Places returns each post's place on the board of the period that holds day, or today.
func (s *Service) Places(ctx context.Context, period ranking.Period, day *ranking.Day, posts []int64) ([]ranking.Entry, error) {
	return s.counter.Places(ctx, s.ask(period, day, ranking.Filter{}), posts)
}

// History returns each post's views on each day.
func (s *Service) History(ctx context.Context, posts []int64, span ranking.Span) ([][]int64, error) {
	if err := checkHistory(span); err != nil {
		return nil, err
	}
	return s.cache.histories(ctx, posts, span)
}

// SiteHistory returns the whole site's views on each day.
func (s *Service) SiteHistory(ctx context.Context, span ranking.Span) ([]int64, error) {
	histories, err := s.History(ctx, []int64{0}, span)
	if err != nil {
		return nil, err
	}
	return histories[0], nil
}

// Forget makes this server's next answers show a merge or a correction.
func (s *Service) Forget() { s.cache.Forget() }

func (s *Service) ask(period ranking.Period, day *ranking.Day, filter ranking.Filter) ranking.Question {
	if day == nil {
		return s.counter.Ask(period, s.counter.Today(), filter)
	}
	return s.counter.Ask(period, *day, filter)
}

// read checks a request, finds its page, and adds the posts.
func (s *Service) read(ctx context.Context, r Request, find func(ranking.Filter) (ranking.Page, error)) ([]Entry, error) {
	if err := paging.CheckSize("limit", r.Limit); err != nil {
		return nil, err
	}
	if r.Offset < 0 {
		return nil, problem.Invalid("offset", "must not be negative")
	}
	var page ranking.Page
	posts, err := s.posts.ReadCounted(ctx, post.Want{}, func() ([]int64, ranking.Scores, error) {
		tag, known, err := s.posts.TagID(ctx, r.Filter.Tag, false)
		if page = (ranking.Page{}); known {
			page, err = find(ranking.Filter{Tag: tag})
		} else if err == nil { // the tag may be newer than this server knows
			page.Counts, err = s.counter.Counts(ctx, nil)
		}
		return page.Posts(), page.Counts, err
	})
	entries := make([]Entry, 0, len(posts))
	for i, counted := range posts {
		if counted.Post != nil { // nil if it was hidden during this request
			entries = append(entries, Entry{Rank: r.Offset + len(entries) + 1, Views: page.Entries[i].Views, Post: counted})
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
