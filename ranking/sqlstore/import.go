package sqlstore

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/importedday"
	"github.com/viewrank/viewrank/ent/importedtotal"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Import implements ranking.Importer. It skips deleted posts, and raises the ledger's version, so that
// the boards in a Buffer follow even if the rest of the file never comes.
func (s *Store) Import(ctx context.Context, posts []ranking.Imported, dryRun bool) (ranking.ImportEffect, error) {
	plan := &importPlan{}
	var err error
	if dryRun {
		err = s.db.Snapshot(ctx, func(tx *ent.Client) error { return plan.make(ctx, tx, posts) })
	} else {
		err = s.change(ctx, 1, func(tx *ent.Client) error {
			if err := plan.make(ctx, tx, posts); err != nil {
				return err
			}
			return s.writeImport(ctx, tx, plan)
		})
	}
	return plan.effect, err
}

// importedTotal is a post's row of imported_totals.
type importedTotal struct{ total, dated int64 }

func (t importedTotal) views() int64   { return max(t.total, t.dated) }
func (t importedTotal) undated() int64 { return t.views() - t.dated }

// importPlan is the writes that take the stored amounts to a file's.
type importPlan struct {
	effect ranking.ImportEffect

	amounts                          []ranking.Amount // differences
	days, totals, undated, corrected []int64          // rows, as writeImport names their columns
}

// importState is what is stored of the posts and days that a file names.
type importState struct {
	successors   map[int64]int64 // of the merged posts
	corrected    map[int64]int64 // by postDayID
	removed      map[int64]int64 // by corrections, of each post
	views        map[int64]int64 // of the posts that exist
	totals       map[int64]importedTotal
	importedDays map[int64]int64 // by postDayID
	storedDays   map[int64]int64 // by rollupID; read only for the site's own amounts
}

func dayRollupID(amount ranking.Amount) int64 {
	return rollupID(ranking.Board{Period: ranking.Daily, Start: amount.Day}, amount.Post)
}

// holder returns the post that has a post's views.
func (s importState) holder(post int64) int64 { return cmp.Or(s.successors[post], post) }

func (p *importPlan) make(ctx context.Context, tx *ent.Client, posts []ranking.Imported) error {
	state, err := readImportState(ctx, tx, posts)
	if err != nil {
		return err
	}
	for _, post := range posts {
		// The site's own amounts of a post that was merged a moment ago are in its successor already.
		if _, exists := state.views[state.holder(post.Post)]; exists && (!post.Own || state.holder(post.Post) == post.Post) {
			p.addPost(state, post)
		}
	}
	return nil
}

func readImportState(ctx context.Context, tx *ent.Client, posts []ranking.Imported) (state importState, err error) {
	state = importState{views: map[int64]int64{}, removed: map[int64]int64{}, totals: map[int64]importedTotal{}}
	var pending []ranking.Amount
	ids := make([]int64, len(posts))
	for i, post := range posts {
		ids[i] = post.Post
	}
	if state.successors, err = successorsOf(ctx, tx, ids); err != nil {
		return state, err
	}
	ids = slices.AppendSeq(ids, maps.Values(state.successors))
	slices.Sort(ids)
	ids = slices.Compact(ids)
	if state.corrected, err = readCorrections(ctx, tx, ids); err != nil {
		return state, err
	}
	for id, removed := range state.corrected {
		post, _ := splitPostDayID(id)
		state.removed[state.holder(post)] += removed
	}
	for chunk := range slices.Chunk(ids, rowsPerStatement) {
		var row ranking.Amount
		var views int64
		err := database.Each(ctx, tx, "SELECT p.id, COALESCE(c.views, 0), COALESCE(v.day, 0), COALESCE(v.views, 0) FROM posts p "+
			"LEFT JOIN view_pending v ON v.id = p.id LEFT JOIN view_counts c ON c.id = p.id WHERE p.id IN ("+database.List(chunk)+")",
			func() { state.views[row.Post], pending = views+row.Views, append(pending, row) }, &row.Post, &views, &row.Day, &row.Views)
		if err != nil {
			return state, err
		}
		var t importedTotal
		err = database.Each(ctx, tx, "SELECT id, total, dated FROM imported_totals WHERE id IN ("+database.List(chunk)+")",
			func() { state.totals[row.Post] = t }, &row.Post, &t.total, &t.dated)
		if err != nil {
			return state, err
		}
	}

	var imported, stored []int64
	for _, post := range posts {
		for _, day := range post.Days {
			if state.totals[post.Post].dated > 0 {
				imported = append(imported, postDayID(day.Post, day.Day))
			}
			if post.Own {
				stored = append(stored, dayRollupID(day))
			}
		}
	}
	if state.importedDays, err = viewsByID(ctx, tx, "imported_days", imported); err != nil {
		return state, err
	}
	if state.storedDays, err = viewsByID(ctx, tx, "view_rollups", stored); err != nil {
		return state, err
	}
	for _, row := range pending {
		state.storedDays[dayRollupID(row)] += row.Views
	}
	return state, nil
}

