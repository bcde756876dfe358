package sqlstore

import (
	"context"
	"fmt"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/ledger"
	"github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Position implements ranking.Ledger.
func (s *Store) Position(ctx context.Context) (ranking.Position, error) {
	return position(ctx, s.read)
}

func position(ctx context.Context, client *ent.Client) (p ranking.Position, err error) {
	err = database.Each(ctx, client, "SELECT l.epoch, l.batch, l.token, l.version, l.total, c.version FROM view_ledger l, post_catalog c",
		func() {}, &p.Epoch, &p.Batch, &p.Token, &p.Version, &p.Total, &p.Catalog)
	return p, err
}

// Commit implements ranking.Ledger.
func (s *Store) Commit(ctx context.Context, batch *ranking.Batch) error {
	return s.change(ctx, 0, func(tx *ent.Client) error {
		stored, err := position(ctx, tx)
		switch {
		case err != nil || stored.Mark == batch.Mark:
			return err
		case stored.Epoch != batch.Epoch || stored.Batch+1 != batch.Batch:
			return ranking.ErrOutOfTurn
		}
		if err := s.addPending(ctx, tx, batch.Amounts, batch.At); err != nil {
			return err
		}
		if _, err := s.fold(ctx, tx, fmt.Sprint("ORDER BY day, views DESC LIMIT ", foldsPerBatch)); err != nil {
			return err
		}
		return tx.Ledger.Update().SetBatch(batch.Batch).SetToken(batch.Token).Exec(ctx)
	})
}

// Adopt implements ranking.Ledger.
func (s *Store) Adopt(ctx context.Context, from, to int64) error {
	return s.write.Ledger.Update().Where(ledger.Epoch(from)).SetEpoch(to).SetBatch(0).SetToken("").Exec(ctx)
}

// RaiseVersion implements ranking.Ledger. It also sums the site's total afresh.
func (s *Store) RaiseVersion(ctx context.Context) error {
	return s.change(ctx, 1, func(tx *ent.Client) error { return Recount(ctx, tx) })
}

// LatestDay implements ranking.Ledger.
func (s *Store) LatestDay(ctx context.Context) (day ranking.Day, err error) {
	err = database.Each(ctx, s.read, "SELECT COALESCE(MAX(day), 0) FROM (SELECT MAX(id) AS day FROM view_days UNION ALL SELECT MAX(day) FROM view_pending) days", func() {}, &day)
	return day, err
}

// Snapshot implements ranking.Ledger.
func (s *Store) Snapshot(ctx context.Context, today ranking.Day, after int64, limit int) (*ranking.Snapshot, error) {
	snapshot := &ranking.Snapshot{Today: today, After: after}
	return snapshot, s.db.Snapshot(ctx, func(tx *ent.Client) (err error) {
		if snapshot.Position, err = position(ctx, tx); err != nil {
			return err
		}
		if limit == 0 {
			return nil
		}
		posts, err := tx.Post.Query().Where(post.IDGT(after)).Order(post.ByID()).Limit(limit).IDs(ctx)
		if err != nil || len(posts) == 0 {
			return err
		}
		snapshot.Rows = make([]ranking.SnapshotRow, len(posts))
		index := make(map[int64]int, len(posts))
		for i, id := range posts {
			snapshot.Rows[i].Post, index[id] = id, i
		}
		from, to := posts[0], posts[len(posts)-1]
		for period, board := range ranking.BoardsOf(today) {
			src := sourceOf(board)
			var id, views int64
			query := fmt.Sprintf("SELECT id - %d, views FROM %s WHERE id BETWEEN %d AND %d UNION ALL SELECT v.id, v.views%s AND v.id BETWEEN %d AND %d",
				src.base, src.table, src.base+from, src.base+to, pendingIn(board.Span(), ""), from, to)
			err := database.Each(ctx, tx, query, func() {
				if i, exists := index[id]; exists {
					snapshot.Rows[i].Views[period] += views
				}
			}, &id, &views)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
