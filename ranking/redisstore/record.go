package redisstore

import (
	"context"
	"encoding/binary"
	"strconv"

	"github.com/viewrank/viewrank/ranking"
)

// Apply implements ranking.Sink.
func (s *Store) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	if call.Epoch == 0 {
		// No epoch would take it, and if it went unanswered it would be dropped as one from a lost epoch.
		return ranking.Receipt{}, ranking.ErrClosed
	}
	window := s.config.DedupeWindow.Milliseconds()
	keys := append(make([]string, 0, 9+2*len(call.Views)), s.keys.all(call.Day)...)
	for back := int64(0); back < 2 && window > 0; back++ {
		for _, view := range call.Views {
			keys = append(keys, s.keys.visits(view.At/window-back, view.Visit))
		}
	}
	catalog := ""
	if !call.Resent {
		catalog = strconv.FormatInt(call.Catalog, 10)
	}
	// A slot's visits are looked at until the end of the next slot.
	args := append(s.boardArgs(call.Epoch, call.Day, 8+3*len(call.Views)),
		call.Batch, catalog, call.Writer, call.Seq, call.Views[len(call.Views)-1].At, 2*window, mostWaiting, inboxPosts)
	for _, view := range call.Views {
		args = append(args, member(view.Post), binary.BigEndian.AppendUint64(nil, view.Visit), view.At%max(window, 1))
	}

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
