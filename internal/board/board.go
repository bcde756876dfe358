// Package board answers rankings with their posts, and checks what callers ask for.
package board

import (
	"cmp"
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

// Request chooses a part of a board.
type Request struct {
	Filter        Filter
	Offset, Limit int
}

func (r Request) check() error {
	if r.Offset < 0 {
		return problem.Invalid("offset", "must not be negative")
	}
	return cmp.Or(paging.CheckSize("limit", r.Limit), r.Filter.Check())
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

// Top returns a page of a board of posts.
func (s *Service) Top(ctx context.Context, when When, r Request) ([]Entry, error) {
	if err := when.check(); err != nil {
		return nil, err
	}
	return s.read(ctx, r, func(filter ranking.Filter) (ranking.Page, error) {
		return s.counter.Top(ctx, s.ask(when, filter), r.Offset, r.Limit)
	})
}

// PreviousRanks returns each post's place on the same board for the span just before, or 0.
func (s *Service) PreviousRanks(ctx context.Context, when When, narrowed Filter, posts []int64) ([]int, error) {
	filter, known, err := s.resolve(ctx, narrowed)
	before, exists := s.before(when)
	if !known || !exists {
		return make([]int, len(posts)), err
	}
	return s.counter.Ranks(ctx, ranking.Selection{Span: before, Filter: filter}, posts)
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

// Places returns each post's place on a period's board.
func (s *Service) Places(ctx context.Context, when When, posts []int64) ([]ranking.Entry, error) {
	return s.counter.Places(ctx, s.ask(when, ranking.Filter{}), posts)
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

// read checks a request, finds its page, and adds the posts.
func (s *Service) read(ctx context.Context, r Request, find func(ranking.Filter) (ranking.Page, error)) ([]Entry, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	var page ranking.Page
	posts, err := s.posts.ReadCounted(ctx, post.Want{}, func() ([]int64, ranking.Scores, error) {
		filter, known, err := s.resolve(ctx, r.Filter)
		if page = (ranking.Page{}); known {
			page, err = find(filter)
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
