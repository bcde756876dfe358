package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"path"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/discovery/page"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
)

// describe makes the page's post, or brings it up to date.
func (r *reading) describe(ctx context.Context) error {
	row, shown := r.row, r.got.page
	slug, externalID := r.namesOf(r.got.url)
	id := r.catalog.BySlug(r.got.url.RequestURI()).ID
	given := shown != nil && post.CheckSlug(shown.Slug) == nil
	if given {
		slug, id = shown.Slug, r.catalog.BySlug(shown.Slug).ID
	}
	renamed, byLink := false, externalID != ""
	if externalID == "" && row.Named && shown != nil && shown.Shortlink != nil && r.Scope.Holds(shown.Shortlink) {
		// WordPress's id outlasts a rename, and matches old links and imports.
		externalID = r.catalog.Address(shown.Shortlink.RequestURI()).ExternalID
		if owner := r.catalog.ByExternalID(externalID).ID; owner != 0 && owner != id {
			externalID, renamed = "", id == 0 && !given
			id = cmp.Or(id, owner)
		}
	}
	in, err := r.input(ctx)
	if err != nil {
		return err
	}
	if externalID != "" && r.catalog.ByExternalID(externalID).ID == 0 {
		in.ExternalID = post.Some(externalID)
	}

	existing, err := r.postRow(ctx, id)
	if err != nil {
		return err
	}
	alias := existing != nil && !renamed && !byLink && !samePage(existing.SlugKey, post.SlugKey(slug))
	switch row.PostID = id; {
	// A page that once led elsewhere and is now an article takes its slug back.
	case existing == nil, alias && r.before.LeadsTo != 0 && in.Status.Given:
		return r.create(ctx, in, slug, externalID)
	case !r.catalog.Counted(id):
		return r.noPost("its post is a draft")
	case alias || !in.Status.Given:
		return nil
	case renamed && row.Sitemap == 0 && row.Feed == "": // it may be a further page of the post
		in = post.Input{Discovered: true, MoreAliases: []string{slug}}
		_, err := r.Posts.Update(ctx, id, in)
		return err
	case renamed:
		in.Slug, in.MoreAliases = post.Some(slug), []string{slug}
	}
	return r.update(ctx, existing, in)
}

// input returns what the page says. Of one that is unnamed or not shown to us, that is nothing.
func (r *reading) input(ctx context.Context) (post.Input, error) {
	in := post.Input{Discovered: true}
	listed, overruled := overrule(r.patterns, r.row)
	if r.got.page == nil || !r.row.Named && !listed {
		return in, nil
	}
	if r.row.Doubtful = false; !overruled {
		var err error
		if listed, err = r.isArticle(ctx); err != nil {
			return in, err
		}
	}
	var feed page.Details
	_ = json.Unmarshal([]byte(r.row.Feed), &feed) // It is empty if no feed names the page.
	d := r.got.page.Describe(r.site.home, feed)
	text := func(value string) post.Optional[string] {
		if value == "" {
			return post.Optional[string]{}
		}
		return post.Some(value)
	}
	if in.Status, in.Title, in.URL = post.Some(post.Unlisted), text(d.Title), text(r.got.url.String()); !listed {
		return in, nil
	}
	in.Status, in.Author, in.Excerpt, in.ImageURL = post.Some(post.Published), text(d.Author), text(d.Excerpt), text(d.Image)
	if len(d.Tags) > 0 {
		in.Tags = post.Some(d.Tags)
	}
	// With no date, a post gets the time at which it is first published.
	if !d.Published.IsZero() && d.Published.Before(r.Clock.Now()) {
		in.PublishedAt = post.Some(d.Published)
	}
	return in, nil
}

func (r *reading) create(ctx context.Context, in post.Input, slug, externalID string) error {
	if ok, err := r.mayMake(ctx, slug, externalID); !ok {
		return err
	}
	if in.Slug = post.Some(slug); !in.Title.Given {
		in.Title = post.Some(post.TitleOf(slug))
	}
	if !in.Status.Given {
		in.Status = post.Some(post.Unlisted)
	}
	made, err := r.Posts.Create(ctx, in)
	if code := problem.CodeOf(err); code == problem.BadInput || code == problem.Conflict && externalID != "" {
		return r.noPost(clipReason("no post can be made of it: " + err.Error()))
	} else if err != nil {
		return err
	}
	r.row.PostID = made.ID
	r.postsMade.Inc()
	r.Log.Debug("discovered a page", "slug", slug, "status", made.Status)
	return r.queueKin(ctx, made)
}

// queueKin has the pages read again that may explain a new one: an article of the same
// title, which may have moved here; and without a sitemap, the list that may link to it.
func (r *reading) queueKin(ctx context.Context, made *post.Post) error {
	var keys []string
	if !r.row.Named && r.site.byLinks {
		for key := path.Dir(r.row.PageKey); len(key) > 1; key = path.Dir(key) {
			keys = append(keys, key)
		}
	}
	// A sitemap would have shown the move, and the search below reads every post.
	if made.Status == post.Published && (r.row.Sitemap == 0 || r.row.Queue == viewed) {
		namesakes, err := r.DB.Read.Post.Query().Where(entpost.Title(made.Title), entpost.IDNEQ(made.ID)).Limit(3).Select(entpost.FieldSlugKey).Strings(ctx)
		if err != nil {
			return err
		}
		keys = append(keys, namesakes...)
	}
	if len(keys) == 0 {
		return nil
	}
	return again(r.DB.Write, fresh, sitepage.PageKeyIn(keys...), sitepage.Queue(idle)).Exec(ctx)
}

// update leaves a listed post's new title, and its unlisting, to the end of the pass, unless the admin asked for the read.
func (r *reading) update(ctx context.Context, existing *ent.Post, in post.Input) error {
	if existing.Status == entpost.StatusPUBLISHED && !r.row.Approved {
		myTitle, myStatus := post.DiscoveryOwns(existing)
		if myTitle && in.Title.Given && *in.Title.Value != existing.Title && !post.Untitled(existing) {
			r.row.Pending, r.row.Title, in.Title = retitle, *in.Title.Value, post.Optional[string]{}
		}
		if myStatus && *in.Status.Value == post.Unlisted {
			r.row.Pending = unlist
			return nil
		}
	}
	_, err := r.Posts.Update(ctx, existing.ID, in)
	return err
}

// postRow returns nil for a post that does not exist.
func (s *Service) postRow(ctx context.Context, id int64) (*ent.Post, error) {
	row, err := s.DB.Read.Post.Query().Where(entpost.ID(id)).
		Select(entpost.FieldSlug, entpost.FieldSlugKey, entpost.FieldTitle, entpost.FieldStatus, entpost.FieldURL, entpost.FieldDiscovered).Only(ctx)
	return row, ent.MaskNotFound(err)
}

// ownPost returns the post that stands for a page, or nil if it has none or is only an alias.
func (s *Service) ownPost(ctx context.Context, row *ent.SitePage) (*ent.Post, error) {
	own, err := s.postRow(ctx, row.PostID)
	if own == nil || !samePage(own.SlugKey, row.PageKey) && (own.URL == nil || *own.URL != row.URL) {
		return nil, err
	}
	return own, nil
}
