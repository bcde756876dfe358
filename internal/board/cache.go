package board

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/viewrank/viewrank/internal/paging"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/cache"
	"github.com/viewrank/viewrank/ranking"
)

// Cache keeps the store's costly answers, and implements ranking.Cache. A view takes up to
// one flush interval to reach the store, and an answer is kept for less than another.
type Cache struct {
	catalog    *post.Catalog
	generation atomic.Uint32 // part of every key

	groups               *cache.Cache[boardKey, groups]
	groupHistories       *cache.Cache[groupKey, []int64]
	heads, deeps, wholes *cache.Cache[boardKey, *ranking.Standings]
	trending             *cache.Cache[boardKey, []ranking.Trend]
	history              *cache.Cache[historyKey, []int64]

	noTrending, noHistory error // set where the store lacks the feature
}

type boardKey struct {
	ranking.Selection
	listing    int64 // the catalog's, where an edit can change the answer
	generation uint32
}

// String names the key in Redis. On a cluster, braces would choose its shard.
func (k boardKey) String() string {
	return fmt.Sprintf("%d:%d:%s:%d:%d", k.Span.From, k.Span.To, strings.Trim(fmt.Sprint(k.Filter), "{}"), k.listing, k.generation)
}

type historyKey struct {
	post       int64 // 0 for the whole site
	span       ranking.Span
	generation uint32
}

// NewCache returns an empty Cache in front of store.
func NewCache(store ranking.Store, catalog *post.Catalog, env cache.Env, flushInterval time.Duration) *Cache {
	age := flushInterval * 2 / 5
	standings := func(name string, limit, maxBytes int, key func(boardKey) string) *cache.Cache[boardKey, *ranking.Standings] {
		return cache.New(env, cache.Config[boardKey, *ranking.Standings]{
			Name: name, TTL: age, Stale: age, MaxBytes: maxBytes, Costly: true, Key: key,
			Size: func(_ boardKey, s *ranking.Standings) int { return 64 + 28*len(s.Entries) },
			Load: cache.OneByOne(func(ctx context.Context, k boardKey) (*ranking.Standings, error) {
				entries, err := store.Top(ctx, k.Selection, limit)
				return &ranking.Standings{Entries: entries}, err
			}),
		})
	}
	trender, noTrending := ranking.Optional[ranking.Trender](store, "trending")
	historian, noHistory := ranking.Optional[ranking.Historian](store, "history")
	c := &Cache{
		catalog: catalog, noTrending: noTrending, noHistory: noHistory,
		heads:  standings("boards", ranking.Head, 8<<20, boardKey.String),
		deeps:  standings("deep_boards", ranking.Deep, 4<<20, nil),
		wholes: standings("whole_boards", ranking.Whole, 40<<20, nil),
		trending: cache.New(env, cache.Config[boardKey, []ranking.Trend]{
			Name: "trending", TTL: age, Stale: age, MaxBytes: 2 << 20, Costly: true, Key: boardKey.String,
			Size: func(_ boardKey, trends []ranking.Trend) int { return 16 * len(trends) },
			Load: cache.OneByOne(func(ctx context.Context, k boardKey) ([]ranking.Trend, error) {
				return trender.Trending(ctx, env.Clock.Now(), k.Filter, paging.MaxSize)
			}),
		}),
		history: cache.New(env, cache.Config[historyKey, []int64]{
			Name: "history", TTL: age, Stale: age, MaxBytes: 8 << 20, Costly: true,
			Size: func(_ historyKey, days []int64) int { return 8 * len(days) },
			Load: func(ctx context.Context, keys []historyKey) (map[historyKey][]int64, error) {
				return loadHistories(ctx, historian, keys)
			},
		}),
	}
	c.addGroups(store, historian, env, age)
	return c
}

// editedKey is for an answer that an edit of posts can change.
func (c *Cache) editedKey(selection ranking.Selection) boardKey {
	return boardKey{selection, c.catalog.Listing(), c.generation.Load()}
}

// loadHistories asks the store once per distinct span.
func loadHistories(ctx context.Context, store ranking.Historian, keys []historyKey) (map[historyKey][]int64, error) {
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

// Standings implements ranking.Cache.
func (c *Cache) Standings(ctx context.Context, selection ranking.Selection, limit int) (*ranking.Standings, error) {
	key := boardKey{Selection: selection, generation: c.generation.Load()}
	if !selection.Filter.IsZero() {
		key.listing = c.catalog.Listing()
	}
	switch limit {
	case ranking.Head:
		return c.heads.Get(ctx, key)
	case ranking.Deep:
		return c.deeps.Get(ctx, key)
	}
	return c.wholes.Get(ctx, key)
}

func (c *Cache) trends(ctx context.Context, filter ranking.Filter) ([]ranking.Trend, error) {
	if c.noTrending != nil {
		return nil, c.noTrending
	}
	return c.trending.Get(ctx, c.editedKey(ranking.Selection{Filter: filter}))
}

// histories takes post 0 for the whole site.
func (c *Cache) histories(ctx context.Context, posts []int64, span ranking.Span) ([][]int64, error) {
	if c.noHistory != nil {
		return nil, c.noHistory
	}
	keys := make([]historyKey, len(posts))
	for i, post := range posts {
		keys[i] = historyKey{post, span, c.generation.Load()}
	}
	return c.history.GetMany(ctx, keys)
}

// Forget makes this process ask the store again.
func (c *Cache) Forget() { c.generation.Store(rand.Uint32()) }

// Close waits for the loads that are under way.
func (c *Cache) Close() {
	c.heads.Close()
	c.deeps.Close()
	c.wholes.Close()
	c.groups.Close()
	c.groupHistories.Close()
	c.trending.Close()
	c.history.Close()
}
