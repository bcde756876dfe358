package discovery

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/discovery/fetch"
	"github.com/viewrank/viewrank/internal/discovery/page"
	"github.com/viewrank/viewrank/internal/post"
)

const (
	maxDepth = 3
	// maxStrays bounds the posts and aliases that unnamed paths make.
	maxStrays = 10_000
	// goneFor is how long a page must answer 404 to have done so on two days.
	goneFor = 20 * time.Hour
)

// reading decides what one page becomes. It changes its row in memory.
type reading struct {
	*Service
	site   *knowledge
	row    *ent.SitePage
	before ent.SitePage
	depth  int

	got              fetched
	queue, notBefore int64 // for the next read
}

func (r *reading) run(ctx context.Context) (err error) {
	row := r.row
	at, _ := url.Parse(row.URL)
	if at != nil && !r.Scope.Holds(at) { // site-url has changed
		at = r.Scope.Locate(at.EscapedPath(), at.RawQuery)
	}
	switch {
	case at == nil:
		return r.noPost("it is outside site-url")
	case !r.site.allows(at):
		return r.noPost("robots.txt disallows it")
	case !row.Named && row.PostID == 0 && r.site.answersAll:
		return r.noPost(notNamed)
	}
	r.got, err = r.fetchPage(ctx, fetch.Request{URL: at, Validators: row.Validators, Stray: !row.Named, Follow: func(to *url.URL) bool {
		key, ok := r.keyOf(to)
		return ok && samePage(key, row.PageKey) && r.site.allows(to)
	}})
	if err != nil || r.got.status == http.StatusNotModified {
		return err
	}
	row.Validators, row.Reason, row.GoneAt, row.Pending, row.Title = "", "", 0, noChange, ""
	switch status := r.got.status; {
	case status == http.StatusNotFound || status == http.StatusGone:
		return r.gone(ctx)
	case r.got.page != nil:
		row.URL, row.Validators = r.got.url.String(), r.got.validators
	case status/100 == 2:
		return r.noPost("it is not HTML")
	case status/100 == 4 && status != http.StatusUnauthorized && status != http.StatusForbidden:
		return r.noPost(fmt.Sprint("the site answered ", status))
	}
	if r.got.page != nil && row.Named && r.site.byLinks {
		if err := r.nameLinks(ctx, r.got.page); err != nil {
			return err
		}
	}
	if listPage.MatchString(r.got.url.RawQuery) {
		return r.noPost("it is a further page of a list")
	}
	target, err := r.target(ctx)
	if err != nil {
		return err
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	if err := r.catalog.Sync(ctx); err != nil {
		return err
	}
	if row.LeadsTo = target; target != 0 {
		return r.lead(ctx, target)
	}
	return r.describe(ctx)
}

const notNamed = "the site answers any path, and does not name this one in a sitemap, a feed or a link"

func (r *reading) noPost(reason string) error {
	r.row.Reason = reason
	return nil
}

func samePage(a, b string) bool {
	return strings.TrimSuffix(a, ".html") == strings.TrimSuffix(b, ".html")
}

func (r *reading) gone(ctx context.Context) error {
	row := r.row
	row.Reason, row.LeadsTo = fmt.Sprint("the site answered ", r.got.status), 0
	own, err := r.ownPost(ctx, row)
	if own == nil || own.Status != entpost.StatusPUBLISHED {
		return err
	}
	if _, mine := post.DiscoveryOwns(own); !mine {
		return nil
	}
	if row.GoneAt = cmp.Or(r.before.GoneAt, r.now()); r.now()-row.GoneAt < goneFor.Milliseconds() {
		r.queue, r.notBefore = routine, row.GoneAt+(24*time.Hour).Milliseconds()
	} else {
		row.Pending = unlist
	}
	return nil
}

// target returns the article that the page's redirect or canonical leads to, or 0. It reads that page first if it is new.
func (r *reading) target(ctx context.Context) (int64, error) {
	to := r.got.movedTo
	if p := r.got.page; p != nil && p.Slug == "" {
		to = p.Canonical
	}
	if to != nil {
		to = r.withoutNoise(page.Entry{URL: to, Feed: &page.Details{}})
	}
	key, ok := r.keyOf(to)
	if !ok || samePage(key, r.row.PageKey) || r.row.PageKey == r.homeKey() || r.depth == maxDepth {
		return 0, nil
	}
	// What a named page leads to is named by that, but not onwards: a URL with a session in it is new each time.
	if r.row.Named && r.depth == 0 && (r.row.Sitemap != 0 || r.row.Feed != "" || r.got.movedTo != nil && r.before.PostID != 0) {
		if err := r.name(ctx, &naming{room: 1}, []page.Entry{{URL: to}}); err != nil {
			return 0, err
		}
	}
	row, err := r.DB.Read.SitePage.Query().Where(sitepage.PageKey(key), sitepage.Named(true)).Only(ctx)
	if ent.MaskNotFound(err) != nil {
		return 0, err
	}
	id := r.catalog.BySlug(to.RequestURI()).ID
	if row != nil {
		if row.Queue != idle {
			if err := r.read(ctx, r.site, row, r.depth+1); err != nil {
				return 0, err
			}
		}
		id = r.catalog.Successor(cmp.Or(row.LeadsTo, row.PostID))
	}
	// Two pages may each name the other as canonical, or a page may be named by two addresses.
	if r.got.page != nil && id == r.catalog.BySlug(r.got.url.RequestURI()).ID && r.before.LeadsTo == 0 || !r.catalog.Published(id) {
		return 0, nil
	}
	return id, nil
}

// lead makes the page an alias of an article. If it is a post itself, the end of the pass decides.
func (r *reading) lead(ctx context.Context, target int64) error {
	row := r.row
	if found := r.catalog.BySlug(r.got.url.RequestURI()).ID; found != 0 {
		if row.PostID = found; found != target {
			row.Pending = move
		}
		return nil
	}
	slug, externalID := r.namesOf(r.got.url)
	if ok, err := r.mayMake(ctx, slug, externalID); !ok {
		return err
	}
	in := post.Input{Discovered: true, MoreAliases: []string{slug}}
	if externalID != "" {
		in = post.Input{Discovered: true, FormerExternalIDs: []string{externalID}}
	}
	_, err := r.Posts.Update(ctx, target, in)
	row.PostID = target
	return err
}

// namesOf returns the slug and the external id that a page's address gives it.
func (r *reading) namesOf(u *url.URL) (slug, externalID string) {
	if id := r.catalog.Address(u.RequestURI()).ExternalID; id != "" {
		return "post-" + id, id
	}
	if slug = cmp.Or(u.Path, "/"); post.SlugKey(slug) != post.SlugKey(u.EscapedPath()) {
		return u.EscapedPath(), ""
	}
	return slug, ""
}

// mayMake reports whether the page may have a new post or alias, and otherwise notes why not.
func (r *reading) mayMake(ctx context.Context, slug, externalID string) (bool, error) {
	if err := post.CheckSlug(slug); err != nil {
		return false, r.noPost(clipReason("its " + err.Error()))
	}
	if deleted, err := r.Posts.WasDeleted(ctx, post.SlugKey(slug), post.LinkKey(externalID)); deleted || err != nil {
		return false, cmp.Or(err, r.noPost("the admin deleted its post"))
	}
	if r.row.Named {
		return true, nil
	}
	made, err := r.DB.Read.SitePage.Query().Where(sitepage.Named(false), sitepage.PostIDNEQ(0)).Count(ctx)
	if made >= maxStrays {
		return false, r.noPost(fmt.Sprintf("the site does not name it, and %d such pages are posts already", maxStrays))
	}
	return err == nil, err
}
