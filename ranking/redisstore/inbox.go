package redisstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ranking"
)

// Raising five large sorted sets costs Redis more than all else in a view. So a
// post's latest few views wait in the inbox, a hash, and go to the boards together.
// Scores add the inbox. So do the first pages of a board, where no post beyond
// them can catch up. Every other read, and each flush, settles the inbox first.
const (
	// mostWaiting is how far a post's scores may trail.
	mostWaiting = 31
	// inboxPosts bounds the work of settling.
	inboxPosts = 100_000
	// A step of settling takes turns with recording, and has about as many posts as the last call
	// had views: a longer one would hold views up, and a shorter one would fall behind them.
	shortestStep, longestStep = 48, 256
	// flushRest is about as long as a short step, so that a flush takes half of Redis's time at most.
	flushRest = time.Millisecond
	// deepestLeader is the last place that is read without settling.
	deepestLeader = 256
	// settleTimeout is as long as a request may take, so that a busy Redis never gets SQL's older answer.
	settleTimeout = 10 * time.Second
)

// settle puts on the boards every view that was in the inbox when it began.
// Between its short steps it leaves Redis to requests for as long as rest, while views are arriving.
func (s *Store) settle(ctx context.Context, rest time.Duration) error {
	day, waiting, err := s.waiting(ctx)
	if err != nil {
		return err
	}
	// Posts that follow each other on a board take nearly the same path through its sorted set, which is far quicker.
	for left := slices.SortedFunc(maps.Values(waiting), ranking.Order); len(left) > 0; {
		views := int(s.lastCall.Swap(0))
		if views > 0 && views < shortestStep && len(left) < len(waiting) {
			time.Sleep(rest)
		}
		part := left[:min(max(views, shortestStep), longestStep, len(left))]
		left = left[len(part):]
		args := s.boardArgs(0, day, len(part))
		for _, entry := range part {
			args = append(args, member(entry.Post))
		}
		if err := s.retry(ctx, s.lua.settle, s.keys.all(day), args...).Err(); err != nil {
			return err
		}
	}
	return nil
}

// waiting lists the posts that stay in the inbox while it is read, and perhaps others, with their all-time scores.
func (s *Store) waiting(ctx context.Context) (day ranking.Day, posts map[int64]ranking.Entry, err error) {
	posts = map[int64]ranking.Entry{} // HSCAN may repeat a field
	for cursor := "0"; ; {
		r := replyOf(s.retry(ctx, s.lua.waiting, []string{s.keys.inbox()}, cursor))
		day, cursor = ranking.Day(r.number()), r.text() //nolint:gosec // It was stored as a day.
		for r.more() {
			post := r.post(r.text())
			posts[post] = ranking.Entry{Post: post, Views: r.number()}
		}
		if cursor == "0" || r.err != nil {
			return day, posts, r.err
		}
	}
}

// settleShared is settle for readers, who share the work.
func (s *Store) settleShared(ctx context.Context) error {
	_, _, err := s.settling.Do(ctx)
	return err
}

// leaders returns the first n entries of a board, unless they cannot be told without settling.
func (s *Store) leaders(ctx context.Context, board ranking.Board, n int) (window ranking.Window, sure bool, err error) {
	depth := n + max(n/2, 4)
	r := s.read(ctx, s.lua.leaders, board, []any{depth - 1})
	behind, lowest := r.flag(), int64(0)
	entries, totals := make([]ranking.Entry, 0, depth), make(map[int64]int64, depth)
	if window.Catalog = r.number(); window.Catalog >= 0 {
		window.Totals = totals
	}
	for r.more() {
		if name, score, waiting, total := r.text(), r.number(), r.number(), r.number(); score > 0 {
			post := r.post(name)
			entries, totals[post], lowest = append(entries, ranking.Entry{Post: post, Views: score + waiting}), total, score
		}
	}
	if len(entries) < depth {
		lowest = 0 // any other post is not on the board at all
	}
	window.Entries = ranking.Best(entries, n)
	return window, !behind || len(entries) >= n && window.Entries[n-1].Views > lowest+mostWaiting, r.err
}
