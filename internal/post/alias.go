package post

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/postalias"
	"github.com/viewrank/viewrank/ent/postmerge"
	"github.com/viewrank/viewrank/ent/predicate"
	"github.com/viewrank/viewrank/internal/problem"
)

// aliasKey is a slug key or an external id.
type aliasKey struct {
	external bool
	text     string
}

func keyOfAlias(row *ent.PostAlias) aliasKey {
	if row.ExternalID != nil {
		return aliasKey{true, *row.ExternalID}
	}
	return aliasKey{text: *row.SlugKey}
}

// aliasPlan is what one edit does to aliases.
type aliasPlan struct {
	taken    map[aliasKey]*ent.Post // slugs that posts have newly as their own
	wanted   map[aliasKey]wantedAlias
	order    []aliasKey  // of wanted
	replaced []*ent.Post // the posts that keep no alias but those wanted
}

type wantedAlias struct {
	post  *ent.Post
	slug  string
	given bool // by the caller, and not left by a rename
}

func newAliasPlan() aliasPlan {
	return aliasPlan{taken: map[aliasKey]*ent.Post{}, wanted: map[aliasKey]wantedAlias{}}
}

// note plans for one input, which has made row of before.
func (p *aliasPlan) note(before, row *ent.Post, in *Input) {
	renamed := row.ID != 0 && row.SlugKey != before.SlugKey
	if renamed || row.ID == 0 {
		p.taken[aliasKey{text: row.SlugKey}] = row
	}
	if in.Aliases.Given {
		p.replaced = append(p.replaced, row)
	} else if renamed {
		p.want(aliasKey{text: before.SlugKey}, wantedAlias{post: row, slug: before.Slug})
	}
	for _, slug := range slices.Concat(*in.Aliases.orZero(), in.MoreAliases) {
		if key := SlugKey(slug); key != row.SlugKey {
			p.want(aliasKey{text: key}, wantedAlias{row, slug, true})
		}
	}
	for _, externalID := range in.FormerExternalIDs {
		p.want(aliasKey{true, externalID}, wantedAlias{post: row})
	}
}

func (p *aliasPlan) want(key aliasKey, alias wantedAlias) {
	if _, known := p.wanted[key]; !known {
		p.wanted[key], p.order = alias, append(p.order, key)
	}
}

// store carries the plan out, once every post has its id.
func (p *aliasPlan) store(ctx context.Context, r *revision) error {
	if err := p.dropSlugs(ctx, r.tx); err != nil {
		return err
	}
	existing, err := p.readExisting(ctx, r.tx)
	if err != nil {
		return err
	}
	var dropped, touched []int64
	for _, row := range existing {
		if !p.keeps(row) {
			dropped, touched = append(dropped, row.ID), append(touched, row.PostID)
		}
	}
	var creates []*ent.PostAliasCreate
	for _, key := range p.order {
		alias, wanted := p.wanted[key]
		if row := existing[key]; !wanted || row != nil && row.PostID == alias.post.ID {
			continue
		}
		create := r.tx.PostAlias.Create().SetPostID(alias.post.ID)
		if key.external {
			create.SetExternalID(key.text)
		} else {
			former, err := r.tx.PostMerge.Query().Where(postmerge.PostID(alias.post.ID), postmerge.SlugKey(key.text)).FirstID(ctx)
			if ent.MaskNotFound(err) != nil {
				return err
			}
			create.SetSlug(alias.slug).SetSlugKey(key.text).SetFormerID(former)
		}
		creates, touched = append(creates, create), append(touched, alias.post.ID)
	}
	for chunk := range slices.Chunk(dropped, idsPerStatement) {
		if _, err := r.tx.PostAlias.Delete().Where(postalias.IDIn(chunk...)).Exec(ctx); err != nil {
			return err
		}
	}
	for chunk := range slices.Chunk(creates, idsPerStatement) {
		if err := r.tx.PostAlias.CreateBulk(chunk...).Exec(ctx); err != nil {
			return err
		}
	}
	return r.stamp(ctx, touched...)
}

