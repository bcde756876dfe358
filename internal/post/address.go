package post

import (
	"regexp"
	"strings"
)

// Address is a path with its query and fragment, read for the post that it names.
type Address struct {
	// Path is as it was written, without the query, and with the route if the fragment is one.
	Path string
	// Page is Path without the route.
	Page string
	// Stray says that it is a route of the site's root, such as /#/guide, which never counts for its page.
	Stray bool
	// ExternalID is set for WordPress's plain links, such as /?p=123. Nothing else then counts.
	ExternalID string

	key, pageKey string // pageKey is empty unless a route may count for its page
}

// plainLink matches a query that names a post by WordPress's id.
var plainLink = regexp.MustCompile(`(?:^|&)(?:p|page_id)=(\d{1,19})(?:&|$)`)

// Address reads a slug, or the part of a URL after its host.
func (c *Catalog) Address(text string) Address {
	page, fragment, _ := strings.Cut(text, "#")
	page, query, _ := strings.Cut(page, "?")
	a := Address{Path: page, Page: page, key: SlugKey(page)}
	atRoot := func() bool {
		folder := trimPath(strings.TrimSuffix(a.key, "index.php"))
		return folder == "" || folder == c.root
	}
	if query != "" && atRoot() {
		if link := plainLink.FindStringSubmatch(query); link != nil {
			a.ExternalID = link[1]
			return a
		}
	}
	if route, routed := strings.CutPrefix(strings.TrimPrefix(fragment, "!"), "/"); routed && SlugKey(route) != "" {
		if a.Stray = atRoot(); !a.Stray {
			a.pageKey = a.key
		}
		a.Path = strings.TrimRight(strings.TrimSuffix(page, "index.html"), "/") + "/" + withoutQuery(route)
		a.key = SlugKey(a.Path)
	}
	return a
}

// Keys yields the slug keys under which to look for the post, best first.
func (a Address) Keys(yield func(string) bool) {
	if yieldWithTwin(a.key, yield) && a.pageKey != "" {
		yieldWithTwin(a.pageKey, yield)
	}
}

// yieldWithTwin yields a key, and then the same with or without .html.
func yieldWithTwin(key string, yield func(string) bool) bool {
	if !yield(key) {
		return false
	}
	twin, cut := strings.CutSuffix(key, ".html")
	switch {
	case twin == "":
		return true
	case !cut:
		twin += ".html"
	}
	return yield(twin)
}
