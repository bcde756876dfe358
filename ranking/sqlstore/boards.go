package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Scores implements ranking.Boards.
func (s *Store) Scores(ctx context.Context, board ranking.Board, posts []int64) (ranking.Scores, error) {
	return scores(ctx, s.read, board, posts)
}

// scores reads in one statement, so that a fold cannot move views past it.
func scores(ctx context.Context, client *ent.Client, board ranking.Board, posts []int64) (ranking.Scores, error) {
	// The rows with the ids -1 and -2 carry the catalog's version and the site's total.
	query := "SELECT -1, version FROM post_catalog UNION ALL SELECT -2, total FROM view_ledger"
	if len(posts) > 0 {
		query += " UNION ALL " + sourceOf(board).of(posts) + " UNION ALL " + pendingOf(board.Span(), posts)
	}
	found := make(map[int64]int64, len(posts)+1)
	var id, views int64
	err := database.Each(ctx, client, query, func() { found[id] += views }, &id, &views)
	result := ranking.Scores{Views: make([]int64, len(posts)), Catalog: found[-1], Site: found[-2]}
	for i, post := range posts {
		if post > 0 {
			result.Views[i] = found[post]
		}
	}
	return result, err
}

// Range implements ranking.Boards.
func (s *Store) Range(ctx context.Context, board ranking.Board, offset, limit int) (ranking.Page, error) {
	entries, err := first(ctx, s.read, board, ranking.Filter{}, offset+limit)
	return ranking.Page{Entries: entries[min(offset, len(entries)):]}, err
}

// A first page of up to shortPage posts is read with so many runners-up. A post behind those can
// reach the page only with many pending views, so that few pending rows need to be looked up.
const shortPage, runnersUp = 128, 8

// first returns a board's first n posts that a filter keeps. Each leads either by its
// folded views, or among the posts that have pending ones.
func first(ctx context.Context, client *ent.Client, board ranking.Board, filter ranking.Filter, n int) ([]ranking.Entry, error) {
	src, span := sourceOf(board), board.Span()
	folded, candidates := "SELECT * FROM ("+src.ranked(filter, n)+") f", matching("v.id", filter)
	if n <= shortPage && filter.IsZero() {
		folded = fmt.Sprintf("SELECT f.post, f.views + COALESCE(v.views, 0) FROM (%s) f LEFT JOIN view_pending v ON v.id = f.post AND v.day BETWEEN %d AND %d",
			src.ranked(filter, n+runnersUp), span.From, span.To)
		candidates = fmt.Sprintf(" AND v.views >= %s - %s", src.viewsAt(n), src.viewsAt(n+runnersUp))
	}
	query := fmt.Sprintf("%s UNION ALL SELECT * FROM (SELECT v.id, v.views + COALESCE(b.views, 0) AS total%s%s ORDER BY total DESC, v.id DESC LIMIT %d) pending",
		folded, pendingIn(span, src.besidePending()), candidates, n)
	entries, err := readEntries(ctx, client, query)
	slices.SortFunc(entries, func(a, b ranking.Entry) int { return cmp.Or(cmp.Compare(a.Post, b.Post), ranking.Order(a, b)) })
	return ranking.Best(slices.CompactFunc(entries, func(a, b ranking.Entry) bool { return a.Post == b.Post }), n), err
}

// readEntries runs a query for posts and their views, and ranks them in the order read.
func readEntries(ctx context.Context, client *ent.Client, query string) ([]ranking.Entry, error) {
	var entries []ranking.Entry
	var entry ranking.Entry
	err := database.Each(ctx, client, query, func() {
		entry.Rank++
		entries = append(entries, entry)
	}, &entry.Post, &entry.Views)
	return entries, err
}

// Places implements ranking.Boards. One statement counts the rows between each
// post and the next, so the index is walked once however many are asked for.
func (s *Store) Places(ctx context.Context, board ranking.Board, posts []int64) ([]ranking.Entry, error) {
	places := make([]ranking.Entry, len(posts))
	return places, s.db.Snapshot(ctx, func(tx *ent.Client) error {
		found, err := scores(ctx, tx, board, posts)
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
		if ranked = slices.Compact(ranked); len(ranked) == 0 {
			return nil
		}
		if err := countOvertaking(ctx, tx, board, ranked); err != nil {
			return err
		}
		if err := rank(ctx, tx, sourceOf(board), ranked); err != nil {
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

// countOvertaking sets each entry's Rank to how many more posts stand between it
// and the entry before, once pending views are added to the folded ones.
func countOvertaking(ctx context.Context, tx *ent.Client, board ranking.Board, entries []ranking.Entry) error {
	move := func(post, views int64, by int) {
		if at, _ := slices.BinarySearchFunc(entries, ranking.Entry{Post: post, Views: views}, ranking.Order); at < len(entries) {
			entries[at].Rank += by
		}
	}
	var post, folded, pending int64
	query := fmt.Sprintf("SELECT v.id, COALESCE(b.views, 0), v.views%s AND v.views + COALESCE(b.views, 0) >= %d",
		pendingIn(board.Span(), sourceOf(board).besidePending()), entries[len(entries)-1].Views)
	return database.Each(ctx, tx, query, func() {
		move(post, folded, -1)
		move(post, folded+pending, 1)
	}, &post, &folded, &pending)
}

// rank completes the ranks of entries that are in board order, after countOvertaking.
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
		if err := database.Each(ctx, tx, string(query), func() { chunk[i].Rank += between }, &i, &between); err != nil {
			return err
		}
		for i := range chunk {
			total += chunk[i].Rank
			chunk[i].Rank = total
		}
	}
	return nil
}