// dropSlugs leaves out the wanted aliases that are some post's own slug, and refuses those that the caller gave.
func (p *aliasPlan) dropSlugs(ctx context.Context, tx *ent.Client) error {
	for chunk := range slices.Chunk(p.order, idsPerStatement) {
		slugs, _ := split(chunk)
		owned, err := tx.Post.Query().Where(entpost.SlugKeyIn(slugs...)).Select(entpost.FieldSlugKey).Strings(ctx)
		if err != nil {
			return err
		}
		for _, key := range owned {
			if alias := p.wanted[aliasKey{text: key}]; alias.given {
				return &problem.Error{Code: problem.Conflict, Field: "aliases", Message: fmt.Sprintf("%q is another post's slug; merge that post instead", alias.slug)}
			}
			delete(p.wanted, aliasKey{text: key})
		}
	}
	return nil
}

func split(keys []aliasKey) (slugs, externals []string) {
	for _, key := range keys {
		if key.external {
			externals = append(externals, key.text)
		} else {
			slugs = append(slugs, key.text)
		}
	}
	return slugs, externals
}

// readExisting returns the stored aliases that the plan bears on.
func (p *aliasPlan) readExisting(ctx context.Context, tx *ent.Client) (map[aliasKey]*ent.PostAlias, error) {
	var queries []predicate.PostAlias
	for chunk := range slices.Chunk(slices.AppendSeq(slices.Clone(p.order), maps.Keys(p.taken)), idsPerStatement) {
		slugs, externals := split(chunk)
		queries = append(queries, postalias.Or(postalias.SlugKeyIn(slugs...), postalias.ExternalIDIn(externals...)))
	}
	for _, row := range p.replaced {
		queries = append(queries, postalias.PostID(row.ID))
	}
	existing := map[aliasKey]*ent.PostAlias{}
	for _, where := range queries {
		rows, err := tx.PostAlias.Query().Where(where).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			existing[keyOfAlias(row)] = row
		}
	}
	return existing, nil
}

func (p *aliasPlan) keeps(row *ent.PostAlias) bool {
	key := keyOfAlias(row)
	if alias, wanted := p.wanted[key]; wanted {
		return alias.post.ID == row.PostID
	}
	owner := p.taken[key]
	if at := slices.IndexFunc(p.replaced, func(post *ent.Post) bool { return post.SlugKey == key.text }); at >= 0 {
		owner = p.replaced[at]
	}
	// A post that takes a merged one's slug keeps the row, which tells an import whose amounts that slug replaces.
	return key.external || owner != nil && owner.ID == row.PostID && row.FormerID != 0
}

// Aliases returns each post's former slugs, oldest first.
func (s *Service) Aliases(ctx context.Context, ids []int64) ([][]string, error) {
	rows, err := s.db.Read.Post.Query().Where(entpost.IDIn(ids...)).Select(entpost.FieldSlugKey).
		WithAliases(func(q *ent.PostAliasQuery) { q.Order(postalias.ByID()) }).All(ctx)
	byID := make(map[int64][]string, len(rows))
	for _, row := range rows {
		byID[row.ID], _ = FormerNames(row)
	}
	aliases := make([][]string, len(ids))
	for i, id := range ids {
		aliases[i] = byID[id]
	}
	return aliases, err
}

// FormerNames returns the aliases of a row that was read with them.
func FormerNames(row *ent.Post) (slugs, externalIDs []string) {
	for _, alias := range row.Edges.Aliases {
		switch {
		case alias.ExternalID != nil && !equal(alias.ExternalID, row.ExternalID):
			externalIDs = append(externalIDs, *alias.ExternalID)
		case alias.Slug != nil && *alias.SlugKey != row.SlugKey:
			slugs = append(slugs, *alias.Slug)
		}
	}
	return slugs, externalIDs
}
