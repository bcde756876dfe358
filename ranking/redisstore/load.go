package redisstore

import (
	"context"

	"github.com/viewrank/viewrank/ranking"
)

// BeginLoad implements ranking.Loader.
func (b *Buffer) BeginLoad(ctx context.Context, load ranking.Load) error {
	args := append(b.boardArgs(load.Epoch, load.Today, 2), load.Token, load.Version)
	return b.upkeep(ctx, b.lua.beginLoad, b.keys.all(load.Today), args...).Err()
}

// LoadRows implements ranking.Loader.
func (b *Buffer) LoadRows(ctx context.Context, load ranking.Load, snapshot *ranking.Snapshot) error {
	return b.upkeep(ctx, b.lua.loadRows, b.keys.all(snapshot.Today), b.snapshotArgs(snapshot, load.Token)...).Err()
}

// Amend implements ranking.Loader.
func (b *Buffer) Amend(ctx context.Context, snapshot *ranking.Snapshot) error {
	return b.LoadRows(ctx, ranking.Load{}, snapshot)
}

// FinishLoad implements ranking.Loader.
func (b *Buffer) FinishLoad(ctx context.Context, load ranking.Load, last int64, ahead bool) error {
	args := append(b.boardArgs(load.Epoch, load.Today, 4), load.Token, last, load.Version, ahead)
	return b.upkeep(ctx, b.lua.finishLoad, b.keys.all(load.Today), args...).Err()
}

// Compare implements ranking.Loader.
func (b *Buffer) Compare(ctx context.Context, snapshot *ranking.Snapshot) ([]ranking.Difference, error) {
	r := replyOf(b.upkeep(ctx, b.lua.compare, b.keys.all(snapshot.Today), b.snapshotArgs(snapshot, "")...))
	boards := ranking.BoardsOf(snapshot.Today)
	var differences []ranking.Difference
	for r.more() {
		differences = append(differences, ranking.Difference{
			Board: boards[r.number()], Post: r.post(r.text()), Got: r.number(), Want: r.number(), Buffered: true,
		})
	}
	return differences, r.err
}

// snapshotArgs returns the ARGV of expected.lua.
func (b *Buffer) snapshotArgs(snapshot *ranking.Snapshot, token string) []any {
	args := append(b.boardArgs(snapshot.Epoch, snapshot.Today, 11+6*len(snapshot.Rows)), snapshot.Batch)
	for period := ranking.Daily; period < ranking.AllTime; period++ {
		args = append(args, int64(period.Span(snapshot.Today).To))
	}
	last := snapshot.After
	if n := len(snapshot.Rows); n > 0 {
		last = snapshot.Rows[n-1].Post
	}
	args = append(args, token, snapshot.After, last, snapshot.Catalog, snapshot.Version, snapshot.Total)
	for _, row := range snapshot.Rows {
		args = append(args, member(row.Post))
		for _, views := range row.Views {
			args = append(args, views)
		}
	}
	return args
}
