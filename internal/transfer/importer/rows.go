package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/internal/transfer/sheet"
	"github.com/viewrank/viewrank/ranking"
)

// undated stands for the day of a total.
const undated ranking.Day = 0

var totalLabels = []string{"total", "totals", "grandtotal", "subtotal", "sum", "gesamt", "summe", "gesamtsumme", "totalgénéral", "合计", "总计", "合計", "総計"}

// pass is one reading of a file, and all that it has gathered.
type pass struct {
	site      Site
	options   Options
	dates     *dateReader
	posts     *matcher
	stage     *stage
	hosts     *hosts
	repeats   *repeats
	spellings spellings
	siteID    string // the first in the source's column of sites

	own        map[int64]bool // the posts whose rows this site exported
	datedAhead []int64        // the posts made that are public before their date
	corrected  map[int64][]ranking.Day
	siteDays   map[ranking.Day]tally.Figures
	views      int64
	doubted    bool
	bad        BadRowsError
	skipped    skipList
	report     Report
}

func newPass(ctx context.Context, site Site, options Options, known *knownPosts, possible orders) (*pass, error) {
	stage, err := openStage(ctx)
	return &pass{
		site: site, options: options, stage: stage,
		own: map[int64]bool{}, corrected: map[int64][]ranking.Day{}, siteDays: map[ranking.Day]tally.Figures{},
		dates: newDateReader(site.Zone, site.Clock.Now(), possible), posts: newMatcher(known, options),
		hosts: &hosts{scope: site.Scope, seen: map[string]*host{}}, repeats: newRepeats(), spellings: spellings{},
		skipped: skipList{byName: map[string]*Skipped{}}, report: Report{LeftOut: map[string]int64{}},
	}, err
}

// read stages the file's amounts, and gathers its bad rows.
func (p *pass) read(ctx context.Context, file *container, parts []string, progress func()) error {
	p.report.Parts, p.dates.from1904 = parts, file.from1904
	return file.each(func(part string, content io.Reader) error {
		if file.hasParts && !slices.Contains(parts, part) {
			return nil
		}
		clear(p.repeats.totals) // Parts that the user has named are meant to be added.
		err := readRecords(content, p.options.Columns, func(r *record) error {
			if len(parts) > 1 {
				r.part = part
			}
			if err := p.record(r); err != nil || p.report.Rows%rowsPerInsert != 0 {
				return err
			}
			progress()
			return errors.Join(ctx.Err(), p.stage.flush(ctx))
		})
		if err != nil && file.hasParts {
			return fmt.Errorf("%.100q: %w", part, err)
		}
		return err
	})
}

// record notes a bad row, and returns only what ends the reading.
func (p *pass) record(r *record) error {
	if p.report.Rows++; p.report.Rows == 1 {
		p.report.Source, p.report.Columns = r.columns.source.name, r.columns.describe()
	}
	err := p.row(r)
	if stop, ok := errors.AsType[stopError](err); ok {
		return stop.error
	}
	if err != nil && (!p.doubted || !errors.Is(err, errAmbiguous)) {
		p.doubted = p.doubted || errors.Is(err, errAmbiguous)
		p.bad.add(r.place, err)
	}
	return nil
}

// stopError is a fault of the whole file, which a row has shown.
type stopError struct{ error }

// row stages or skips a record, or says what is wrong with it.
func (p *pass) row(r *record) error {
	if r.cell(fieldOrigin) == sheet.SiteOrigin && r.fault == nil {
		return p.siteRow(r)
	}
	n := name{slug: r.address(), externalID: sheet.Unescape(r.cell(fieldExternalID)), exact: r.exported()}
	if p.isTotalsRow(r, n) {
		p.report.TotalsRows++
		return nil
	}
	if r.fault != nil {
		return r.fault
	}
	if what, err := r.leftOutAs(); err != nil {
		return err
	} else if what != "" {
		p.report.LeftOut[what]++
		return nil
	}
	if err := p.repeats.noteMadeOn(n, r); err != nil {
		return stopError{err}
	}
	day, views, err := p.amount(r)
	if errors.Is(err, errNoSuchDay) {
		p.skipped.add(n.String(), errNoSuchDay.Error(), r.place, 0)
		return nil
	}
	if err != nil {
		return err
	}
	if !utf8.ValidString(n.slug) || !utf8.ValidString(n.externalID) {
		return fmt.Errorf("%.60q %w", n.String(), errNotUTF8)
	}
	if p.options.Before != 0 && day >= p.options.Before {
		p.report.LateRows++
		return nil
	}
	if !p.admitsHost(r, n, views) {
		p.skipped.add(r.hostAndAddress(n), otherHost, r.place, views)
		return nil
	}
	if err := p.checkSite(r); err != nil {
		return stopError{err}
	}
	if why := r.columns.source.blankPost; why != "" && n.String() == "" {
		p.skipped.add("", why, r.place, views)
		return nil
	}
	if r.columns.source.counters {
		var repeated bool
		if views, repeated, err = p.repeats.raise(n.String(), day, views); err != nil {
			return stopError{err}
		}
		if repeated {
			p.report.LeftOut["counters stored twice, of which the larger counts"]++
		}
	}
	return p.match(r, n, day, views)
}

