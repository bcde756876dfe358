package page

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/viewrank/viewrank/internal/post"
)

// Home is what the home page says of the site, which its other pages repeat.
type Home struct {
	names       []string // its title and each part of it, longest first
	description string
	image       string
}

var separator = regexp.MustCompile(` (?:[-|–—·•»«/~]|::) |\s?[｜|]\s?`)

// Home takes p for the home page.
func (p *Page) Home() Home {
	var names []string
	for _, title := range []string{p.title, p.stated.Title, p.siteName} {
		names = append(append(names, title), separator.Split(title, -1)...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	return Home{names, p.stated.Excerpt, p.stated.Image}
}

// shorten drops a last or a first part of a title that is the site's name.
func (h Home) shorten(title string) string {
	cuts := separator.FindAllStringIndex(title, -1)
	for _, cut := range cuts {
		if slices.Contains(h.names, title[cut[1]:]) {
			return title[:cut[0]]
		}
	}
	for _, cut := range slices.Backward(cuts) {
		if slices.Contains(h.names, title[:cut[0]]) {
			return title[cut[1]:]
		}
	}
	return title
}

// Describe returns the page's details, within the limits of a post. feed is what a feed has said of it.
func (p *Page) Describe(home Home, feed Details) Details {
	stated := p.stated
	stated.Title = home.shorten(cmp.Or(stated.Title, p.title))
	// What the home page says too is about the site, and only a last resort here.
	var siteWide Details
	if slices.Contains(home.names, stated.Title) {
		siteWide.Title, stated.Title = stated.Title, ""
	}
	if stated.Image == home.image {
		siteWide.Image, stated.Image = stated.Image, ""
	}
	if stated.Excerpt == home.description {
		stated.Excerpt = ""
	}
	d := stated.or(feed).or(p.shown).or(siteWide)

	const excerptLength = 300
	d.Title, d.Author, d.Excerpt = clip(d.Title, post.MaxText), clip(d.Author, post.MaxText), clip(d.Excerpt, excerptLength)
	var tags []string
	for _, tag := range d.Tags {
		if tag = oneLine(tag); post.CheckLine("tags", tag) == nil && len(tags) < post.MaxTags {
			tags = append(tags, tag)
		}
	}
	if d.Tags = tags; post.CheckURL("imageUrl", d.Image) != nil {
		d.Image = ""
	}
	return d
}

// clip cuts text to so many characters.
func clip(text string, most int) string {
	if letters := []rune(oneLine(text)); len(letters) > most {
		return strings.TrimSpace(string(letters[:most-1])) + "…"
	}
	return oneLine(text)
}

var (
	// A page about the site is one of the first two segments of its path, as in /en/about/ or /pages/about.html.
	aboutPath = regexp.MustCompile(`^([^/]+/)?(about(-?us|-?me)?|contact(-?us)?|privacy(-?policy)?|cookies?-?policy|terms(-of-(use|service)|-and-conditions)?|` +
		`legal(-notice)?|imprint|impressum|datenschutz(erklärung)?|mentions-legales|disclaimer)(\.html?|\.php)?$|^legal/|^404(\.html)?$`)
	listPath = regexp.MustCompile(`(^|/)(tags?|category|categories|authors?|archives?|search|page/?\d+|index\d+)(\.html?|\.php)?(/|$)`)
	// Typecho and some WordPress sites keep their articles at /archives/12.
	archivedArticle = regexp.MustCompile(`(^|/)archives/(\d{1,3}|\d{5,})(\.html)?$`)
)

// AboutPath reports whether a slug key is that of an about, contact or legal page.
func AboutPath(key string) bool { return aboutPath.MatchString(key) }

// ListPath reports whether a slug key is that of a list or a search.
func ListPath(key string) bool { return listPath.MatchString(key) && !archivedArticle.MatchString(key) }
