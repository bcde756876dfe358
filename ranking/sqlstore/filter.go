package sqlstore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// matching continues a WHERE clause, to apply a filter. As scalar
// subqueries its parts cannot draw the planner away from the order of the outer index.
func matching(post string, filter ranking.Filter) (clause string) {
	tagged := func(tags string) string {
		return fmt.Sprintf(" AND (SELECT 1 FROM post_tags t WHERE t.post_id = %s AND t.tag_id IN (%s) LIMIT 1)", post, tags)
	}
	if filter.Tag != 0 {
		clause += tagged(fmt.Sprint(filter.Tag)) + " = 1"
	}
	if filter.AnyTags != "" {
		clause += tagged(database.List(filter.AnyTags.IDs())) + " = 1"
	}
	if filter.WithoutTags != "" {
		clause += tagged(database.List(filter.WithoutTags.IDs())) + " IS NULL"
	}
	if own := ownColumns(filter); own != "" {
		clause += fmt.Sprintf(" AND (SELECT 1 FROM posts f WHERE f.id = %s%s) = 1", post, own)
	}
	return clause
}

// ownColumns is the part of a filter that a post's row, named f, decides.
func ownColumns(filter ranking.Filter) (clause string) {
	if filter.Author != 0 {
		clause = fmt.Sprint(" AND f.author_id = ", filter.Author)
	}
	if !filter.Since.IsZero() {
		// SQLite compares the text, which this form begins.
		clause += " AND f.published_at >= '" + filter.Since.UTC().Format("2006-01-02 15:04:05.999999") + "'"
	}
	return clause
}

// kept returns the posts that a filter keeps, and whether those are all. It reads no more than most, by the filter's best index.
func kept(ctx context.Context, tx *ent.Client, filter ranking.Filter, most int) (posts []int64, all bool, err error) {
	var query string
	switch rest := filter; {
	case filter.IsZero():
		return nil, false, nil
	case filter.Author == 0 && filter.Tag != 0:
		rest.Tag = 0
		query = fmt.Sprintf("SELECT k.post_id FROM post_tags k WHERE k.tag_id = %d%s", filter.Tag, matching("k.post_id", rest))
	case filter.Author == 0 && filter.AnyTags != "":
		rest.AnyTags = ""
		query = fmt.Sprintf("SELECT k.post_id FROM post_tags k WHERE k.tag_id IN (%s)%s", database.List(filter.AnyTags.IDs()), matching("k.post_id", rest))
	default:
		// Both indexes on the date have the status before it.
		rest.Author, rest.Since = 0, time.Time{}
		query = "SELECT f.id FROM posts f WHERE f.status IN ('DRAFT', 'PUBLISHED', 'SCHEDULED', 'UNLISTED')" + ownColumns(filter) + matching("f.id", rest)
	}
	var post int64
	err = database.Each(ctx, tx, fmt.Sprint(query, " LIMIT ", most+1), func() { posts = append(posts, post) }, &post)
	all = len(posts) <= most
	slices.Sort(posts)
	return slices.Compact(posts), all, err
}