// match stages an amount for the post that a row names, or skips it.
func (p *pass) match(r *record, n name, day ranking.Day, views int64) error {
	id, why := p.posts.byOrigin(r.cell(fieldOrigin)), ""
	if id != 0 {
		p.own[id] = true
	} else {
		id, why = p.posts.find(n)
	}
	if why != "" {
		p.skipped.add(n.String(), why, r.place, views)
		return nil
	}
	if !n.exact {
		p.spellings.add(id, n.slug)
	}
	if day == undated && !n.exact && !p.options.Sum {
		if err := p.repeats.checkTotal(id, n, r); err != nil {
			return err
		}
	}
	if planned := p.posts.plannedAs(id); planned != nil {
		if err := p.describe(planned, r, views); err != nil {
			return err
		}
	}
	limit := int64(maxFileViews)
	if n.exact {
		limit = maxExportedFile
	}
	if p.views += views; p.views > limit {
		p.views = 0
		return fmt.Errorf("the views up to here add up to more than %d", limit)
	}
	if day == undated && r.columns.has(fieldDate) && !n.exact && !r.isAllTime() {
		p.report.DatelessRows++
	}
	if n.exact && day != undated && r.cell(fieldCorrected) != "" {
		p.corrected[id] = append(p.corrected[id], day)
	}
	p.stage.add(id, day, views)
	return nil
}

// siteRow reads a day's readers and left-out views, from an export.
func (p *pass) siteRow(r *record) error {
	day, err := p.dates.exportedDay(r.cell(fieldDate))
	if errors.Is(err, errNoSuchDay) {
		return nil
	}
	if err != nil {
		return r.badCell(fieldDate, err)
	}
	var figures tally.Figures
	for i, figure := range figures.Fields() {
		if f := fieldFigures + field(i); r.cell(f) != "" {
			if *figure, err = p.count(r, f); err != nil {
				return r.badCell(f, err)
			}
		}
	}
	if p.options.Before != 0 && day >= p.options.Before {
		p.report.LateRows++
	} else {
		p.siteDays[day] = figures
	}
	return nil
}

var errNotUTF8 = errors.New("is not UTF-8 text; save the file as UTF-8")

func (p *pass) amount(r *record) (day ranking.Day, views int64, err error) {
	count, from := fieldViews, r.columns.source
	if text := r.cell(fieldDate); text == "" && r.columns.has(fieldDate) && (from.perView || from.allTime != "") {
		return 0, 0, errors.New("the date is missing")
	} else if text != "" && !r.isAllTime() {
		read := p.dates.day
		if r.exported() {
			read = p.dates.exportedDay
		} else if from.perView {
			read = p.dates.dayOfView
		}
		if day, err = read(text); err != nil {
			return 0, 0, r.badCell(fieldDate, err)
		}
	} else if r.cell(fieldAllTime) != "" {
		count = fieldAllTime
	}
	switch cell := r.cell(count); {
	case from.perView && !r.columns.has(count):
		return day, 1, nil
	case from.counters && (cell == "" || cell == "NULL" || cell == `\N`):
		return day, 0, nil
	case cell == "":
		return 0, 0, errors.New("the number of views is missing")
	}
	if views, err = p.count(r, count); err != nil {
		return 0, 0, r.badCell(count, err)
	}
	return day, views, nil
}

func (r *record) isAllTime() bool {
	return r.columns.source.allTime != "" && nameKey(r.cell(fieldDate)) == r.columns.source.allTime
}

func (r *record) badCell(f field, cause error) error {
	return fmt.Errorf("%s %.60q %w", r.columns.header[r.columns.at[f]], r.cell(f), cause)
}

// isTotalsRow recognises a sum over all posts: it has no date, and a label in
// place of a post or in its first cell. Google Analytics adds a cell for the label.
func (p *pass) isTotalsRow(r *record, n name) bool {
	if date := r.cell(fieldDate); date != "" {
		return isTotalLabel(date) && (r.columns.source.allTime == "" || n.String() == "")
	}
	switch who := n.String(); {
	case n.exact:
		return false
	case who == "":
		return r.columns.source.footed || slices.ContainsFunc(r.cells, isTotalLabel) || len(r.cells) == len(r.columns.header)+1
	case isTotalLabel(who):
		return who != strings.ToLower(who) || p.posts.catalog.BySlug(who).ID == 0
	}
	return isTotalLabel(r.cells[0]) && !slices.Contains(r.columns.at[:], 0)
}

func isTotalLabel(cell string) bool {
	return len(cell) < 20 && !strings.Contains(cell, "/") && slices.Contains(totalLabels, nameKey(cell))
}
