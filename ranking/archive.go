package ranking

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/viewrank/viewrank/internal/cache"
)

const (
	// headSize is how much of a board is fetched for its first pages.
	headSize = 256
	// MaxTrending is the length of the trending board.
	MaxTrending = 100
)

// archive caches the Store's costly answers. A view takes up to one flush
// interval to reach the Store, and an answer is kept for less than another.
type archive struct {
	catalog    Catalog
	generation atomic.Uint32 // part of every key

	heads    *cache.Cache[boardKey, []Entry]
	wholes   *cache.Cache[boardKey, *wholeBoard]
	trending *cache.Cache[boardKey, []Trend]
	history  *cache.Cache[historyKey, []int64]
}

type boardKey struct {
	Selection
	listing    int64 // set where an edit can change the answer
	generation uint32
}

func (k boardKey) String() string {
	return fmt.Sprintf("%d:%d:%d:%d:%d", k.Span.From, k.Span.To, k.Tag, k.listing, k.generation)
}

type historyKey struct {
	post       int64 // 0 for the whole site
	span       Span
	generation uint32
}

func newArchive(config Config) *archive {
	store, age := config.Store, config.FlushInterval*2/5
	return &archive{
		catalog: config.Catalog,
		heads: cache.New(config.Cache, cache.Config[boardKey, []Entry]{
			Name: "boards", TTL: age, Stale: age, MaxBytes: 8 << 20, Costly: true, Key: boardKey.String,
			Size: func(_ boardKey, entries []Entry) int { return 24 * len(entries) },
			Load: cache.OneByOne(func(ctx context.Context, k boardKey) ([]Entry, error) {
				return store.Top(ctx, k.Selection, headSize)
			}),
		}),
		wholes: cache.New(config.Cache, cache.Config[boardKey, *wholeBoard]{
			Name: "whole_boards", TTL: age, Stale: age, MaxBytes: 40 << 20, Costly: true,
			Size: func(_ boardKey, board *wholeBoard) int { return 28 * len(board.entries) },
			Load: cache.OneByOne(func(ctx context.Context, k boardKey) (*wholeBoard, error) {
				entries, err := store.Top(ctx, k.Selection, math.MaxInt32)
				return newWholeBoard(entries), err
			}),
		}),
		trending: cache.New(config.Cache, cache.Config[boardKey, []Trend]{
			Name: "trending", TTL: age, Stale: age, MaxBytes: 2 << 20, Costly: true, Key: boardKey.String,
			Size: func(_ boardKey, trends []Trend) int { return 16 * len(trends) },
			Load: cache.OneByOne(func(ctx context.Context, k boardKey) ([]Trend, error) {
				return store.Trending(ctx, config.Clock.Now(), k.Tag, MaxTrending)
			}),
		}),
		history: cache.New(config.Cache, cache.Config[historyKey, []int64]{
			Name: "history", TTL: age, Stale: age, MaxBytes: 8 << 20, Costly: true,
			Size: func(_ historyKey, days []int64) int { return 8 * len(days) },
			Load: func(ctx context.Context, keys []historyKey) (map[historyKey][]int64, error) {
				return loadHistories(ctx, store, keys)
			},
		}),
	}
}

// loadHistories asks the Store once per distinct span.
func loadHistories(ctx context.Context, store Archive, keys []historyKey) (map[historyKey][]int64, error) {
	values := make(map[historyKey][]int64, len(keys))
	bySpan := map[historyKey][]int64{}
	for _, key := range keys {
		post := key.post
		if key.post = 0; post != 0 {
			bySpan[key] = append(bySpan[key], post)
			continue
		}
		days, err := store.SiteHistory(ctx, key.span)
		if err != nil {
			return nil, err
		}
		values[key] = days
	}
	for key, posts := range bySpan {
		histories, err := store.History(ctx, posts, key.span)
		if err != nil {
			return nil, err
		}
		for i, post := range posts {
			key.post = post
			values[key] = histories[i]
		}
	}
	return values, nil
}

// forget makes this process ask the Store again.
func (a *archive) forget() { a.generation.Store(rand.Uint32()) } //nolint:gosec // Unique, not secret.

func (a *archive) close() {
	a.heads.Close()
	a.wholes.Close()
	a.trending.Close()
	a.history.Close()
}

// Trending returns the published posts that are read most right now.
func (s *Service) Trending(ctx context.Context, tag int64, limit int) ([]Trend, error) {
	a := s.archive
	trends, err := a.trending.Get(ctx, boardKey{Selection{Tag: tag}, a.catalog.Listing(), a.generation.Load()})
	return trends[:min(limit, len(trends))], err
}

// History returns, for each post, its views on each day of the span.
func (s *Service) History(ctx context.Context, posts []int64, span Span) ([][]int64, error) {
	keys := make([]historyKey, len(posts))
	for i, post := range posts {
		keys[i] = historyKey{post, span, s.archive.generation.Load()}
	}
	return s.archive.history.GetMany(ctx, keys)
}

// SiteHistory returns the whole site's views on each day of the span.
func (s *Service) SiteHistory(ctx context.Context, span Span) ([]int64, error) {
	return s.archive.history.Get(ctx, historyKey{0, span, s.archive.generation.Load()})
}
