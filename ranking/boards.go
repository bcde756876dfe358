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

// Top returns a page of published posts, ranked without gaps. The page is shared: do not change it.
func (s *Service) Top(ctx context.Context, q Question, offset, limit int) ([]Entry, error) {
	read := func(ctx context.Context) ([]Entry, error) {
		return readBoard(s, q, func(boards Boards) ([]Entry, error) { return s.page(ctx, boards, q.board, offset, limit) })
	}
	if !q.live {
		return read(ctx)
	}
	return s.pages.Do(ctx, pageKey{q.board, offset, limit}, func(ctx context.Context) ([]Entry, error) {
		ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
		defer cancel()
		return read(ctx)
	})
}

type pageKey struct {
	board         Board
	offset, limit int
}

// Places returns each post's place among the published posts. A draft has none.
func (s *Service) Places(ctx context.Context, q Question, posts []int64) ([]Entry, error) {
	return readBoard(s, q, func(boards Boards) ([]Entry, error) {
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

func readBoard(s *Service, q Question, read func(Boards) ([]Entry, error)) ([]Entry, error) {
	if q.live {
		return live(s, read)
	}
	return read(s.archive.boards(q.Selection))
}

// page reads a window of the raw board, and widens it until hidden posts no longer crowd out the page.
func (s *Service) page(ctx context.Context, boards Boards, board Board, offset, limit int) ([]Entry, error) {
	for width := limit + 4; ; width *= 4 {
		raw, err := boards.Range(ctx, board, offset, width)
		if err != nil || len(raw) == 0 {
			return nil, err
		}
		if err := s.reconcile(ctx, raw); err != nil {
			return nil, err
		}
		rank := offset
		if offset > 0 {
			hidden, err := s.hiddenEntries(ctx, boards, board)
			if err != nil {
				return nil, err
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

func countAbove(sorted []Entry, entry Entry) int {
	return sort.Search(len(sorted), func(i int) bool { return Order(sorted[i], entry) >= 0 })
}
