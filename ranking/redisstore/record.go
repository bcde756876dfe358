package redisstore

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ranking"
)

// Apply implements ranking.Sink.
func (b *Buffer) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	if call.Epoch == 0 {
		// No epoch would take it, and if it went unanswered it would be dropped as one from a lost epoch.
		return ranking.Receipt{}, ranking.ErrClosed
	}
	b.lastCall.Store(int64(len(call.Views)))
	posts, places := distinctPosts(call.Views)
	r := replyOf(explained(b.record(ctx, call, posts, places)))
	if len(r.values) == 1 {
		return ranking.Receipt{}, &ranking.StaleError{Version: r.number()}
	}
	verdicts := r.text()
	if r.err != nil {
		return ranking.Receipt{}, r.err
	}
	receipt := ranking.Receipt{Counted: make([]bool, len(call.Views)), Totals: make(map[int64]int64, len(posts))}
	for i := range call.Views {
		receipt.Counted[i] = verdicts[i] == '1'
	}
	for _, post := range posts {
		receipt.Totals[post] = r.number()
	}
	receipt.Site = r.number()
	return receipt, r.err
}

// distinctPosts lists the views' posts, and each view's place in that list as record.lua takes it.
func distinctPosts(views []ranking.View) (posts []int64, places []byte) {
	posts, places = make([]int64, 0, len(views)), make([]byte, 0, 2*len(views))
	placeOf := make(map[int64]uint64, len(views))
	for _, view := range views {
		place, listed := placeOf[view.Post]
		if !listed {
			posts = append(posts, view.Post)
			place = uint64(len(posts))
			placeOf[view.Post] = place
		}
		places = appendBytes(places, place, 2)
	}
	return posts, places
}

// record runs record.lua.
func (b *Buffer) record(ctx context.Context, call *ranking.Call, posts []int64, places []byte) *redis.Cmd {
	catalog := ""
	if !call.Resent {
		catalog = strconv.FormatInt(call.Catalog, 10)
	}
	n, window := len(call.Views), b.config.DedupeWindow.Milliseconds()
	// A slot's visits are looked at by the views of the next slot, which may be queued
	// for one more. A view after that drops them, or else they expire.
	life := 3*window + window/100
	slots, records, fields := b.visitArgs(call.Views, window)
	args := append(b.boardArgs(call.Epoch, call.Day, 11+len(posts)+len(fields)),
		call.Batch, catalog, call.Writer, call.Seq, call.Views[n-1].At, life, mostWaiting, inboxPosts, len(posts), places, records)
	for _, post := range posts {
		args = append(args, member(post))
	}
	return b.lua.record.Run(ctx, b.client, append(b.keys.all(call.Day), slots...), append(args, fields...)...)
}

// visitArgs returns record.lua's last KEYS, its records, and its ARGV after the members.
func (b *Buffer) visitArgs(views []ranking.View, window int64) (keys []string, records []byte, args []any) {
	if window == 0 {
		return nil, nil, nil
	}
	fields := make([]byte, 0, 3*len(views))
	records, args = make([]byte, 0, 9*len(views)), make([]any, len(views), len(views)+1)
	for i, view := range views {
		fields, records = appendField(fields, view.Visit), appendRecord(records, view, window)
		args[i] = fields[3*i:]
		if slot := view.At / window; i+1 == len(views) || views[i+1].At/window != slot {
			keys = append(keys, b.keys.visits(slot), b.keys.visits(slot-1), b.keys.visits(slot+1), b.keys.visits(slot-3))
			args = append(args, i+1)
		}
	}
	return keys, records, args
}