func viewsByID(ctx context.Context, tx *ent.Client, table string, ids []int64) (map[int64]int64, error) {
	found := make(map[int64]int64, len(ids))
	for chunk := range slices.Chunk(ids, rowsPerStatement) {
		var id, views int64
		err := database.Each(ctx, tx, "SELECT id, views FROM "+table+" WHERE id IN ("+database.List(chunk)+")", func() { found[id] = views }, &id, &views)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (p *importPlan) addPost(state importState, post ranking.Imported) {
	before := state.totals[post.Post]
	after, holder := before, state.holder(post.Post)
	for _, day := range post.Corrected {
		p.corrected = append(p.corrected, postDayID(holder, day), 0)
	}
	for _, day := range post.Days {
		id := postDayID(day.Post, day.Day)
		if _, corrected := state.corrected[postDayID(holder, day.Day)]; corrected {
			if !post.Own { // or the day would come back as undated views
				post.Total = max(0, post.Total-day.Views+state.importedDays[id])
			}
			continue
		}
		change := day.Views - state.importedDays[id]
		if post.Own {
			change = max(0, day.Views-state.storedDays[dayRollupID(day)])
		}
		if change != 0 {
			after.dated += change
			p.amounts = append(p.amounts, ranking.Amount{Post: holder, Day: day.Day, Views: change})
			p.days = append(p.days, id, state.importedDays[id]+change)
		}
	}

	countedHere := state.views[holder] + state.removed[holder] - before.views() // as an export from before any correction has it
	switch {
	case !post.HasTotal:
	case !post.Own:
		after.total = post.Total
	case post.Total > countedHere+after.views():
		after.total = post.Total - countedHere
	}
	if after != before {
		p.totals = append(p.totals, post.Post, after.total, after.dated)
	}
	if change := after.undated() - before.undated(); change != 0 {
		p.undated = append(p.undated, holder, change, change)
	}
	p.effect.Raised += max(0, after.views()-before.views())
	p.effect.Lowered += max(0, before.views()-after.views())
}

func (s *Store) writeImport(ctx context.Context, tx *ent.Client, plan *importPlan) error {
	if err := moveTotal(ctx, tx, plan.effect.Raised-plan.effect.Lowered); err != nil {
		return err
	}
	// Views that were read in 1970 weigh nothing in any trend.
	if err := s.add(ctx, tx, s.timeAll(plan.amounts, time.Unix(0, 0))); err != nil {
		return err
	}
	if err := s.addCorrections(ctx, tx, plan.corrected); err != nil {
		return err
	}
	for _, write := range []struct {
		upsert
		rows []int64
	}{
		{upsert{table: "view_counts", columns: []string{"id", "views", "undated"}, add: []string{"views", "undated"}}, plan.undated},
		{upsert{table: "imported_days", columns: []string{"id", "views"}, set: []string{"views"}}, plan.days},
		{upsert{table: "imported_totals", columns: []string{"id", "total", "dated"}, set: []string{"total", "dated"}}, plan.totals},
	} {
		if err := write.exec(ctx, tx, s.db, write.rows); err != nil {
			return err
		}
	}
	return nil
}

// forgetImports drops what was imported for the posts.
func forgetImports(ctx context.Context, tx *ent.Client, posts []int64) error {
	imported, err := tx.ImportedTotal.Query().Where(importedtotal.IDIn(posts...)).IDs(ctx)
	if err != nil || len(imported) == 0 {
		return err
	}
	for _, post := range imported {
		days := importedday.And(importedday.IDGTE(postDayID(post, 0)), importedday.IDLT(postDayID(post+1, 0)))
		if _, err := tx.ImportedDay.Delete().Where(days).Exec(ctx); err != nil {
			return err
		}
	}
	_, err = tx.ImportedTotal.Delete().Where(importedtotal.IDIn(imported...)).Exec(ctx)
	return err
}
