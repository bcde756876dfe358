package main

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/viewrank/viewrank/ranking"
)

// The stored verdicts.
const duplicate, counted = 0, 1

// Apply implements ranking.Sink. The verdicts are stored with the views, so a call that is sent again finds them.
func (s *Store) Apply(_ context.Context, call *ranking.Call) (ranking.Receipt, error) {
	receipt := ranking.Receipt{Totals: map[int64]int64{}}
	err := s.update(func(t tables) (err error) {
		latest, version := t.writers.Get(pack(call.Writer)), int64(t.catalog.Sequence())
		switch seq := unpack(latest, 0); {
		case call.Seq == seq:
		case call.Seq < seq:
			return ranking.ErrOutOfTurn
		case call.Catalog < version && !call.Resent:
			return &ranking.StaleError{Version: version}
		default:
			if latest, err = s.count(t, call); err != nil {
				return err
			}
		}
		for i, view := range call.Views {
			receipt.Counted = append(receipt.Counted, latest[8+i] == counted)
			receipt.Totals[view.Post] = t.score(ranking.Totals(), view.Post)
		}
		receipt.Site = int64(t.scores.Sequence())
		return nil
	})
	return receipt, err
}

// count counts a new call, and returns its writer's new value.
func (s *Store) count(t tables, call *ranking.Call) ([]byte, error) {
	latest, window := pack(call.Seq), s.config.DedupeWindow.Milliseconds()
	for _, view := range call.Views {
		if visit := pack(int64(view.Visit)); window > 0 {
			if before := t.visits.Get(visit); before != nil && view.At-unpack(before, 0) < window {
				latest = append(latest, duplicate)
				continue
			}
			if err := t.visits.Put(visit, pack(view.At)); err != nil {
				return nil, err
			}
		}
		latest = append(latest, counted)
		if err := t.add(ranking.Amount{Post: view.Post, Day: call.Day, Views: 1}); err != nil {
			return nil, err
		}
	}
	return latest, t.writers.Put(pack(call.Writer), latest)
}

// Add implements ranking.Store.
func (s *Store) Add(_ context.Context, amounts []ranking.Amount, _ time.Time) error {
	return s.update(func(t tables) (err error) {
		for _, amount := range amounts {
			err = errors.Join(err, t.add(amount))
		}
		return err
	})
}

// add raises a post on each of the five boards that hold the day.
func (t tables) add(amount ranking.Amount) (err error) {
	for _, board := range ranking.BoardsOf(amount.Day) {
		err = errors.Join(err, t.raise(board, amount.Post, amount.Views))
	}
	return err
}

// raise is the one place where a score changes.
func (t tables) raise(board ranking.Board, post, by int64) error {
	number, before := boardNumber(board), t.score(board, post)
	err := errors.Join(t.ranks.Delete(pack(number, ^before, ^post)), t.scores.Delete(pack(post, number)))
	if views := before + by; views > 0 {
		err = errors.Join(err, t.ranks.Put(pack(number, ^views, ^post), nil), t.scores.Put(pack(post, number), pack(views)))
	}
	if board.Period == ranking.AllTime {
		err = errors.Join(err, t.scores.SetSequence(t.scores.Sequence()+uint64(by)))
	}
	if day := pack(int64(board.Start)); board.Period == ranking.Daily {
		err = errors.Join(err, t.days.Put(day, pack(unpack(t.days.Get(day), 0)+by)))
	}
	return err
}

// Remove implements ranking.Store.
func (s *Store) Remove(_ context.Context, posts []int64) error {
	return s.update(func(t tables) error {
		for _, post := range posts {
			for {
				key, views := t.scores.Cursor().Seek(pack(post))
				if !bytes.HasPrefix(key, pack(post)) {
					break
				}
				if err := t.raise(boardOf(unpack(key, 1)), post, -unpack(views, 0)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Announce implements ranking.Store.
func (s *Store) Announce(_ context.Context, version int64) error {
	return s.update(func(t tables) error { return t.catalog.SetSequence(max(t.catalog.Sequence(), uint64(version))) })
}

// Sweep implements ranking.Sweeper. It deletes the visits whose window has passed.
func (s *Store) Sweep(_ context.Context, now time.Time) error {
	over := now.Add(-s.config.DedupeWindow).UnixMilli()
	return s.update(func(t tables) (err error) {
		var expired [][]byte
		visits := t.visits.Cursor()
		for visit, at := visits.First(); visit != nil; visit, at = visits.Next() {
			if unpack(at, 0) <= over {
				expired = append(expired, visit)
			}
		}
		for _, visit := range expired {
			err = errors.Join(err, t.visits.Delete(visit))
		}
		return err
	})
}
