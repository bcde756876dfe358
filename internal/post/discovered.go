package post

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/deletedname"
)

// The bits of the column discovered, which are stored.
const (
	ownsTitle int64 = 1 << iota
	ownsStatus
	ownsSlug
	ownsExternalID
	ownsAuthor
	ownsTags
	ownsPublishedAt
	ownsURL
	ownsExcerpt
	ownsImageURL
)

// settleOwners notes who writes each field that the input gives, and takes from discovery's input those that are not its own.
func settleOwners(row *ent.Post, in *Input) {
	isNew := row.ID == 0
	settle(row, in, ownsTitle, &in.Title, isNew || Untitled(row))
	settle(row, in, ownsStatus, &in.Status, isNew)
	settle(row, in, ownsSlug, &in.Slug, isNew)
	settle(row, in, ownsExternalID, &in.ExternalID, row.ExternalID == nil)
	settle(row, in, ownsAuthor, &in.Author, row.AuthorID == nil)
	settle(row, in, ownsAuthor, &in.AuthorSubject, false)
	settle(row, in, ownsTags, &in.Tags, len(row.Edges.Taggings) == 0)
	// A post that was made without a date has the time of its making.
	settle(row, in, ownsPublishedAt, &in.PublishedAt, row.PublishedAt == nil || row.PublishedAt.Equal(row.CreatedAt))
	settle(row, in, ownsURL, &in.URL, row.URL == nil)
	settle(row, in, ownsExcerpt, &in.Excerpt, row.Excerpt == nil)
	settle(row, in, ownsImageURL, &in.ImageURL, row.ImageURL == nil)
}

func settle[T any](row *ent.Post, in *Input, bit int64, field *Optional[T], empty bool) {
	switch {
	case !field.Given:
	case !in.Discovered:
		row.Discovered &^= bit
	case empty || row.Discovered&bit != 0:
		row.Discovered |= bit
	default:
		*field = Optional[T]{}
	}
}

// TitleOf stands in for the title of a post that has only a slug.
func TitleOf(slug string) string {
	words := strings.FieldsFunc(strings.Trim(unescape(slug), "/"), unicode.IsControl)
	title := []rune(cmp.Or(strings.TrimSpace(strings.Join(words, " ")), "/"))
	return string(title[:min(len(title), MaxText)])
}

// Untitled reports whether a post has no title but its slug.
func Untitled(row *ent.Post) bool { return row.Title == row.Slug || row.Title == TitleOf(row.Slug) }

// DiscoveryOwns reports whether discovery was the last to write a post's title, and its status.
func DiscoveryOwns(row *ent.Post) (title, status bool) {
	return row.Discovered&ownsTitle != 0, row.Discovered&ownsStatus != 0
}

// rememberDeleted keeps discovery from making the post again.
func (r *revision) rememberDeleted(ctx context.Context, row *ent.Post) error {
	slugs, externalIDs := FormerNames(row)
	keys := []string{row.SlugKey}
	for _, slug := range slugs {
		keys = append(keys, SlugKey(slug))
	}
	if row.ExternalID != nil {
		externalIDs = append(externalIDs, *row.ExternalID)
	}
	for _, id := range externalIDs {
		keys = append(keys, LinkKey(id))
	}
	for _, key := range keys {
		if err := r.tx.DeletedName.Create().SetNameKey(key).OnConflictColumns(deletedname.FieldNameKey).Ignore().Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// LinkKey stands for an external id among slug keys.
func LinkKey(externalID string) string { return "?p=" + externalID }

// WasDeleted reports whether the admin has deleted a post with one of these slug keys or [LinkKey]s.
func (s *Service) WasDeleted(ctx context.Context, keys ...string) (bool, error) {
	return s.db.Read.DeletedName.Query().Where(deletedname.NameKeyIn(keys...)).Exist(ctx)
}
