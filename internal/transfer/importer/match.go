package importer

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transfer/sheet"
)

// Why a row is skipped.
const (
	Unknown     = "no such post"
	notAPage    = "not a page"
	nameless    = "names no post"
	unknownLink = "no post has this external id"
	slugTaken   = "its slug belongs to a post with another external id"
)

// firstPlanned lies above every real id. Posts that are yet to be made count on from it.
const firstPlanned = 1 << 40

var (
	// origin is a URL's scheme and host, or the host before a path, as Google Analytics writes it.
	origin = regexp.MustCompile(`(?i)^((https?:)?//[^/?#]*|[a-z0-9.-]+\.[a-z]{2,}(:\d+)?/)`)
	// placeholder is what analytics and spreadsheets write where they have no page: (not set), #N/A.
	placeholder = regexp.MustCompile(`^(\(.*\)|#.*|NULL|\\N|NaN|N/A|n/a)$`)
	// formattedID leaves out 007 and 12e3, which may be ids as they are.
	formattedID = regexp.MustCompile(`\.0+$|[eE]\+|\d[, \x{a0}\x{202f}]\d|^[０-９]`)
)

// name is how a row names its post.
type name struct {
	slug, externalID string
	exact            bool // the slug is as viewrank stores it, not a path or URL from elsewhere
}

func (n name) String() string { return cmp.Or(n.slug, n.externalID) }

// knownPosts is the site's posts as the import began.
type knownPosts struct {
	catalog *post.Catalog
	stored  map[int64]storedPost
}

type storedPost struct {
	created     time.Time
	hasExternal bool
}

