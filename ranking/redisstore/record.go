package redisstore

import (
	"context"
	"strconv"

	"github.com/viewrank/viewrank/ranking"
)

// Apply implements ranking.Sink.
func (s *Store) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	if call.Epoch == 0 {
		// No epoch would take it, and if it went unanswered it would be dropped as one from a lost epoch.
		return ranking.Receipt{}, ranking.ErrClosed
	}
	keys, args := s.recordArgs(call)
	r := replyOf(s.run(ctx, s.lua.record, keys, args...))
	if len(r.values) == 1 {
		return ranking.Receipt{}, &ranking.StaleError{Version: r.number()}
	}
	verdicts := r.text()
	if r.err != nil {
		return ranking.Receipt{}, r.err
	}
	receipt := ranking.Receipt{Counted: make([]bool, len(call.Views)), Totals: make(map[int64]int64, len(r.values))}
	for i, view := range call.Views {
		receipt.Counted[i] = verdicts[i] == '1'
		if _, read := receipt.Totals[view.Post]; !read {
			receipt.Totals[view.Post] = r.number()
		}
	}
	return receipt, r.err
}

// recordArgs returns the KEYS and ARGV of record.lua.
func (s *Store) recordArgs(call *ranking.Call) (keys []string, args []any) {
	catalog := ""
	if !call.Resent {
		catalog = strconv.FormatInt(call.Catalog, 10)
	}
	n, window := len(call.Views), s.config.DedupeWindow.Milliseconds()
	// A slot's visits are looked at by the views of the next slot, which may be queued
	// for one more. A view after that drops them, or else they expire.
	life := 3*window + window/100
	keys, args = s.keys.all(call.Day), append(s.boardArgs(call.Epoch, call.Day, 10+3*n),
		call.Batch, catalog, call.Writer, call.Seq, call.Views[n-1].At, life, mostWaiting, inboxPosts, n)
	for _, view := range call.Views {
		args = append(args, member(view.Post))
	}
	if window == 0 {
		return keys, args
	}
	fields := len(args)
	args = append(args, make([]any, 2*n)...)
	for i, view := range call.Views {
		args[fields+i], args[fields+n+i] = visitText(view.Visit, view.At%window)
		if slot := view.At / window; i+1 == n || call.Views[i+1].At/window != slot {
			keys = append(keys, s.keys.visits(slot), s.keys.visits(slot-1), s.keys.visits(slot-3))
			args = append(args, i+1)
		}
	}
	return keys, args
}
