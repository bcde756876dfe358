package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/internal/transfer/sheet"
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
	fieldHost
	fieldQuery // of the address, where a source keeps it apart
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
	fieldHost:       {"", "hostname host 主机名 主機名稱 ホスト名 호스트이름 nombredehost nomedohost nomdhôte nomehost имяхоста"},
	fieldExcerpt:    {"", "excerpt"},
	fieldImage:      {"", "imageurl"},
	fieldURL:        {"", "posturl"},
	fieldAliases:    {"", "aliases"},
	fieldFormerIDs:  {"", "formerexternalids"},
	fieldCorrected:  {"", "corrected"},
}

// measures are figures beside the views. Rows that differ in them are no more likely to overlap.
const measures = "visits visitors uniquevisitors users activeusers totalusers sessions uniquepageviews uniqueviews entrances exits bouncerate"

// understood holds the usual names of all fields, and the measures.
var understood = func() map[string]bool {
	keys := map[string]bool{}
	for key := range strings.FieldsSeq(measures) {
		keys[key] = true
	}
	for _, f := range fields[:fieldStatus] {
		for key := range strings.FieldsSeq(f.names) {
			keys[key] = true
		}
	}
	return keys
}()

// columns says which cell of a row holds each field.
type columns struct {
	header     []string
	at         [fieldCount]int // -1 where there is none
	semicolons bool
	fault      error // why rows cannot be read by this header
	lacks      field // with a fault that is only a missing column; else fieldCount

	source       *source
	filtered     []int // the column of each of the source's filters
	site, madeOn int   // as in source
	unknown      []int // the columns that may tell overlapping rows apart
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

func (r *record) cell(f field) string { return r.cellAt(r.columns.at[f]) }

func (r *record) cellAt(i int) string {
	if i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// address is the row's slug, path or URL.
func (r *record) address() string {
	address := sheet.Unescape(r.cell(fieldPost))
	if query := r.cell(fieldQuery); query != "" && address != "" && !strings.ContainsAny(address, "?#") {
		return address + "?" + strings.TrimPrefix(query, "?")
	}
	return address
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

// findColumns reads a header. With a fault, it still returns what it found.
func findColumns(header []string, names ColumnNames) *columns {
	c := &columns{header: header, lacks: fieldCount}
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = nameKey(name)
	}
	c.useSource(sourceOf(keys), keys)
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
	for i, key := range keys {
		if hasName(c.source.ignored, key) {
			keys[i] = "-"
		} else if key != "" && key == c.source.madeOn {
			keys[i], c.madeOn = "-", i
		}
	}
	for f := range fieldCount {
		if given[f] == "" {
			take(f, strings.Fields(c.source.names[f]+" "+fields[f].names)...)
		}
	}
	if c.has(fieldDate) || names.Date != "" {
		c.madeOn = -1
	}
	for i, name := range tally.Columns {
		take(fieldFigures+field(i), name)
	}
	// Beside another name for the post, a bare id is more likely the row's.
	if !c.has(fieldPost) && !c.has(fieldExternalID) && names.ExternalID == "" {
		take(fieldExternalID, "id")
	}

	for i, key := range keys {
		if c.source == unknownSource && key != "-" && !understood[key] || hasName(c.source.overlaps, key) {
			c.unknown = append(c.unknown, i)
		}
	}

	switch c.fault = fault; {
	case fault != nil:
	case !c.has(fieldPost) && !c.has(fieldExternalID):
		c.lacks = fieldPost
		c.fault = fmt.Errorf("no column of posts among %s; name it with --post-column (slugs, paths or URLs) or --external-id-column", quoteAll(header))
	case !c.has(fieldViews) && !c.has(fieldAllTime) && !c.source.perView:
		c.lacks = fieldViews
		c.fault = fmt.Errorf("no column of views among %s; name it with --views-column", quoteAll(header))
	case !c.has(fieldDate) && c.source.allTime != "":
		c.fault = fmt.Errorf("%s has both days and totals, which only their dates tell apart; leave out --date-column", c.source.name)
	}
	return c
}

func (c *columns) useSource(s *source, keys []string) {
	c.source, c.site, c.madeOn = s, -1, -1
	if s.site != "" {
		c.site = slices.Index(keys, s.site)
	}
	for _, f := range s.filters {
		c.filtered = append(c.filtered, slices.Index(keys, f.column))
	}
}

// allowMissing lets a JSON row leave out a member that its source may leave blank.
func (c *columns) allowMissing() {
	if c.lacks == fieldPost && c.source.blankPost != "" && c.has(fieldViews) || c.lacks == fieldViews && c.source.counters {
		c.fault = nil
	}
}

func hasName(names, key string) bool { return slices.Contains(strings.Fields(names), key) }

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
