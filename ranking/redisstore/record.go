package redisstore

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/ratelimit"
	"github.com/viewrank/viewrank/internal/redisconn"
	"github.com/viewrank/viewrank/ranking"
)

// Apply implements ranking.Sink.
func (s *Store) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	if call.Epoch == 0 {
		// No epoch would take it, and if it went unanswered it would be dropped as one from a lost epoch.
		return ranking.Receipt{}, ranking.ErrClosed
	}
	r := replyOf(explained(s.record(ctx, call)))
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

func (s *Store) record(ctx context.Context, call *ranking.Call) *redis.Cmd {
	script := func(pass ratelimit.Pass) redisconn.Invocation {
		keys, args := s.recordArgs(call, pass)
		return redisconn.Invocation{Script: s.lua.record, Keys: keys, Args: args}
	}
	if len(call.Tickets) > 0 {
		return call.Tickets.Run(ctx, script)
	}
	return script(ratelimit.Pass{Key: s.keys.meta()}).Run(ctx, s.client)
}

// recordArgs returns the KEYS and ARGV of record.lua.
func (s *Store) recordArgs(call *ranking.Call, pass ratelimit.Pass) (keys []string, args []any) {
	catalog := ""
	if !call.Resent {
		catalog = strconv.FormatInt(call.Catalog, 10)
	}
	n, window := len(call.Views), s.config.DedupeWindow.Milliseconds()
	// A slot's visits are looked at by the views of the next slot, which may be queued
	// for one more. A view after that drops them, or else they expire.
	life := 3*window + window/100
	keys, args = append(s.keys.all(call.Day), pass.Key), append(s.boardArgs(call.Epoch, call.Day, 11+3*n),
		call.Batch, catalog, call.Writer, call.Seq, call.Views[n-1].At, life, mostWaiting, inboxPosts, pass.Value, n)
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
