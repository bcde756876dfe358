package ranking

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
)

// The two lengths at which a summed board is asked for.
const (
	// Head is enough for a board's first pages.
	Head = 256
	// Whole is for a deeper page, and for a post's rank.
	Whole = math.MaxInt32
)

// Cache keeps the boards that the Store has to sum: past and rolling periods, any span, and any Filter.
type Cache interface {
	// Standings returns what [Store.Top] gave a short while ago. limit is Head or Whole.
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

func (s *Standings) place(post int64) Entry {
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
		places = append(places, b.standings.place(post))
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
