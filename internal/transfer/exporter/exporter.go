// Package exporter writes a site's views as CSV that imports again.
//
// All rows come from one snapshot. Each post has one row with its details and
// all_time_views, and one row for each day on which it has views, so that either
// column can be summed by itself.
package exporter

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/posttag"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transfer/sheet"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

const (
	postsPerQuery = 1000
	daysPerQuery  = 10_000
)

// header starts with a byte order mark, without which Excel does not read UTF-8.
const header = "\ufeffslug,external_id,date,views,all_time_views,title,author,tags,published_at,status,viewrank_origin"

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
		e.row(strings.Split(header, ",")...)
		if err := e.posts(ctx); err != nil || e.TotalsOnly {
			return err
		}
		return e.days(ctx)
	})
	return e.written, err
}

// row leaves any error for flush to return.
func (e *export) row(cells ...string) { _ = e.out.Write(cells) }

func (e *export) flush() error {
	e.out.Flush()
	e.Progress(e.written.Posts + e.written.Days)
	return e.out.Error()
}

func (e *export) posts(ctx context.Context) error {
	for after := int64(0); ; {
		posts, err := e.tx.Post.Query().Where(entpost.IDGT(after)).Order(entpost.ByID()).Limit(postsPerQuery).
			WithAuthor().WithTaggings(func(q *ent.PostTagQuery) { q.Order(posttag.ByID()).WithTag() }).
			Select(entpost.FieldSlug, entpost.FieldExternalID, entpost.FieldTitle, entpost.FieldAuthorID,
				entpost.FieldCreatedAt, entpost.FieldPublishedAt, entpost.FieldStatus).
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

func (e *export) post(post *ent.Post, total int64) {
	n := name{slug: sheet.Escape(strings.TrimSpace(post.Slug)), origin: sheet.Origin(post.ID, post.CreatedAt)}
	if post.ExternalID != nil {
		n.externalID = sheet.Escape(*post.ExternalID)
	}
	var author, published string
	if post.Edges.Author != nil {
		author = post.Edges.Author.Name
	}
	if post.PublishedAt != nil {
		published = post.PublishedAt.UTC().Format(time.RFC3339Nano)
	}
	tags := make([]string, len(post.Edges.Taggings))
	for i, tagging := range post.Edges.Taggings {
		tags[i] = tagging.Edges.Tag.Name
	}
	e.row(n.slug, n.externalID, "", "", strconv.FormatInt(total, 10),
		sheet.Escape(post.Title), sheet.Escape(author), sheet.Escape(sheet.JoinTags(tags)), published, post.Status.String(), n.origin)
	e.names[post.ID] = n
	e.written.Posts++
}

func (e *export) days(ctx context.Context) error {
	for after := (ranking.Amount{}); ; {
		days, err := sqlstore.DaysAfter(ctx, e.tx, after, daysPerQuery)
		if err != nil {
			return err
		}
		for _, after = range days {
			// A deleted post's days outlast it for a moment.
			if n, exists := e.names[after.Post]; exists {
				e.row(n.slug, n.externalID, after.Day.String(), strconv.FormatInt(after.Views, 10), "", "", "", "", "", "", n.origin)
				e.written.Days++
			}
		}
		if err := e.flush(); err != nil || len(days) < daysPerQuery {
			return err
		}
	}
}
