package ranking

import (
	"cmp"
	"context"
	"slices"
	"sort"
)

// Question names a board: a period around a day, or any span of days.
type Question struct {
	Selection
	board Board
	live  bool // a site-wide board of the present, which is never cached
}

// Ask names the board of a period that holds day, or ends on it.
func (s *Service) Ask(period Period, day Day, filter Filter) Question {
	q := Question{Selection: Selection{period.Span(day), filter}}
	if period <= AllTime && filter.IsZero() {
		q.board = BoardOf(period, day)
		q.live = q.board == BoardOf(period, s.Today())
	}
	return q
}

// Between names the board of any span of days.
func Between(span Span, filter Filter) Question { return Question{Selection: Selection{span, filter}} }

// Top returns a page of published posts, ranked without gaps and with their counts. It is shared: do not change it.
func (s *Service) Top(ctx context.Context, q Question, offset, limit int) (Page, error) {
	read := func(ctx context.Context) (Page, error) {
		page, err := readBoard(ctx, s, q, offset > 0, func(boards Boards) (Page, error) { return s.page(ctx, boards, q.board, offset, limit) })
		if err == nil && page.Counts.Views == nil {
			page.Counts, err = s.Counts(ctx, page.Posts())
		}
		return page, err
	}
	if !q.live || offset > 0 {
		return read(ctx)
	}
	return s.pages.Do(ctx, pageKey{q.board, offset, limit}, func(ctx context.Context) (Page, error) {
		ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
		defer cancel()
		return read(ctx)
	})
}

// Posts returns the ids of the page's posts.
func (p Page) Posts() []int64 {
	posts := make([]int64, len(p.Entries))
	for i, entry := range p.Entries {
		posts[i] = entry.Post
	}
	return posts
}

type pageKey struct {
	board         Board
	offset, limit int
}

// Places returns each post's place among the published posts. A draft has none.
func (s *Service) Places(ctx context.Context, q Question, posts []int64) ([]Entry, error) {
	return readBoard(ctx, s, q, true, func(boards Boards) ([]Entry, error) {
		places, err := boards.Places(ctx, q.board, posts)
		if err != nil {
			return nil, err
		}
		hidden, err := s.hiddenEntries(ctx, boards, q.board)
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			if place.Rank == 0 || !s.catalog.Published(place.Post) {
				places[i] = Entry{Post: place.Post}
			} else {
				places[i].Rank = max(1, place.Rank-countAbove(hidden, place)) // a hidden post may have passed it since
			}
		}
		return places, nil
	})
}

// readBoard reads from wherever a board is. A deep read is one that passes over the places above the
// ones that it wants, which is costly for the Store.
func readBoard[T any](ctx context.Context, s *Service, q Question, deep bool, read func(Boards) (T, error)) (T, error) {
	if !q.live {
		return read(&summedBoard{cache: s.cache, selection: q.Selection})
	}
	return live(ctx, s, deep, read)
}

// page reads a part of the stored board, and widens it until hidden posts no longer crowd out the page.
func (s *Service) page(ctx context.Context, boards Boards, board Board, offset, limit int) (Page, error) {
	for width := limit + 4; ; width *= 4 {
		stored, err := boards.Range(ctx, board, offset, width)
		if err != nil || len(stored.Entries) == 0 {
			return stored, err
		}
		if err := s.reconcile(ctx, stored.Entries); err != nil {
			return Page{}, err
		}
		rank := offset
		if offset > 0 {
			hidden, err := s.hiddenEntries(ctx, boards, board)
			if err != nil {
				return Page{}, err
			}
			rank = max(0, rank-countAbove(hidden, stored.Entries[0]))
		}
		page := Page{Entries: make([]Entry, 0, limit), Counts: Scores{Catalog: stored.Counts.Catalog}}
		for i, entry := range stored.Entries {
			if !s.catalog.Published(entry.Post) {
				continue
			}
			if rank++; rank <= offset || len(page.Entries) == limit {
				continue
			}
			page.Entries = append(page.Entries, Entry{entry.Post, entry.Views, rank})
			if stored.Counts.Views != nil {
				page.Counts.Views = append(page.Counts.Views, stored.Counts.Views[i])
			}
		}
		if len(page.Entries) == limit || len(stored.Entries) < width {
			return page, nil
		}
	}
}

// reconcile has the catalog account for posts that it knows nothing of: ones
// made a moment ago on another server, or deleted straight in SQL.
func (s *Service) reconcile(ctx context.Context, entries []Entry) error {
	var unpublished []int64
	for _, entry := range entries {
		if !s.catalog.Published(entry.Post) {
			unpublished = append(unpublished, entry.Post)
		}
	}
	if unpublished == nil {
		return nil
	}
	return s.catalog.Reconcile(ctx, unpublished)
}

// hiddenEntries returns the hidden posts that have views on the board, in its order.
func (s *Service) hiddenEntries(ctx context.Context, boards Boards, board Board) ([]Entry, error) {
	var entries []Entry
	for posts := range slices.Chunk(s.catalog.Hidden(), countsPerCall) {
		scores, err := boards.Scores(ctx, board, posts)
		if err != nil {
			return nil, err
		}
		for i, views := range scores.Views {
			if views > 0 {
				entries = append(entries, Entry{Post: posts[i], Views: views})
			}
		}
	}
	slices.SortFunc(entries, Order)
	return entries, nil
}

// Order sorts entries as every board does.
func Order(a, b Entry) int {
	return cmp.Or(cmp.Compare(b.Views, a.Views), cmp.Compare(b.Post, a.Post))
}

// Best sorts entries, and returns a copy of the first n with their ranks.
func Best(entries []Entry, n int) []Entry {
	slices.SortFunc(entries, Order)
	entries = slices.Clone(entries[:min(n, len(entries))])
	for i := range entries {
		entries[i].Rank = i + 1
	}
	return entries
}

func countAbove(sorted []Entry, entry Entry) int {
	return sort.Search(len(sorted), func(i int) bool { return Order(sorted[i], entry) >= 0 })
}
