package redisstore

import (
	"context"
	"slices"

	"github.com/viewrank/viewrank/ranking"
)

// Raising five large sorted sets costs Redis more than all else in a view. So a
// post's latest few views wait in the inbox, a hash, and go to the boards together.
// Scores add the inbox. So do the first pages of a board, where no post beyond
// them can catch up. Every other read, and each flush, settles the inbox first.
const (
	// mostWaiting is how far a post's scores may trail.
	mostWaiting = 31
	// inboxPosts bounds the work of settling to about a second, in steps of 2 ms.
	inboxPosts = 50_000
	// deepestLeader is the last place that is read without settling.
	deepestLeader = 256
)

// settle puts on the boards every view that was in the inbox when it began.
func (s *Store) settle(ctx context.Context) error {
	day, cursor := ranking.DayOf(s.config.Clock.Now().In(s.config.Zone)), "0"
	for {
		r := replyOf(s.retry(ctx, s.lua.settle, s.keys.all(day), append(s.boardArgs(0, day, 1), cursor)...))
		held := ranking.Day(r.number()) //nolint:gosec // It was stored as a day.
		if cursor = r.text(); r.err != nil || held == day && cursor == "0" {
			return r.err
		}
		day = held
	}
}

// settleShared is settle for readers, who share the work.
func (s *Store) settleShared(ctx context.Context) error {
	_, _, err := s.settling.Do(ctx)
	return err
}

// leaders returns the first n entries of a board, unless they cannot be told without settling.
func (s *Store) leaders(ctx context.Context, board ranking.Board, n int) (entries []ranking.Entry, sure bool, err error) {
	depth := n + max(n/2, 4)
	r := s.read(ctx, s.lua.leaders, board, []any{depth - 1})
	behind, lowest := r.flag(), int64(0)
	entries = make([]ranking.Entry, 0, depth)
	for r.more() {
		if name, score, waiting := r.text(), r.number(), r.number(); score > 0 {
			entries, lowest = append(entries, ranking.Entry{Post: r.post(name), Views: score + waiting}), score
		}
	}
	if len(entries) < depth {
		lowest = 0 // any other post is not on the board at all
	}
	slices.SortFunc(entries, ranking.Order)
	entries = entries[:min(n, len(entries))]
	for i := range entries {
		entries[i].Rank = i + 1
	}
	return entries, !behind || len(entries) == n && entries[n-1].Views > lowest+mostWaiting, r.err
}
