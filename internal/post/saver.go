package post

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/postalias"
	"github.com/viewrank/viewrank/ent/posttag"
	"github.com/viewrank/viewrank/ent/predicate"
	"github.com/viewrank/viewrank/internal/problem"
)

// saver stores many inputs with a few statements, plus one per post that changes.
type saver struct {
	*revision
	names *names
	// The posts that own each key, as the inputs so far have left them.
	byID       map[int64]*ent.Post
	bySlug     map[string]*ent.Post
	byExternal map[string]*ent.Post

	byFormerExternal map[string]*ent.Post // the external ids of merged posts
	aliases          aliasPlan

	matched  map[*ent.Post]int     // by an upsert, with the input's place
	saved    []*ent.Post           // one per input; a new post has no id yet
	retagged map[*ent.Post][]int64 // the tags that replace a post's own
}

func newSaver(r *revision) *saver {
	return &saver{
		revision: r, names: newNames(r),
		byID: map[int64]*ent.Post{}, bySlug: map[string]*ent.Post{}, byExternal: map[string]*ent.Post{},
		byFormerExternal: map[string]*ent.Post{}, aliases: newAliasPlan(), matched: map[*ent.Post]int{}, retagged: map[*ent.Post][]int64{},
	}
}

func (w *saver) save(ctx context.Context, inputs []Input, match func(*saver, *Input) (*ent.Post, error)) ([]*Post, error) {
	var slugs, externals []string
	for i := range inputs {
		slugs = append(slugs, SlugKey(inputs[i].slug()))
		if external := inputs[i].ExternalID.Value; external != nil {
			externals = append(externals, *external)
		}
	}
	if _, err := w.read(ctx, entpost.Or(entpost.SlugKeyIn(slugs...), entpost.ExternalIDIn(externals...))); err != nil {
		return nil, err
	}
	if err := w.readFormerExternals(ctx, externals); err != nil {
		return nil, err
	}
	if err := w.names.prepare(ctx, inputs); err != nil {
		return nil, err
	}
	for i := range inputs {
		row, err := match(w, &inputs[i])
		if err == nil {
			err = w.apply(ctx, row, &inputs[i])
		}
		if err != nil {
			return nil, inInput(err, i, len(inputs))
		}
	}
	if err := w.insert(ctx); err != nil {
		return nil, err
	}
	if err := w.aliases.store(ctx, w.revision); err != nil {
		return nil, err
	}
	ids := make([]int64, len(w.saved))
	for i, row := range w.saved {
		ids[i] = row.ID
	}
	if err := w.retag(ctx, ids); err != nil {
		return nil, err
	}
	return w.readBack(ctx, ids)
}

// readBack reads the saved posts within the transaction, where a failure still undoes the edit.
func (w *saver) readBack(ctx context.Context, ids []int64) ([]*Post, error) {
	byID, err := loadPosts(ctx, w.tx, taggedPosts("''"), ids, true)
	if err != nil {
		return nil, err
	}
	posts := make([]*Post, len(ids))
	for i, row := range w.saved {
		if posts[i] = byID[row.ID]; posts[i] == nil { // it was deleted straight in SQL
			return nil, NotFound(row.ID)
		}
		posts[i].body = row.Body
	}
	return posts, nil
}

// slug returns the slug that is given, or else the one that the title makes.
func (in *Input) slug() string {
	switch {
	case in.Slug.Value != nil:
		return *in.Slug.Value
	case in.Title.Value != nil:
		return slugOf(*in.Title.Value)
	}
	return ""
}

// read loads posts that the inputs may edit or collide with.
func (w *saver) read(ctx context.Context, where predicate.Post) ([]*ent.Post, error) {
	rows, err := w.tx.Post.Query().Where(where).WithAuthor().
		WithTaggings(func(q *ent.PostTagQuery) { q.Order(posttag.ByID()) }).All(ctx)
	for i, row := range rows {
		if known := w.byID[row.ID]; known != nil {
			rows[i] = known
			continue
		}
		w.byID[row.ID] = row
		w.claim(row)
	}
	return rows, err
}

func (w *saver) readFormerExternals(ctx context.Context, externals []string) error {
	if len(externals) == 0 {
		return nil
	}
	aliases, err := w.tx.PostAlias.Query().Where(postalias.ExternalIDIn(externals...)).All(ctx)
	if err != nil || len(aliases) == 0 {
		return err
	}
	posts := make([]int64, len(aliases))
	for i, alias := range aliases {
		posts[i] = alias.PostID
	}
	_, err = w.read(ctx, entpost.IDIn(posts...))
	for _, alias := range aliases {
		w.byFormerExternal[*alias.ExternalID] = w.byID[alias.PostID]
	}
	return err
}

func (w *saver) claim(row *ent.Post) {
	w.bySlug[row.SlugKey] = row
	if row.ExternalID != nil {
		w.byExternal[*row.ExternalID] = row
	}
}

