package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/cache"
	"github.com/viewrank/viewrank/ranking"
)

// Kind is what a board of groups ranks.
type Kind int

// The kinds.
const (
	Authors Kind = iota
	Tags
)

// Group is an author's or a tag's place: the sum of its published posts. One of the two is set.
type Group struct {
	Rank   int
	Views  int64
	Author *post.User
	Tag    *post.Tag
	id     int64
}

// groups is both boards of one span. In their entries, Post is an author's or a tag's id.
type groups [2]*ranking.Standings

// sumGroups goes by the posts' authors and tags of now, so a post takes its views along when those change.
func sumGroups(posts []ranking.Entry, facets *post.Facets) (boards groups) {
	sums := [2]map[int64]int64{{}, {}}
	for _, entry := range posts {
		author, tags := facets.Of(entry.Post)
		if author != 0 {
			sums[Authors][author] += entry.Views
		}
		for _, tag := range tags {
			sums[Tags][tag] += entry.Views
		}
	}
	for kind, byID := range sums {
		entries := make([]ranking.Entry, 0, len(byID))
		for id, views := range byID {
			entries = append(entries, ranking.Entry{Post: id, Views: views})
		}
		boards[kind] = &ranking.Standings{Entries: ranking.Best(entries, len(entries))}
	}
	return boards
}

// Groups returns a page of the board of authors, or of tags. It takes no filter.
func (s *Service) Groups(ctx context.Context, kind Kind, when When, r Request) ([]Group, error) {
	if err := cmp.Or(when.check(), r.check()); err != nil {
		return nil, err
	}
	if err := s.posts.Refresh(ctx); err != nil {
		return nil, err
	}
	board, err := s.cache.groupBoard(ctx, kind, s.span(when))
	if err != nil {
		return nil, err
	}
	facets, err := s.posts.Catalog().Facets(ctx)
	if err != nil {
		return nil, err
	}
	var page []Group
	for _, entry := range board.Entries[min(r.Offset, len(board.Entries)):min(r.Offset+r.Limit, len(board.Entries))] {
		group := Group{Rank: r.Offset + len(page) + 1, Views: entry.Views, id: entry.Post}
		if kind == Authors {
			group.Author = facets.Author(entry.Post)
		} else {
			group.Tag = facets.Tag(entry.Post)
		}
		if group.Author != nil || group.Tag != nil { // or else it was hidden during this request
			page = append(page, group)
		}
	}
	return page, nil
}

// PreviousRank returns a group's place for the span just before, or 0.
func (s *Service) PreviousRank(ctx context.Context, when When, group Group) (int, error) {
	before, exists := s.before(when)
	if !exists {
		return 0, nil
	}
	kind := Tags
	if group.Author != nil {
		kind = Authors
	}
	board, err := s.cache.groupBoard(ctx, kind, before)
	if err != nil {
		return 0, err
	}
	if rank := board.Place(group.id).Rank; rank <= ranking.DeepestRank {
		return rank, nil
	}
	return 0, nil
}

// AuthorViews returns all views of an author's published posts.
func (s *Service) AuthorViews(ctx context.Context, author int64) (int64, error) {
	board, err := s.cache.groupBoard(ctx, Authors, ranking.Totals().Span())
	if err != nil {
		return 0, err
	}
	return board.Place(author).Views, nil
}

// GroupHistory returns the views of an author's or a tag's published posts on each day.
func (s *Service) GroupHistory(ctx context.Context, kind Kind, id int64, span ranking.Span) ([]int64, error) {
	if err := cmp.Or(checkHistory(span), s.cache.noHistory); err != nil {
		return nil, err
	}
	return s.cache.groupHistories.Get(ctx, groupKey{kind, id, s.cache.editedKey(ranking.Selection{Span: span})})
}

type groupKey struct {
	kind Kind
	id   int64
	boardKey
}

// sumHistories reads a few posts at a time, so that a large tag takes no more memory than a small one.
func sumHistories(ctx context.Context, store ranking.Historian, facets *post.Facets, key groupKey) ([]int64, error) {
	const cellsPerRead = 100_000
	var of [2]int64
	of[key.kind] = key.id
	sums := make([]int64, key.Span.Days())
	for posts := range slices.Chunk(facets.Published(of[Authors], of[Tags]), cellsPerRead/len(sums)) {
		histories, err := store.History(ctx, posts, key.Span)
		if err != nil {
			return nil, err
		}
		for _, history := range histories {
			for day, views := range history {
				sums[day] += views
			}
		}
	}
	return sums, nil
}

func (c *Cache) groupBoard(ctx context.Context, kind Kind, span ranking.Span) (*ranking.Standings, error) {
	boards, err := c.groups.Get(ctx, c.editedKey(ranking.Selection{Span: span}))
	return boards[kind], err
}

func (c *Cache) addGroups(store ranking.Store, historian ranking.Historian, env cache.Env, age time.Duration) {
	c.groups = cache.New(env, cache.Config[boardKey, groups]{
		Name: "group_boards", TTL: age, Stale: age, MaxBytes: 16 << 20, Costly: true,
		Size: func(_ boardKey, boards groups) int {
			return 128 + 28*(len(boards[Authors].Entries)+len(boards[Tags].Entries))
		},
		Load: cache.OneByOne(func(ctx context.Context, k boardKey) (groups, error) {
			facets, err := c.catalog.Facets(ctx)
			if err != nil {
				return groups{}, err
			}
			entries, err := store.Top(ctx, k.Selection, ranking.Whole)
			return sumGroups(entries, facets), err
		}),
	})
	c.groupHistories = cache.New(env, cache.Config[groupKey, []int64]{
		Name: "group_histories", TTL: age, Stale: age, MaxBytes: 4 << 20, Costly: true,
		Size: func(_ groupKey, days []int64) int { return 8 * len(days) },
		Load: cache.OneByOne(func(ctx context.Context, k groupKey) ([]int64, error) {
			facets, err := c.catalog.Facets(ctx)
			if err != nil {
				return nil, err
			}
			return sumHistories(ctx, historian, facets, k)
		}),
	})
}
