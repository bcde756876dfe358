package main

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"github.com/viewrank/viewrank/ranking"
)

func (t tables) score(board ranking.Board, post int64) int64 {
	return unpack(t.scores.Get(pack(post, boardNumber(board))), 0)
}

// entries walks a board from its top.
func (t tables) entries(board ranking.Board) iter.Seq[ranking.Entry] {
	return func(yield func(ranking.Entry) bool) {
		cursor, prefix, rank := t.ranks.Cursor(), pack(boardNumber(board)), 0
		for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
			if rank++; !yield(ranking.Entry{Post: ^unpack(key, 2), Views: ^unpack(key, 1), Rank: rank}) {
				return
			}
		}
	}
}

// Scores implements ranking.Boards.
func (s *Store) Scores(_ context.Context, board ranking.Board, posts []int64) (scores ranking.Scores, err error) {
	err = s.view(func(t tables) {
		scores.Catalog, scores.Site = int64(t.catalog.Sequence()), int64(t.scores.Sequence())
		for _, post := range posts {
			scores.Views = append(scores.Views, t.score(board, post))
		}
	})
	return scores, err
}

// Range implements ranking.Boards.
func (s *Store) Range(_ context.Context, board ranking.Board, offset, limit int) (page ranking.Page, err error) {
	err = s.view(func(t tables) {
		for entry := range t.entries(board) {
			if entry.Rank > offset+limit {
				break
			}
			if entry.Rank > offset {
				page.Entries = append(page.Entries, entry)
			}
		}
	})
	return page, err
}

// Places implements ranking.Boards. It walks the board down to the last of the posts.
func (s *Store) Places(_ context.Context, board ranking.Board, posts []int64) (places []ranking.Entry, err error) {
	err = s.view(func(t tables) {
		ranks := map[int64]int{}
		for _, post := range posts {
			if t.score(board, post) > 0 {
				ranks[post] = 0
			}
		}
		left := len(ranks)
		for entry := range t.entries(board) {
			if left == 0 {
				break
			}
			if _, asked := ranks[entry.Post]; asked {
				ranks[entry.Post], left = entry.Rank, left-1
			}
		}
		for _, post := range posts {
			places = append(places, ranking.Entry{Post: post, Views: t.score(board, post), Rank: ranks[post]})
		}
	})
	return places, err
}

// Top implements ranking.Store. It sums the fewest boards that cover the span.
func (s *Store) Top(ctx context.Context, selection ranking.Selection, limit int) (_ []ranking.Entry, err error) {
	boards := []ranking.Board{ranking.Totals()}
	if selection.Span != ranking.Totals().Span() {
		boards = selection.Span.Cover()
	}
	var kept []int64
	if !selection.Filter.IsZero() {
		if kept, err = s.config.Catalog.Matching(ctx, selection.Filter); err != nil {
			return nil, err
		}
	}
	sums := map[int64]int64{}
	err = s.view(func(t tables) {
		for _, board := range boards {
			for entry := range t.entries(board) {
				if _, matches := slices.BinarySearch(kept, entry.Post); matches || selection.Filter.IsZero() {
					sums[entry.Post] += entry.Views
				}
			}
		}
	})
	var entries []ranking.Entry
	for post, views := range sums {
		entries = append(entries, ranking.Entry{Post: post, Views: views})
	}
	return ranking.Best(entries, limit), err
}

// History implements ranking.Historian.
func (s *Store) History(_ context.Context, posts []int64, span ranking.Span) ([][]int64, error) {
	histories := make([][]int64, len(posts))
	return histories, s.view(func(t tables) {
		for i, post := range posts {
			for day := span.From; day <= span.To; day++ {
				histories[i] = append(histories[i], t.score(ranking.BoardOf(ranking.Daily, day), post))
			}
		}
	})
}

// SiteHistory implements ranking.Historian.
func (s *Store) SiteHistory(_ context.Context, span ranking.Span) (history []int64, err error) {
	err = s.view(func(t tables) {
		for day := span.From; day <= span.To; day++ {
			history = append(history, unpack(t.days.Get(pack(int64(day))), 0))
		}
	})
	return history, err
}
