package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/ranking"
)

// writerMemory is how long the last call of a silent writer is remembered.
const writerMemory = 30 * 24 * time.Hour

// Seal implements ranking.Batches.
func (b *Buffer) Seal(ctx context.Context, epoch int64) (*ranking.Batch, error) {
	if err := b.spill(redisconn.WithTimeout(ctx, upkeepTimeout), flushRest); err != nil {
		return nil, err
	}
	r := replyOf(b.upkeep(ctx, b.lua.seal, []string{b.keys.meta(), b.keys.open(), b.keys.sealed()}, epoch, rand.Text()))
	if !r.more() {
		return nil, r.err
	}
	batch := &ranking.Batch{Mark: ranking.Mark{Epoch: epoch, Batch: r.number(), Token: r.text()}, At: time.UnixMilli(r.number())}
	size := int(r.number())
	if r.err != nil {
		return nil, r.err
	}
	fields, err := b.scan(ctx, batch.Token, size)
	if errors.Is(err, ranking.ErrOutOfTurn) {
		return nil, nil //nolint:nilnil // Another flusher has stored it, so nothing is left.
	}
	if err != nil {
		return nil, err
	}
	if size == 0 || len(fields) != size {
		return nil, ranking.ErrClosed // evicted, or moved by a failover in mid-scan
	}
	batch.Amounts = make([]ranking.Amount, 0, size)
	for amount, views := range fields {
		amount.Views = views
		batch.Amounts = append(batch.Amounts, amount)
	}
	return batch, nil
}

// scan reads the sealed hash in parts. HSCAN may repeat a field, hence the map.
func (b *Buffer) scan(ctx context.Context, token string, size int) (map[ranking.Amount]int64, error) {
	fields := make(map[ranking.Amount]int64, size)
	for cursor := "0"; ; {
		r := replyOf(b.upkeep(ctx, b.lua.scan, []string{b.keys.meta(), b.keys.sealed()}, token, cursor))
		for r.more() && len(r.values) > 1 {
			field := r.text()
			dayText, name, _ := strings.Cut(field, ":")
			day, err := strconv.ParseInt(dayText, 10, 32)
			if err != nil || name == "" {
				return nil, fmt.Errorf("redis: %s holds the unknown field %q", b.keys.sealed(), field)
			}
			fields[ranking.Amount{Post: r.post(name), Day: ranking.Day(day)}] = r.number()
		}
		if cursor = r.text(); cursor == "0" || r.err != nil {
			return fields, r.err
		}
	}
}

// Release implements ranking.Batches.
func (b *Buffer) Release(ctx context.Context, mark ranking.Mark) error {
	forget := b.config.Clock.Now().Add(-writerMemory).UnixMilli()
	return b.upkeep(ctx, b.lua.release, []string{b.keys.meta(), b.keys.sealed()}, mark.Token, forget).Err()
}
