package sqlstore

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/viewwriter"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

const (
	// writerMemory is how long the last call of a silent writer is remembered, as in Redis.
	writerMemory = 30 * 24 * time.Hour
	// forgottenRow is no writer. Its seq is the time of the latest call that may have been deleted.
	forgottenRow = -1
	// clockSlack allows for a writer whose clock is ahead of the one that noticed its call.
	clockSlack = time.Hour
)

// expireWriters ages a call from when it is first seen here. The time of its views
// would not do: they may have been queued for any length of time.
func (s *Store) expireWriters(ctx context.Context, now time.Time) error {
	writers, due := viewwriter.IDNEQ(forgottenRow), viewwriter.NoticedLTE(now.Add(-writerMemory).UnixMilli())
	if some, err := s.read.ViewWriter.Query().Where(writers, due).Exist(ctx); err != nil || !some {
		return err
	}
	return s.change(ctx, 0, func(tx *ent.Client) error {
		if err := tx.ViewWriter.Update().Where(writers, viewwriter.Noticed(0)).SetNoticed(now.UnixMilli()).Exec(ctx); err != nil {
			return err
		}
		latest, err := tx.ViewWriter.Query().Where(writers, due).Order(ent.Desc(viewwriter.FieldNoticed)).First(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}
		until, err := forgottenUntil(ctx, tx)
		if err != nil {
			return err
		}
		if _, err := tx.ViewWriter.Delete().Where(writers, due).Exec(ctx); err != nil {
			return err
		}
		return s.storeWriter(ctx, tx, forgottenRow, max(until, latest.Noticed+clockSlack.Milliseconds()), []byte{duplicate})
	})
}

// countUnlessForgotten takes a resent call whose writer has no row. If that row may have
// been deleted, the call may be stored already, and none of its views counts.
func (s *Store) countUnlessForgotten(ctx context.Context, tx *ent.Client, call *ranking.Call) ([]byte, error) {
	until, err := forgottenUntil(ctx, tx)
	if err != nil || call.Views[len(call.Views)-1].At <= until {
		return bytes.Repeat([]byte{duplicate}, len(call.Views)), err
	}
	return s.count(ctx, tx, call)
}

func forgottenUntil(ctx context.Context, tx *ent.Client) (until int64, err error) {
	err = database.Each(ctx, tx, fmt.Sprint("SELECT seq FROM view_writers WHERE id = ", forgottenRow), func() {}, &until)
	return until, err
}

// storeWriter replaces a writer's row, which leaves it not yet noticed.
func (s *Store) storeWriter(ctx context.Context, tx *ent.Client, writer, seq int64, verdicts []byte) error {
	return tx.ViewWriter.Create().SetID(writer).SetSeq(seq).SetVerdicts(verdicts).SetNoticed(0).
		OnConflictColumns(viewwriter.FieldID).UpdateNewValues().Exec(ctx)
}
