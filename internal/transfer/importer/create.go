package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/transfer/sheet"
)

const postsPerUpsert = 200

// viewrank's and WordPress's words for a post that is not public.
var (
	draftStatuses     = []string{"draft", "autodraft", "private", "pending", "trash"}
	scheduledStatuses = []string{"scheduled", "future"}
)

// plannedPost is a post to be made. Each detail comes from the first row that has it.
type plannedPost struct {
	slug, externalID           string
	title, author, tags        string
	published                  time.Time
	url, excerpt, imageURL     string
	aliases, formerIDs         string
	draft, scheduled, unlisted bool
	wasPublic                  bool // the site that exported it shows it, whatever its date

	id int64 // once it is made
}

// describe fills in a planned post from a row.
func (p *pass) describe(planned *plannedPost, r *record, views int64) error {
	next := *planned
	for _, detail := range []struct {
		field
		text *string
	}{{fieldTitle, &next.title}, {fieldAuthor, &next.author}, {fieldTags, &next.tags}} {
		cell := r.cell(detail.field)
		if cell == "" || *detail.text != "" || cell == "(not set)" && !r.exported() {
			continue
		}
		if !utf8.ValidString(cell) {
			return r.badCell(detail.field, errNotUTF8)
		}
		*detail.text = oneLine(sheet.Unescape(cell))
	}
	if r.exported() && r.cell(fieldDate) == "" {
		for f, text := range map[field]*string{
			fieldURL: &next.url, fieldExcerpt: &next.excerpt, fieldImage: &next.imageURL, fieldAliases: &next.aliases, fieldFormerIDs: &next.formerIDs,
		} {
			*text = strings.Clone(sheet.Unescape(r.cell(f)))
		}
	}
	// MySQL writes a missing date as zeros.
	if cell := r.cell(fieldPublished); cell != "" && next.published.IsZero() && !strings.HasPrefix(cell, "0000-00-00") {
		var err error
		if next.published, err = p.dates.instant(cell); err != nil {
			return r.badCell(fieldPublished, err)
		}
	}
	switch status := nameKey(r.cell(fieldStatus)); {
	case slices.Contains(draftStatuses, status):
		next.draft = true
	case slices.Contains(scheduledStatuses, status):
		next.scheduled = true
	case status == "unlisted":
		next.unlisted = true
	case status == "published" && r.exported():
		next.wasPublic = views > 0 || next.published.IsZero()
	}
	if next == *planned {
		return nil
	}
	input := next.input()
	if err := input.Clean(); err != nil {
		return err
	}
	*planned = next
	return nil
}

// oneLine puts a space for each run of line breaks, tabs and other control characters.
func oneLine(text string) string {
	return strings.Clone(strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")))
}

func (p *plannedPost) input() post.Input {
	in := post.Input{Slug: post.Some(p.slug), Title: post.Some(cmp.Or(p.title, post.TitleOf(p.slug))), WasPublic: p.wasPublic}
	// Any other post is published, or scheduled if its date is still to come.
	if p.draft || p.scheduled && p.published.IsZero() {
		in.Status = post.Some(post.Draft)
	} else if p.unlisted {
		in.Status = post.Some(post.Unlisted)
	}
	in.URL, in.Excerpt, in.ImageURL = post.Some(p.url), post.Some(p.excerpt), post.Some(p.imageURL)
	if in.FormerExternalIDs = sheet.SplitTags(p.formerIDs); p.aliases != "" {
		in.Aliases = post.Some(sheet.SplitTags(p.aliases))
	}
	if p.externalID != "" {
		in.ExternalID = post.Some(p.externalID)
	}
	if p.author != "" {
		in.Author = post.Some(p.author)
	}
	if p.tags != "" {
		in.Tags = post.Some(sheet.SplitTags(p.tags))
	}
	if !p.published.IsZero() {
		in.PublishedAt = post.Some(p.published)
	}
	return in
}

// createPosts makes the planned posts.
func (p *pass) createPosts(ctx context.Context) error {
	done := 0
	for chunk := range slices.Chunk(p.posts.planned, postsPerUpsert) {
		if _, err := p.paced(ctx, func() error { return p.createChunk(ctx, chunk) }); err != nil {
			return err
		}
		done += len(chunk)
		p.options.Progress("Making posts", int64(done), int64(len(p.posts.planned)))
	}
	return nil
}

// keepPublic undoes what a server does to a post dated ahead if it looks before the post's views are stored.
func (p *pass) keepPublic(ctx context.Context) error {
	for _, id := range p.datedAhead {
		_, err := p.site.Posts.Update(ctx, id, post.Input{Status: post.Some(post.Published), WasPublic: true})
		if err != nil && problem.CodeOf(err) != problem.NotFound {
			return err
		}
	}
	return nil
}

// createChunk leaves alone any post that has been made since the file was read.
func (p *pass) createChunk(ctx context.Context, chunk []*plannedPost) error {
	if err := p.posts.catalog.Sync(ctx); err != nil {
		return err
	}
	var inputs []post.Input
	var missing []*plannedPost
	for _, planned := range chunk {
		if planned.id = cmp.Or(p.posts.catalog.ByExternalID(planned.externalID).ID, p.posts.catalog.ByKey(post.SlugKey(planned.slug)).ID); planned.id == 0 {
			inputs, missing = append(inputs, p.withFreeNames(planned.input())), append(missing, planned)
		}
	}
	if len(inputs) == 0 {
		return nil
	}
	made, err := p.site.Posts.Upsert(ctx, inputs)
	for i, saved := range made {
		if missing[i].id = saved.ID; missing[i].wasPublic && missing[i].published.After(p.site.Clock.Now()) {
			p.datedAhead = append(p.datedAhead, saved.ID)
		}
	}
	p.report.Created += int64(len(made))
	return err
}

// withFreeNames leaves out the former names that lead to another post here.
func (p *pass) withFreeNames(in post.Input) post.Input {
	if in.Aliases.Given {
		in.Aliases = post.Some(slices.DeleteFunc(*in.Aliases.Value, func(slug string) bool { return p.posts.key(post.SlugKey(slug)) != 0 }))
	}
	in.FormerExternalIDs = slices.DeleteFunc(in.FormerExternalIDs, func(id string) bool { return p.posts.external(id) != 0 })
	return in
}
