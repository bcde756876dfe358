package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/ranking"
)

// Scores implements ranking.Boards.
func (s *Store) Scores(ctx context.Context, board ranking.Board, posts []int64) (ranking.Scores, error) {
	return scores(ctx, s.db.Read, board, posts, true)
}

// scores reads in one statement, so that a fold cannot move views past it.
func scores(ctx context.Context, client *ent.Client, board ranking.Board, posts []int64, withPending bool) (ranking.Scores, error) {
	// The row with id -1 carries the catalog's version.
	query, src, span := "SELECT -1, version FROM post_catalog", sourceOf(board), board.Span()
	if len(posts) > 0 {
		query += fmt.Sprintf(" UNION ALL SELECT id - %d, views FROM %s WHERE id IN (%s)", src.base, src.table, src.ids(posts))
	}
	if len(posts) > 0 && withPending {
		query += fmt.Sprintf(" UNION ALL SELECT id, views FROM view_pending WHERE id IN (%s) AND day BETWEEN %d AND %d",
			database.List(posts), span.From, span.To)
	}
	found := make(map[int64]int64, len(posts)+1)
	var id, views int64
	err := database.Each(ctx, client, query, func() { found[id] += views }, &id, &views)
	result := ranking.Scores{Views: make([]int64, len(posts)), Catalog: found[-1]}
	for i, post := range posts {
		if post > 0 {
			result.Views[i] = found[post]
		}
	}
	return result, err
}

// Range implements ranking.Boards.
func (s *Store) Range(ctx context.Context, board ranking.Board, offset, limit int) ([]ranking.Entry, error) {
	if err := s.Fold(ctx); err != nil {
		return nil, err
	}
	return readEntries(ctx, s.db.Read, offset, sourceOf(board).ranked("", offset, limit))
}

// readEntries runs a query for posts and their views, in order of rank.
func readEntries(ctx context.Context, client *ent.Client, offset int, query string) ([]ranking.Entry, error) {
	var entries []ranking.Entry
	entry := ranking.Entry{Rank: offset}
	err := database.Each(ctx, client, query, func() {
		entry.Rank++
		entries = append(entries, entry)
	}, &entry.Post, &entry.Views)
	return entries, err
}

// Places implements ranking.Boards. One statement counts the rows between each
// post and the next, so the index is walked once however many are asked for.
func (s *Store) Places(ctx context.Context, board ranking.Board, posts []int64) ([]ranking.Entry, error) {
	if err := s.Fold(ctx); err != nil {
		return nil, err
	}
	src := sourceOf(board)
	places := make([]ranking.Entry, len(posts))
	return places, s.db.Snapshot(ctx, func(tx *ent.Client) error {
		found, err := scores(ctx, tx, board, posts, false)
		if err != nil {
			return err
		}
		var ranked []ranking.Entry
		for i, post := range posts {
			if places[i] = (ranking.Entry{Post: post, Views: found.Views[i]}); found.Views[i] > 0 {
				ranked = append(ranked, places[i])
			}
		}
		slices.SortFunc(ranked, ranking.Order)
		ranked = slices.Compact(ranked)
		if err := rank(ctx, tx, src, ranked); err != nil {
			return err
		}
		for i, place := range places {
			if at, ok := slices.BinarySearchFunc(ranked, place, ranking.Order); ok {
				places[i] = ranked[at]
			}
		}
		return nil
	})
}

// rank fills in the ranks of entries that are in board order.
func rank(ctx context.Context, tx *ent.Client, src source, entries []ranking.Entry) error {
	const perStatement = 100 // SQLite allows 500 parts in a UNION
	above, total := ranking.Entry{Views: 1 << 62}, 0
	for chunk := range slices.Chunk(entries, perStatement) {
		var query []byte
		for i, e := range chunk {
			if i > 0 {
				query = append(query, " UNION ALL "...)
			}
			query = fmt.Appendf(query, "SELECT %d, COUNT(*) FROM %s WHERE %s AND views BETWEEN %d AND %d AND (views > %[4]d OR id >= %[6]d) AND (views < %[5]d OR id < %[7]d)",
				i, src.table, src.where, e.Views, above.Views, src.base+e.Post, src.base+above.Post)
			above = e
		}
		var i, between int
		if err := database.Each(ctx, tx, string(query), func() { chunk[i].Rank = between }, &i, &between); err != nil {
			return err
		}
		for i := range chunk {
			total += chunk[i].Rank
			chunk[i].Rank = total
		}
	}
	return nil
}
