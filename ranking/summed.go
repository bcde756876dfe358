package ranking

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
)

// The lengths at which a summed board is asked for.
const (
	// Head is enough for a board's first pages.
	Head = 256
	// Deep is enough for [Service.Ranks], unless many of the leaders are hidden.
	Deep = DeepestRank + Head
	// Whole is for a deeper page, and for a post's rank.
	Whole = math.MaxInt32
)

// Cache keeps the boards that the Store has to sum: past and rolling periods, any span, and any Filter.
type Cache interface {
	// Standings returns what [Store.Top] gave a short while ago. limit is Head, Deep or Whole.
	Standings(ctx context.Context, selection Selection, limit int) (*Standings, error)
}

type uncached struct{ store Store }

func (u uncached) Standings(ctx context.Context, selection Selection, limit int) (*Standings, error) {
	entries, err := u.store.Top(ctx, selection, limit)
	return &Standings{Entries: entries}, err
}

// Standings is a summed board in memory. Requests share it, so its entries must not change.
type Standings struct {
	Entries []Entry

	indexed sync.Once
	byPost  []int32 // indexes of Entries, in order of post
}

// Place returns a post's entry, which has no rank if it has no views.
func (s *Standings) Place(post int64) Entry {
	s.indexed.Do(func() {
		s.byPost = make([]int32, len(s.Entries))
		for i := range s.byPost {
			s.byPost[i] = int32(i)
		}
		slices.SortFunc(s.byPost, func(a, b int32) int { return cmp.Compare(s.Entries[a].Post, s.Entries[b].Post) })
	})
	i, found := slices.BinarySearchFunc(s.byPost, post, func(i int32, post int64) int { return cmp.Compare(s.Entries[i].Post, post) })
	if !found {
		return Entry{Post: post}
	}
	return s.Entries[s.byPost[i]]
}

// summedBoard lets one request read a Selection as it would a stored board. It ignores the Board that it is asked for.
type summedBoard struct {
	cache     Cache
	selection Selection
	// standings is what Range last read. Only the hidden posts above that page are asked for next, and it holds those.
	standings *Standings
}

func (b *summedBoard) Range(ctx context.Context, _ Board, offset, limit int) (page Page, err error) {
	length := Whole
	if offset+limit <= Head {
		length = Head
	}
	if b.standings, err = b.cache.Standings(ctx, b.selection, length); err != nil {
		return Page{}, err
	}
	entries := b.standings.Entries
	return Page{Entries: entries[min(offset, len(entries)):min(offset+limit, len(entries))]}, nil
}

func (b *summedBoard) Places(ctx context.Context, _ Board, posts []int64) (places []Entry, err error) {
	if b.standings == nil {
		if b.standings, err = b.cache.Standings(ctx, b.selection, Whole); err != nil {
			return nil, err
		}
	}
	for _, post := range posts {
		places = append(places, b.standings.Place(post))
	}
	return places, nil
}

func (b *summedBoard) Scores(ctx context.Context, board Board, posts []int64) (Scores, error) {
	places, err := b.Places(ctx, board, posts)
	views := make([]int64, len(places))
	for i, place := range places {
		views[i] = place.Views
	}
	return Scores{Views: views}, err
}

// DeepestRank is the last place that [Service.Ranks] tells.
const DeepestRank = 1000

// Ranks returns each post's place among the published posts of a summed board, or 0 if it is not among the first DeepestRank.
func (s *Service) Ranks(ctx context.Context, selection Selection, posts []int64) ([]int, error) {
	byPost := make(map[int64]int, len(posts))
	for _, length := range []int{Deep, Whole} {
		standings, err := s.cache.Standings(ctx, selection, length)
		if err != nil {
			return nil, err
		}
		for _, post := range posts {
			byPost[post] = 0
		}
		rank, left := 0, len(byPost)
		for i := 0; i < len(standings.Entries) && rank < DeepestRank && left > 0; i++ {
			if post := standings.Entries[i].Post; s.catalog.Published(post) {
				rank++
				if _, wanted := byPost[post]; wanted {
					byPost[post], left = rank, left-1
				}
			}
		}
		if left == 0 || rank == DeepestRank || len(standings.Entries) < length {
			break
		}
	}
	ranks := make([]int, len(posts))
	for i, post := range posts {
		ranks[i] = byPost[post]
	}
	return ranks, nil
}
