package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/viewrank/viewrank/ranking"
)

const (
	maxBadRows = 20
	maxSkipped = 50_000
)

// Report says what an import did, or in a dry run would do.
type Report struct {
	Source  string   // the tool that wrote the file, if it is known
	Parts   []string // the files in an archive, or the sheets, that were read
	Columns []string // in use, as "views from \"pageviews\""
	Own     bool     // this site exported the file

	Rows         int64 // all that were read, of which:
	TotalsRows   int64 // sum other rows, and are left out
	LateRows     int64 // are not before Options.Before, and are left out
	SkippedRows  int64 // name no post
	DatelessRows int64 // have an empty date, and are read as totals

	LeftOut   map[string]int64 // rows that their source does not count, by what they are
	Spellings [][]string       // paths that differ only in letter case, and were merged

	Posts, Created     int64
	Days, DatedViews   int64 // pairs of post and day, and their views
	Span               ranking.Span
	Totals, TotalViews int64
	Raised, Lowered    int64 // views by which the posts' counts move

	SkippedViews int64
	Skipped      []Skipped // most views first
	// Unlisted is the skipped rows that are under no name in Skipped, which is bounded.
	Unlisted int64
}

// Skipped is a name in the file that was matched to no post.
type Skipped struct {
	Name, Why string
	Place     string // of its first row
	Views     int64
}

// count adds a post to the report, and returns the views that the file gives it.
func (r *Report) count(post ranking.Imported) int64 {
	var dated int64
	for _, day := range post.Days {
		dated += day.Views
		r.Span = ranking.Span{From: min(cmp.Or(r.Span.From, day.Day), day.Day), To: max(r.Span.To, day.Day)}
	}
	r.Posts, r.Days, r.DatedViews = r.Posts+1, r.Days+int64(len(post.Days)), r.DatedViews+dated
	if post.HasTotal {
		r.Totals, r.TotalViews = r.Totals+1, r.TotalViews+post.Total
	}
	return max(dated, post.Total)
}

type skipList struct {
	byName                map[string]*Skipped
	rows, views, unlisted int64
}

func (l *skipList) add(name, why string, at place, views int64) {
	l.rows, l.views = l.rows+1, min(l.views+views, maxFileViews)
	if len(name) > 300 {
		name = fmt.Sprintf("%.100s...", name)
	}
	switch known := l.byName[name]; {
	case known != nil:
		known.Views = min(known.Views+views, maxFileViews)
	case len(l.byName) >= maxSkipped:
		l.unlisted++
	default:
		name = strings.Clone(name)
		l.byName[name] = &Skipped{Name: name, Why: why, Place: at.String(), Views: views}
	}
}

func (p *pass) finishReport() *Report {
	r := p.report
	r.Spellings = p.spellings.merged()
	r.Own, r.SkippedRows, r.SkippedViews, r.Unlisted = len(p.own) > 0, p.skipped.rows, p.skipped.views, p.skipped.unlisted
	for _, skipped := range p.skipped.byName {
		r.Skipped = append(r.Skipped, *skipped)
	}
	slices.SortFunc(r.Skipped, func(a, b Skipped) int { return cmp.Or(cmp.Compare(b.Views, a.Views), cmp.Compare(a.Name, b.Name)) })
	return &r
}

// BadRowsError names the first bad rows of a file.
type BadRowsError struct {
	Rows  []string // each with its line and cause
	Count int
}

func (e *BadRowsError) add(at place, cause error) {
	if e.Count++; e.Count <= maxBadRows {
		e.Rows = append(e.Rows, fmt.Sprintf("%s: %v", at, cause))
	}
}

func (e *BadRowsError) orNil() error {
	if e.Count == 0 {
		return nil
	}
	return e
}

func (e *BadRowsError) Error() string {
	text := "nothing was imported, because of these rows:\n  " + strings.Join(e.Rows, "\n  ")
	if more := e.Count - len(e.Rows); more > 0 {
		text += fmt.Sprintf("\n  and %d more", more)
	}
	return text
}