// match finds the post that an upsert edits. A slug never joins posts with different external ids.
func (w *saver) match(in *Input) (*ent.Post, error) {
	external := in.ExternalID.Value
	if external != nil && w.byFormerExternal[*external] != nil && w.byExternal[*external] == nil {
		*in = Input{} // the CMS still has the post that was merged
		return w.byFormerExternal[*external], nil
	}
	row := w.bySlug[SlugKey(in.slug())]
	if in.Slug.Value == nil && row != nil && fold(row.Title) != fold(*in.Title.orZero()) {
		// Different titles can make one slug, as "C++" and "C#" do.
		if external == nil {
			return nil, &problem.Error{Code: problem.Conflict, Field: "slug", Message: fmt.Sprintf(
				"the title makes the slug %q, which the post %q has; give a slug or an externalId", row.Slug, row.Title)}
		}
		row = nil
	}
	if external != nil && (row == nil || row.ExternalID != nil || w.byExternal[*external] != nil) {
		row = w.byExternal[*external]
	}
	if i, matched := w.matched[row]; matched {
		return nil, &problem.Error{Code: problem.Conflict, Field: "inputs", Message: fmt.Sprintf("is the same post as inputs[%d]", i)}
	}
	return row, nil
}

// apply edits row, or plans a new post if row is nil.
func (w *saver) apply(ctx context.Context, row *ent.Post, in *Input) (err error) {
	if row == nil {
		if in.Title.Value == nil {
			return problem.Invalid("title", "is required")
		}
		row = &ent.Post{Status: entpost.StatusDRAFT, CreatedAt: w.now}
		if in.Status.Value == nil {
			in.Status = Some(Published)
		}
		if in.Slug.Value == nil {
			if in.Slug, err = w.freeSlug(ctx, in.slug()); err != nil {
				return err
			}
		}
	}
	before := *row
	settleOwners(row, in)
	if err := w.rekey(row, in); err != nil {
		return err
	}
	row.Title, row.Body = *in.Title.or(&row.Title), *in.Body.or(&row.Body)
	row.URL, row.Excerpt, row.ImageURL = in.URL.or(row.URL), in.Excerpt.or(row.Excerpt), in.ImageURL.or(row.ImageURL)
	if err := setStatus(row, in, w.now); err != nil {
		return err
	}
	if in.Author.Given || in.AuthorSubject.Given {
		if row.AuthorID, err = w.names.author(ctx, in, row.Edges.Author); err != nil {
			return err
		}
	}
	tags := w.names.tagIDs(in.Tags.Value)
	if in.Tags.Given && !slices.EqualFunc(tags, row.Edges.Taggings, func(id int64, t *ent.PostTag) bool { return id == t.TagID }) {
		w.retagged[row] = tags
	}
	if in.Title.Given {
		w.matched[row] = len(w.saved)
	}
	w.aliases.note(&before, row, in)
	w.saved = append(w.saved, row)
	return w.update(ctx, &before, row)
}

// rekey gives row its new slug and external id, unless another post has them.
func (w *saver) rekey(row *ent.Post, in *Input) error {
	slug, external := *in.Slug.or(&row.Slug), in.ExternalID.or(row.ExternalID)
	key := SlugKey(slug)
	if owner := w.bySlug[key]; owner != nil && owner != row {
		return &problem.Error{Code: problem.Conflict, Field: "slug", Message: fmt.Sprintf("slug %q is taken: another post has the slug %q", slug, owner.Slug)}
	}
	if external != nil && cmp.Or(w.byExternal[*external], w.byFormerExternal[*external], row) != row {
		return &problem.Error{Code: problem.Conflict, Field: "externalId", Message: fmt.Sprintf("externalId %q is taken by another post", *external)}
	}
	if row.ID != 0 {
		delete(w.bySlug, row.SlugKey)
	}
	if row.ExternalID != nil {
		delete(w.byExternal, *row.ExternalID)
	}
	row.Slug, row.SlugKey, row.ExternalID = slug, key, external
	w.claim(row)
	return nil
}

// freeSlug numbers a slug made from a title until no post has it.
func (w *saver) freeSlug(ctx context.Context, base string) (Optional[string], error) {
	key := SlugKey(base)
	if w.bySlug[key] == nil {
		return Some(base), nil
	}
	taken, err := w.tx.Post.Query().Where(entpost.SlugKeyHasPrefix(key + "-")).Select(entpost.FieldSlugKey).Strings(ctx)
	slices.Sort(taken)
	for n := 2; ; n++ {
		slug := fmt.Sprintf("%s-%d", base, n)
		if _, stored := slices.BinarySearch(taken, SlugKey(slug)); !stored && w.bySlug[SlugKey(slug)] == nil {
			return Some(slug), err
		}
	}
}