func loadKnownPosts(ctx context.Context, site Site) (*knownPosts, error) {
	c := &knownPosts{site.Posts.Catalog(), map[int64]storedPost{}}
	if err := c.catalog.Sync(ctx); err != nil {
		return nil, err
	}
	var id int64
	var stored storedPost
	// A merged post is known to exports that were made before the merge.
	for _, query := range []string{
		"SELECT id, external_id IS NOT NULL, created_at FROM posts",
		"SELECT m.id, COUNT(a.external_id) > 0, m.created_at FROM post_merges m " +
			"LEFT JOIN post_aliases a ON a.post_id = m.post_id AND a.former_id = m.id GROUP BY m.id, m.created_at",
	} {
		if err := database.Each(ctx, site.DB.Read, query, func() { c.stored[id] = stored }, &id, &stored.hasExternal, &stored.created); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// byOrigin returns the post that this site exported a row for, whatever its slug is now, or 0.
func (c *knownPosts) byOrigin(origin string) int64 {
	id := sheet.PostOf(origin)
	if stored, exists := c.stored[id]; !exists || origin != sheet.Origin(id, stored.created) {
		return 0
	}
	return c.catalog.Successor(id)
}

// matcher finds the post that a row names, among those stored and those planned. A merged
// post's names give its own id, so that a file's amounts for it replace what that file gave it before.
type matcher struct {
	*knownPosts
	create bool
	prefix string // a slug key

	planned                          []*plannedPost
	plannedBySlug, plannedByExternal map[string]int64
}

func newMatcher(known *knownPosts, options Options) *matcher {
	return &matcher{
		knownPosts: known, create: options.Create, prefix: post.SlugKey(options.StripPrefix),
		plannedBySlug: map[string]int64{}, plannedByExternal: map[string]int64{},
	}
}

// find returns a post's id, or why there is none. As in an upsert, the external
// id comes first, and a slug never joins posts with different external ids.
func (m *matcher) find(n name) (id int64, why string) {
	if n.externalID != "" && !n.exact && m.external(n.externalID) == 0 {
		n.externalID = plainID(n.externalID)
	}
	if id := m.external(n.externalID); id != 0 {
		return id, ""
	}
	slug := n.slug
	switch {
	case slug == "":
	case n.exact:
		id = m.key(post.SlugKey(slug))
	default:
		if id, slug, why = m.locate(slug); slug == "" && (id != 0 || n.externalID == "") {
			return id, why
		}
	}
	switch {
	case id != 0 && n.externalID != "" && m.identified(id):
		return 0, slugTaken
	case id != 0:
		if planned := m.plannedAs(id); planned != nil && n.externalID != "" {
			return m.identify(id, planned, n.externalID)
		}
		return id, ""
	case slug == "" && n.externalID == "":
		return 0, nameless
	case n.externalID == "" && !n.exact && m.external(n.slug) != 0: // the column of posts holds external ids
		return m.external(n.slug), ""
	case !m.create:
		return 0, Unknown
	}
	return m.plan(slug, n.externalID)
}

// plainID undoes what a spreadsheet makes of a numeric id, or of a missing one.
func plainID(externalID string) string {
	if placeholder.MatchString(externalID) {
		return ""
	}
	if formattedID.MatchString(externalID) {
		if number, err := parseCount(externalID, ""); err == nil {
			return strconv.FormatInt(number, 10)
		}
	}
	return externalID
}

// locate finds the post at a path or URL, and returns the slug that a new one would have, if the address gives any.
func (m *matcher) locate(address string) (id int64, slug, why string) {
	slug = address
	if placeholder.MatchString(address) && (address[0] == '#' || m.slug(address) == 0) {
		return 0, "", notAPage
	}
	// A site may keep whole URLs as its slugs.
	if (address[0] != '/' || strings.HasPrefix(address, "//")) && m.slug(address) == 0 {
		if host := origin.FindString(address); host != "" {
			slug = "/" + strings.TrimPrefix(address[len(host):], "/")
		}
	}
	at := m.catalog.Address(m.withoutPrefix(slug))
	if at.ExternalID == "" {
		return m.at(at), cmp.Or(at.Path, "/"), ""
	}
	if id = m.external(at.ExternalID); id == 0 {
		why = unknownLink
	}
	return id, "", why
}

// withoutPrefix leaves the folder's own page alone, which is not the home page.
func (m *matcher) withoutPrefix(path string) string {
	if m.prefix == "" || !strings.HasPrefix(post.SlugKey(path), m.prefix+"/") {
		return path
	}
	parts := strings.SplitN(strings.TrimLeft(path, "/"), "/", strings.Count(m.prefix, "/")+2)
	return parts[len(parts)-1]
}

func importedAs(found post.Found) int64 { return cmp.Or(found.Former, found.ID) }

func (m *matcher) external(externalID string) int64 {
	return cmp.Or(importedAs(m.catalog.ByExternalID(externalID)), m.plannedByExternal[externalID])
}

func (m *matcher) key(key string) int64 {
	return cmp.Or(importedAs(m.catalog.ByKey(key)), m.plannedBySlug[key])
}

func (m *matcher) at(address post.Address) int64 {
	for key := range address.Keys {
		if id := m.key(key); id != 0 {
			return id
		}
	}
	return 0
}

func (m *matcher) slug(slug string) int64 { return m.key(post.SlugKey(slug)) }

func (m *matcher) identified(id int64) bool {
	planned := m.plannedAs(id)
	return m.stored[id].hasExternal || planned != nil && planned.externalID != ""
}

// plannedAs returns nil for a post that is stored.
func (m *matcher) plannedAs(id int64) *plannedPost {
	if id < firstPlanned {
		return nil
	}
	return m.planned[id-firstPlanned]
}

func (m *matcher) plan(slug, externalID string) (id int64, why string) {
	if slug == "" {
		if slug = "post-" + url.PathEscape(externalID); m.slug(slug) != 0 {
			return 0, "cannot be made: the slug " + slug + " is taken"
		}
	}
	if err := post.CheckSlug(slug); err != nil {
		return 0, "cannot be made: " + err.Error()
	}
	id, planned := firstPlanned+int64(len(m.planned)), &plannedPost{slug: strings.Clone(slug)}
	if externalID != "" {
		if _, why := m.identify(id, planned, externalID); why != "" {
			return 0, why
		}
	}
	m.planned, m.plannedBySlug[post.SlugKey(planned.slug)] = append(m.planned, planned), id
	return id, ""
}

// identify gives a planned post its external id.
func (m *matcher) identify(id int64, planned *plannedPost, externalID string) (int64, string) {
	if err := (&post.Input{ExternalID: post.Some(externalID)}).Clean(); err != nil {
		return 0, "cannot be made: " + err.Error()
	}
	planned.externalID = strings.Clone(externalID)
	m.plannedByExternal[planned.externalID] = id
	return id, ""
}
