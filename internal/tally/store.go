package tally

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/axiomhq/hyperloglog"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/siteday"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// sketchLife is how long after a day's end servers may still add readers to it.
const sketchLife = 22 * time.Hour

// Flush stores what was gathered, and reads what the other servers have stored. Run it every flush interval.
func (t *Tally) Flush(ctx context.Context) (err error) {
	t.flushing.Lock()
	defer t.flushing.Unlock()
	t.mu.Lock()
	days := t.days
	t.days = map[ranking.Day]*gathered{}
	t.mu.Unlock()

	open := ranking.DayOf(t.clock.Now().Add(-sketchLife).In(t.zone)) // the first day that keeps its sketch
	for day, seen := range days {
		committing := false
		failure := t.db.Update(ctx, func(tx *ent.Client) error {
			err := t.store(ctx, tx, day, seen)
			committing = err == nil
			return err
		})
		if failure != nil {
			err = errors.Join(err, failure, t.keep(day, seen, committing))
		}
	}
	if err != nil {
		return err
	}
	over := siteday.And(siteday.IDLT(int64(open)), siteday.SketchNotNil())
	if some, err := t.db.Read.SiteDay.Query().Where(over).Exist(ctx); err != nil {
		return err
	} else if some {
		if err := t.db.Write.SiteDay.Update().Where(over).ClearSketch().Exec(ctx); err != nil {
			return err
		}
	}
	return t.readStored(ctx)
}

// keep puts back what a flush failed to store. Numbers that may have been stored are dropped, so as not to double.
func (t *Tally) keep(day ranking.Day, seen *gathered, inDoubt bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !inDoubt {
		t.on(day).add(seen.Figures)
	}
	return t.on(day).sketch.Merge(seen.sketch)
}

func (t *Tally) store(ctx context.Context, tx *ent.Client, day ranking.Day, seen *gathered) error {
	row, err := lockDay(ctx, t.db, tx, day)
	if err != nil {
		return err
	}
	all := hyperloglog.New16()
	if row.Sketch != nil {
		if err := all.UnmarshalBinary(row.Sketch); err != nil {
			return fmt.Errorf("the readers of %s: %w", day, err)
		}
	}
	if err := all.Merge(seen.sketch); err != nil {
		return err
	}
	figures := figuresOf(row)
	figures.add(seen.Figures)
	// The row has more readers than its sketch if that was deleted, or they were imported.
	figures.Readers = max(row.Readers, int64(all.Estimate())) //nolint:gosec // It is a number of people.
	sketch, err := all.MarshalBinary()
	if err != nil {
		return err
	}
	return update(tx, day, figures).SetSketch(sketch).Exec(ctx)
}

// lockDay returns a day's row, which it makes if need be, and keeps other servers from it.
func lockDay(ctx context.Context, db *database.DB, tx *ent.Client, day ranking.Day) (*ent.SiteDay, error) {
	if err := tx.SiteDay.Create().SetID(int64(day)).OnConflictColumns(siteday.FieldID).Ignore().Exec(ctx); err != nil {
		return nil, err
	}
	return tx.SiteDay.Query().Where(siteday.ID(int64(day)), db.ForUpdate).Only(ctx)
}

func figuresOf(row *ent.SiteDay) Figures {
	return Figures{row.Readers, row.Duplicates, row.Bots, row.Capped, row.Ignored, row.Unknown}
}

func update(tx *ent.Client, day ranking.Day, f Figures) *ent.SiteDayUpdate {
	return tx.SiteDay.Update().Where(siteday.ID(int64(day))).SetReaders(f.Readers).
		SetDuplicates(f.Duplicates).SetBots(f.Bots).SetCapped(f.Capped).SetIgnored(f.Ignored).SetUnknown(f.Unknown)
}

func (t *Tally) readStored(ctx context.Context) error {
	s := &stored{day: ranking.DayOf(t.clock.Now().In(t.zone))}
	query := fmt.Sprintf("SELECT COALESCE(SUM(readers), 0), COALESCE(MAX(CASE WHEN id = %d THEN readers END), 0) FROM site_days", s.day)
	return database.Each(ctx, t.db.Read, query, func() { t.stored.Store(s) }, &s.total, &s.today)
}

// Days returns the figures of the days in a span that have any.
func (t *Tally) Days(ctx context.Context, span ranking.Span) (map[ranking.Day]Figures, error) {
	return Read(ctx, t.db.Read, span)
}

// Read is [Tally.Days] as tx sees them.
func Read(ctx context.Context, tx *ent.Client, span ranking.Span) (map[ranking.Day]Figures, error) {
	rows, err := tx.SiteDay.Query().Where(siteday.IDGTE(int64(span.From)), siteday.IDLTE(int64(span.To))).Select(Columns[:]...).All(ctx)
	days := make(map[ranking.Day]Figures, len(rows))
	for _, row := range rows {
		days[ranking.Day(row.ID)] = figuresOf(row) //nolint:gosec // It was stored as a day.
	}
	return days, err
}

// Import raises each of a day's figures to the one given, so it is safe to repeat.
func Import(ctx context.Context, db *database.DB, day ranking.Day, given Figures) error {
	return db.Update(ctx, func(tx *ent.Client) error {
		row, err := lockDay(ctx, db, tx, day)
		if err != nil {
			return err
		}
		figures, least := figuresOf(row), given.Fields()
		for i, field := range figures.Fields() {
			*field = max(*field, *least[i])
		}
		return update(tx, day, figures).Exec(ctx)
	})
}
