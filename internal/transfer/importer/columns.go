package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/viewrank/viewrank/internal/tally"
)

// ColumnNames holds the columns that the user has named. The others are found by their usual names.
type ColumnNames struct {
	Post, ExternalID, Views, Date, Title, Author, Tags, Published string
}

// noColumn, given as a column's name, leaves that field out.
const noColumn = "none"

type field int

const (
	fieldPost field = iota
	fieldExternalID
	fieldViews
	fieldDate
	fieldTitle
	fieldAuthor
	fieldTags
	fieldPublished
	fieldStatus
	fieldAllTime // a total beside a column of daily views
	fieldOrigin
	// These are read only from rows that viewrank wrote.
	fieldExcerpt
	fieldImage
	fieldURL
	fieldAliases
	fieldFormerIDs
	fieldCorrected
	fieldFigures // the first of tally.Columns
	fieldCount   = fieldFigures + field(len(tally.Columns))
)

// fields gives each field's flag, without "-column", and its usual names as
// nameKey makes them, best first. Visits and visitors are not views.
var fields = [fieldCount]struct{ flag, names string }{
	fieldPost: {"post", "slug postslug postname path pagepath pagepathandscreenclass pagepathquerystring pagepathquerystringandscreenclass " +
		"pagepathplusquerystring pathname urlpath url pageurl posturl fullpageurl pagelocation permalink uri link page post"},
	fieldExternalID: {"external-id", "externalid postid"},
	fieldViews:      {"views", "views pageviews screenpageviews viewcount viewscount postviews postviewscount totalviews totalpageviews hits pv count"},
	fieldDate:       {"date", "date viewdate day viewday viewedat viewdatetime datetime timestamp datum fecha 日期 日付"},
	fieldTitle:      {"title", "title posttitle pagetitle pagetitleandscreenclass pagetitleandscreenname"},
	fieldAuthor:     {"author", "author authorname postauthor"},
	fieldTags:       {"tags", "tags tag posttags"},
	fieldPublished:  {"published", "publishedat publicationdate publishdate publisheddate datepublished publishedon pubdate postdate published"},
	fieldStatus:     {"", "status poststatus"},
	fieldAllTime:    {"", "alltimeviews"},
	fieldOrigin:     {"", "viewrankorigin"},
	fieldExcerpt:    {"", "excerpt"},
	fieldImage:      {"", "imageurl"},
	fieldURL:        {"", "posturl"},
	fieldAliases:    {"", "aliases"},
	fieldFormerIDs:  {"", "formerexternalids"},
	fieldCorrected:  {"", "corrected"},
}

// columns says which cell of a row holds each field.
type columns struct {
	header     []string
	at         [fieldCount]int // -1 where there is none
	semicolons bool
}

func (c *columns) has(f field) bool { return c.at[f] >= 0 }

func (c *columns) found() (n int) {
	for f := range fieldOrigin + 1 {
		if c.has(f) {
			n++
		}
	}
	return n
}

func (r *record) cell(f field) string {
	if i := r.columns.at[f]; i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// exported reports whether viewrank wrote the row.
func (r *record) exported() bool { return r.cell(fieldOrigin) != "" }

// describe names the columns in use, as "views from \"pageviews\"".
func (c *columns) describe() (uses []string) {
	for f := range fieldStatus {
		if c.has(f) {
			uses = append(uses, fmt.Sprintf("%s from %q", strings.ReplaceAll(fields[f].flag, "-", " "), c.header[c.at[f]]))
		}
	}
	return uses
}

// nameKey keeps a column name's letters and digits, in lower case.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// findColumns reads a header. With an error, it still returns what it found.
func findColumns(header []string, names ColumnNames) (*columns, error) {
	c := &columns{header: header}
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = nameKey(name)
	}
	var fault error
	take := func(f field, candidates ...string) {
		for _, key := range candidates {
			if c.at[f] = slices.Index(keys, key); !c.has(f) {
				continue
			}
			if keys[c.at[f]] = "-"; f <= fieldDate && slices.Contains(keys, key) {
				fault = fmt.Errorf("two columns are named %q; rename or remove one", header[c.at[f]])
			}
			return
		}
	}

	given := [fieldCount]string{names.Post, names.ExternalID, names.Views, names.Date, names.Title, names.Author, names.Tags, names.Published}
	for f, name := range given {
		if c.at[f] = -1; name == "" || name == noColumn {
			continue
		}
		if take(field(f), nameKey(name)); !c.has(field(f)) {
			fault = fmt.Errorf("--%s-column names %q, but the columns are %s", fields[f].flag, name, quoteAll(header))
		}
	}
	// In the totals of WordPress Popular Posts, day is when a post was first read.
	if day := slices.Index(keys, "day"); day >= 0 && slices.Contains(keys, "lastviewed") {
		keys[day] = "-"
	}
	for f := range fieldCount {
		if given[f] == "" {
			take(f, strings.Fields(fields[f].names)...)
		}
	}
	for i, name := range tally.Columns {
		take(fieldFigures+field(i), name)
	}
	// Beside another name for the post, a bare id is more likely the row's.
	if !c.has(fieldPost) && !c.has(fieldExternalID) && names.ExternalID == "" {
		take(fieldExternalID, "id")
	}

	switch {
	case fault != nil:
	case !c.has(fieldPost) && !c.has(fieldExternalID):
		fault = fmt.Errorf("no column of posts among %s; name it with --post-column (slugs, paths or URLs) or --external-id-column", quoteAll(header))
	case !c.has(fieldViews) && !c.has(fieldAllTime):
		fault = fmt.Errorf("no column of views among %s; name it with --views-column", quoteAll(header))
	}
	return c, fault
}

func quoteAll(names []string) string {
	const shown = 20
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	if len(names) > shown {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
