package redisstore

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/ranking"
)

// Raising five large sorted sets costs Redis more than all else in a view. So a post's latest
// few views wait in the inbox, a hash, and go to the boards together. That move is a spill.
//
// A count adds the inbox to the board. So do the first pages of a board, where no post beyond
// them can catch up. Every other read, and each flush, spills the whole inbox first.
const (
	// mostWaiting is how far a post's scores may trail.
	mostWaiting = 31
	// inboxPosts bounds the work of spilling.
	inboxPosts = 100_000
	// A step of spilling takes turns with recording, and has about as many posts as the last call
	// had views: a longer one would hold views up, and a shorter one would fall behind them.
	shortestStep, longestStep = 48, 256
	// flushRest is about as long as a short step, so that a flush takes half of Redis's time at most.
	flushRest = time.Millisecond
	// deepestLeader is the last place that is read without spilling.
	deepestLeader = 256
	// spillTimeout is as long as a request may take, so that a busy Redis never gets SQL's older answer.
	spillTimeout = 10 * time.Second
)

// spill puts on the boards every view that was in the inbox when it began.
// Between its short steps it leaves Redis to requests for as long as rest, while views are arriving.
func (b *Buffer) spill(ctx context.Context, rest time.Duration) error {
	day, waiting, err := b.waiting(ctx)
	if err != nil {
		return err
	}
	for left := waiting; len(left) > 0; {
		views := int(b.lastCall.Swap(0))
		if views > 0 && views < shortestStep && len(left) < len(waiting) {
			time.Sleep(rest)
		}
		part := left[:min(max(views, shortestStep), longestStep, len(left))]
		left = left[len(part):]
		args := append(b.boardArgs(0, day, len(part)), part...)
		if err := b.retry(ctx, b.lua.spill, b.keys.all(day), args...).Err(); err != nil {
			return err
		}
	}
	return nil
}

// waiting lists the members that stay in the inbox while it is read, and perhaps others, each once.
func (b *Buffer) waiting(ctx context.Context) (day ranking.Day, members []any, err error) {
	listed := map[string]bool{} // HSCAN may repeat a field, which one step would then spill twice
	for cursor := "0"; ; {
		r := replyOf(b.retry(ctx, b.lua.waiting, []string{b.keys.inbox()}, cursor))
		day, cursor = ranking.Day(r.number()), r.text() //nolint:gosec // It was stored as a day.
		for r.more() {
			if member := r.text(); !listed[member] {
				listed[member], members = true, append(members, member)
			}
		}
		if cursor == "0" || r.err != nil {
			return day, members, r.err
		}
	}
}

// spillShared is spill for readers, who share the work.
func (b *Buffer) spillShared(ctx context.Context) error {
	_, _, err := b.spilling.Do(ctx)
	return err
}

// leaders returns the entries of a board from offset to n, unless they cannot be told without spilling.
// It reads a little deeper than n, and is sure if no post below that could reach the page with a full inbox entry.
func (b *Buffer) leaders(ctx context.Context, board ranking.Board, offset, n int) (page ranking.Page, sure bool, err error) {
	depth := n + max(n/2, 4)
	r := b.read(ctx, b.lua.leaders, board, []any{depth - 1})
	behind, catalog, lowest := r.flag(), r.number(), int64(0)
	entries, totals := make([]ranking.Entry, 0, depth), make(map[int64]int64, depth)
	for r.more() {
		if name, score, waiting, total := r.text(), r.number(), r.number(), r.number(); score > 0 {
			post := r.post(name)
			entries, totals[post], lowest = append(entries, ranking.Entry{Post: post, Views: score + waiting}), total, score
		}
	}
	if len(entries) < depth {
		lowest = 0 // any other post is not on the board at all
	}
	best := ranking.Best(entries, n)
	if page.Entries = best[min(offset, len(best)):]; catalog >= 0 {
		page.Counts = ranking.Scores{Views: make([]int64, len(page.Entries)), Catalog: catalog}
		for i, entry := range page.Entries {
			page.Counts.Views[i] = totals[entry.Post]
		}
	}
	return page, !behind || len(best) == n && best[n-1].Views > lowest+mostWaiting, r.err
}
