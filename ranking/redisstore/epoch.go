package redisstore

import (
	"context"
	"math/rand/v2"

	"github.com/viewrank/viewrank/ranking"
)

// State implements ranking.Epochs.
func (b *Buffer) State(ctx context.Context, today ranking.Day) (ranking.State, error) {
	r := replyOf(b.upkeep(ctx, b.lua.state, b.keys.all(today), b.boardArgs(0, today, 0)...))
	if !r.more() {
		return ranking.State{}, r.err
	}
	if r.text() != b.config.Site {
		return ranking.State{}, ranking.ErrOtherSite
	}
	var state ranking.State
	state.Token, state.Epoch, state.Base, state.Batch = r.text(), r.number(), r.number(), r.number()
	state.Catalog, state.Version, state.Backlog = r.number(), r.number(), int(r.number())
	state.Sealed, state.Damaged, state.Fresh, state.Whole = r.flag(), r.flag(), r.flag(), r.flag()
	return state, r.err
}

// Reset implements ranking.Epochs. An epoch is random, so that an empty Redis never takes an old one again.
func (b *Buffer) Reset(ctx context.Context, today ranking.Day, from, base int64) error {
	epoch := 1 + rand.Int64N(1<<52) //nolint:gosec // Unique, not secret.
	return b.upkeep(ctx, b.lua.reset, b.keys.all(today), from, epoch, base, b.config.Site).Err()
}
