package post

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/posttag"
)

func sameTime(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }

func equal[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }

// update writes an existing post if anything in it changed.
func (w *saver) update(ctx context.Context, before, row *ent.Post) error {
	_, retagged := w.retagged[row]
	relisted := row.ID == 0 || retagged || row.Status != before.Status ||
		!equal(row.AuthorID, before.AuthorID) || !sameTime(row.PublishedAt, before.PublishedAt)
	w.listing = w.listing || relisted
	if row.ID == 0 || !relisted && row.Title == before.Title && row.Body == before.Body &&
		row.Slug == before.Slug && equal(row.ExternalID, before.ExternalID) &&
		equal(row.URL, before.URL) && equal(row.Excerpt, before.Excerpt) && equal(row.ImageURL, before.ImageURL) && row.Discovered == before.Discovered {
		return nil
	}
	update := w.tx.Post.Update().Where(entpost.ID(row.ID))
	for field, text := range optionalTexts(row) {
		if text == nil {
			_ = update.Mutation().ClearField(field) // It is a field that may be null.
		}
	}
	if row.PublishedAt == nil {
		update.ClearPublishedAt()
	}
	if row.AuthorID == nil && before.AuthorID != nil {
		update.ClearAuthorID()
	}
	w.fill(update.Mutation(), row)
	return update.Exec(ctx)
}

func optionalTexts(row *ent.Post) iter.Seq2[string, *string] {
	return func(yield func(string, *string) bool) {
		_ = yield(entpost.FieldExternalID, row.ExternalID) && yield(entpost.FieldURL, row.URL) &&
			yield(entpost.FieldExcerpt, row.Excerpt) && yield(entpost.FieldImageURL, row.ImageURL)
	}
}

func (w *saver) fill(m *ent.PostMutation, row *ent.Post) {
	m.SetSlug(row.Slug)
	m.SetSlugKey(row.SlugKey)
	m.SetTitle(row.Title)
	m.SetBody(row.Body)
	m.SetStatus(row.Status)
	m.SetDiscovered(row.Discovered)
	m.SetUpdatedAt(w.now)
	m.SetRevision(w.version)
	for field, text := range optionalTexts(row) {
		if text != nil {
			_ = m.SetField(field, *text) // It is a field of text.
		}
	}
	if row.PublishedAt != nil {
		m.SetPublishedAt(*row.PublishedAt)
	}
	if row.AuthorID != nil {
		m.SetAuthorID(*row.AuthorID)
	}
}

// insert writes the new posts, and reads their ids back: MySQL's need not be consecutive.
func (w *saver) insert(ctx context.Context) error {
	var creates []*ent.PostCreate
	var keys []string
	for _, row := range w.saved {
		if row.ID == 0 {
			create := w.tx.Post.Create().SetCreatedAt(w.now)
			w.fill(create.Mutation(), row)
			creates, keys = append(creates, create), append(keys, row.SlugKey)
		}
	}
	if len(creates) == 0 {
		return nil
	}
	if err := w.tx.Post.CreateBulk(creates...).Exec(ctx); err != nil {
		return err
	}
	rows, err := w.tx.Post.Query().Where(entpost.SlugKeyIn(keys...)).Select(entpost.FieldSlugKey).All(ctx)
	for _, row := range rows {
		w.bySlug[row.SlugKey].ID = row.ID
	}
	return err
}

func (w *saver) retag(ctx context.Context, ids []int64) error {
	var posts []int64
	var creates []*ent.PostTagCreate
	for i, row := range w.saved {
		tags, retagged := w.retagged[row]
		delete(w.retagged, row) // it may be saved twice, by a merged post's external id
		if retagged && len(row.Edges.Taggings) > 0 {
			posts = append(posts, ids[i])
		}
		for _, tag := range tags {
			creates = append(creates, w.tx.PostTag.Create().SetPostID(ids[i]).SetTagID(tag))
		}
	}
	if len(posts) > 0 {
		if _, err := w.tx.PostTag.Delete().Where(posttag.PostIDIn(posts...)).Exec(ctx); err != nil {
			return err
		}
	}
	for chunk := range slices.Chunk(creates, idsPerStatement) {
		if err := w.tx.PostTag.CreateBulk(chunk...).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
