// Package exporter writes a site's views as CSV that imports again.
//
// All rows come from one snapshot. Each post has one row with its details and
// all_time_views, and one row for each day on which it has views, so that either
// column can be summed by itself. Rows with no post hold the site's readers and left-out views.
package exporter

import (
	"context"
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/postalias"
	"github.com/viewrank/viewrank/ent/posttag"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/internal/transfer/sheet"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

const (
	postsPerQuery = 1000
	daysPerQuery  = 10_000
)

// The columns. The first starts with a byte order mark, without which Excel does not read UTF-8.
var header = append([]string{
	"\ufeffslug", "external_id", "date", "views", "all_time_views", "title", "author", "tags", "published_at", "status", "viewrank_origin",
	"post_url", "excerpt", "image_url", "aliases", "former_external_ids", "corrected",
}, tally.Columns[:]...)

// Places in header.
const dateCell, originCell, correctedCell = 2, 10, 16

// Options says what to export.
type Options struct {
	TotalsOnly bool
	// Progress is told the number of rows written so far.
	Progress func(rows int64)
}

// Written counts the rows of an export.
type Written struct{ Posts, Days int64 }

// name is the cells that tell which post a row is about.
type name struct{ slug, externalID, origin string }

type export struct {
	Options
	tx      *ent.Client
	out     *csv.Writer
	names   map[int64]name
	written Written
}

// Write exports the views that SQL holds.
func Write(ctx context.Context, db *database.DB, w io.Writer, options Options) (Written, error) {
	e := &export{Options: options, out: csv.NewWriter(w), names: map[int64]name{}}
	err := db.Snapshot(ctx, func(tx *ent.Client) error {
		e.tx = tx
		e.row(header...)
		if err := e.posts(ctx); err != nil || e.TotalsOnly {
			return err
		}
		if err := e.days(ctx); err != nil {
			return err
		}
		return e.siteDays(ctx)
	})
	return e.written, err
}

// row writes the first cells of a row, and leaves any error for flush to return.
func (e *export) row(cells ...string) {
	_ = e.out.Write(append(cells, make([]string, len(header)-len(cells))...))
}

func (e *export) flush() error {
	e.out.Flush()
	e.Progress(e.written.Posts + e.written.Days)
	return e.out.Error()
}

func (e *export) posts(ctx context.Context) error {
	for after := int64(0); ; {
		posts, err := e.tx.Post.Query().Where(entpost.IDGT(after)).Order(entpost.ByID()).Limit(postsPerQuery).
			WithAuthor().WithTaggings(func(q *ent.PostTagQuery) { q.Order(posttag.ByID()).WithTag() }).
			WithAliases(func(q *ent.PostAliasQuery) { q.Order(postalias.ByID()) }).
			Select(entpost.FieldSlug, entpost.FieldSlugKey, entpost.FieldExternalID, entpost.FieldTitle, entpost.FieldAuthorID,
				entpost.FieldCreatedAt, entpost.FieldPublishedAt, entpost.FieldStatus, entpost.FieldURL, entpost.FieldExcerpt, entpost.FieldImageURL).
			All(ctx)
		if err != nil {
			return err
		}
		ids := make([]int64, len(posts))
		for i, post := range posts {
			ids[i], after = post.ID, post.ID
		}
		totals, err := sqlstore.TotalsIn(ctx, e.tx, ids)
		if err != nil {
			return err
		}
		for i, post := range posts {
			e.post(post, totals[i])
		}
		if err := e.flush(); err != nil || len(posts) < postsPerQuery {
			return err
		}
	}
}

func cell(text *string) string {
	if text == nil {
		return ""
	}
	return sheet.Escape(*text)
}

func (e *export) post(row *ent.Post, total int64) {
	n := name{sheet.Escape(strings.TrimSpace(row.Slug)), cell(row.ExternalID), sheet.Origin(row.ID, row.CreatedAt)}
	aliases, formerExternalIDs := post.FormerNames(row)
	var author, published string
	if row.Edges.Author != nil {
		author = row.Edges.Author.Name
	}
	if row.PublishedAt != nil {
		published = row.PublishedAt.UTC().Format(time.RFC3339Nano)
	}
	tags := make([]string, len(row.Edges.Taggings))
	for i, tagging := range row.Edges.Taggings {
		tags[i] = tagging.Edges.Tag.Name
	}
	e.row(n.slug, n.externalID, "", "", strconv.FormatInt(total, 10),
		sheet.Escape(row.Title), sheet.Escape(author), sheet.Escape(sheet.JoinTags(tags)), published, row.Status.String(), n.origin,
		cell(row.URL), cell(row.Excerpt), cell(row.ImageURL), sheet.Escape(sheet.JoinTags(aliases)), sheet.Escape(sheet.JoinTags(formerExternalIDs)))
	e.names[row.ID] = n
	e.written.Posts++
}

func (e *export) days(ctx context.Context) error {
	corrections, err := sqlstore.CorrectedDays(ctx, e.tx)
	if err != nil {
		return err
	}
	corrected := map[ranking.Amount]bool{} // and not yet written
	for _, day := range corrections {
		corrected[day] = true
	}
	for after, more := (ranking.Amount{}), true; more; {
		days, err := sqlstore.DaysAfter(ctx, e.tx, after, daysPerQuery)
		if err != nil {
			return err
		}
		for _, after = range days {
			key := ranking.Amount{Post: after.Post, Day: after.Day}
			e.day(after, corrected[key])
			delete(corrected, key)
		}
		if err := e.flush(); err != nil {
			return err
		}
		more = len(days) == daysPerQuery
	}
	for _, day := range corrections {
		if corrected[day] { // to 0
			e.day(day, true)
		}
	}
	return nil
}

func (e *export) day(amount ranking.Amount, corrected bool) {
	n, exists := e.names[amount.Post]
	if !exists { // a deleted post's days outlast it for a moment
		return
	}
	cells := [correctedCell + 1]string{n.slug, n.externalID, amount.Day.String(), strconv.FormatInt(amount.Views, 10), originCell: n.origin}
	if corrected {
		cells[correctedCell] = "yes"
	}
	e.row(cells[:]...)
	e.written.Days++
}

func (e *export) siteDays(ctx context.Context) error {
	days, err := tally.Read(ctx, e.tx, ranking.AllTime.Span(0))
	if err != nil {
		return err
	}
	for _, day := range slices.Sorted(maps.Keys(days)) {
		cells := make([]string, correctedCell+1)
		cells[dateCell], cells[originCell] = day.String(), sheet.SiteOrigin
		for _, figure := range new(days[day]).Fields() {
			cells = append(cells, strconv.FormatInt(*figure, 10))
		}
		e.row(cells...)
	}
	return e.flush()
}
