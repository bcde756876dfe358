package ranking

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/viewrank/viewrank/internal/fair"
)

// Question names a board: a period around a day, or any span of days.
type Question struct {
	Selection
	board Board
	live  bool // a site-wide board of the present, which is never cached
}

// Ask names the board of a period that holds day, or ends on it.
func (s *Service) Ask(period Period, day Day, tag int64) Question {
	q := Question{Selection: Selection{period.Span(day), tag}}
	if period <= AllTime && tag == 0 {
		q.board = BoardOf(period, day)
		q.live = q.board == BoardOf(period, s.Today())
	}
	return q
}

// Between names the board of any span of days.
func Between(span Span, tag int64) Question { return Question{Selection: Selection{span, tag}} }

// Page is a part of a board, with its posts' counts. It is shared: do not change it.
type Page struct {
	Entries []Entry
	Counts  Scores
}

// Top returns a page of published posts, ranked without gaps.
func (s *Service) Top(ctx context.Context, q Question, offset, limit int) (Page, error) {
	read := func(ctx context.Context) (Page, error) {
		window, err := readBoard(ctx, s, q, offset > 0, func(boards Boards) (Window, error) { return s.page(ctx, boards, q.board, offset, limit) })
		if err != nil {
			return Page{}, err
		}
		return s.withCounts(ctx, window)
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

func (s *Service) withCounts(ctx context.Context, window Window) (page Page, err error) {
	posts, totals := make([]int64, len(window.Entries)), make([]int64, len(window.Entries))
	for i, entry := range window.Entries {
		posts[i], totals[i] = entry.Post, window.Totals[entry.Post]
	}
	if page = (Page{window.Entries, Scores{totals, window.Catalog}}); window.Totals == nil {
		page.Counts.Views, page.Counts.Catalog, err = s.Counts(ctx, posts)
	}
	return page, err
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
				places[i].Rank -= countAbove(hidden, place)
			}
		}
		return places, nil
	})
}

// readBoard reads from wherever a board is. With deep, the read passes over the places above the ones
// that it wants, which is costly for the Store. The archive takes care of its own costly reads.
func readBoard[T any](ctx context.Context, s *Service, q Question, deep bool, read func(Boards) (T, error)) (T, error) {
	if !q.live {
		return read(s.archive.boards(q.Selection))
	}
	return live(ctx, s, func(boards Boards) (result T, err error) {
		if deep && boards == Boards(s.store) {
			leave, err := fair.Read(ctx)
			if err != nil {
				return result, err
			}
			defer leave()
		}
		return read(boards)
	})
}

// page reads a window of the raw board, and widens it until hidden posts no longer crowd out the page.
func (s *Service) page(ctx context.Context, boards Boards, board Board, offset, limit int) (Window, error) {
	for width := limit + 4; ; width *= 4 {
		window, err := boards.Range(ctx, board, offset, width)
		raw := window.Entries
		if err != nil || len(raw) == 0 {
			return window, err
		}
		if err := s.reconcile(ctx, raw); err != nil {
			return Window{}, err
		}
		rank := offset
		if offset > 0 {
			hidden, err := s.hiddenEntries(ctx, boards, board)
			if err != nil {
				return Window{}, err
			}
			rank -= countAbove(hidden, raw[0])
		}
		page := make([]Entry, 0, limit)
		for _, entry := range raw {
			if !s.catalog.Published(entry.Post) {
				continue
			}
			if rank++; rank > offset && len(page) < limit {
				entry.Rank = rank
				page = append(page, entry)
			}
		}
		if len(page) == limit || len(raw) < width {
			window.Entries = page
			return window, nil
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

// hiddenEntries returns the hidden posts that have views on the board, in its
// order. They get no new views, so their scores can be read a part at a time.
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
