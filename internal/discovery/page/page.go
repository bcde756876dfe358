// Package page reads what a site's pages, feeds and sitemaps say. It fetches and stores nothing.
package page

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html/charset"
)

// Details is what a post takes from its page. Its JSON form is stored.
type Details struct {
	Title     string    `json:"title,omitempty"`
	Author    string    `json:"author,omitempty"`
	Tags      []string  `json:"tags,omitempty"`
	Published time.Time `json:"published,omitzero"`
	Excerpt   string    `json:"excerpt,omitempty"`
	Image     string    `json:"image,omitempty"`
}

// or fills in what d lacks.
func (d Details) or(other Details) Details {
	if len(d.Tags) == 0 {
		d.Tags = other.Tags
	}
	if d.Published.IsZero() {
		d.Published = other.Published
	}
	d.Title, d.Author = cmp.Or(d.Title, other.Title), cmp.Or(d.Author, other.Author)
	d.Excerpt, d.Image = cmp.Or(d.Excerpt, other.Excerpt), cmp.Or(d.Image, other.Image)
	return d
}

// Page is one HTML page.
type Page struct {
	Canonical, Shortlink *url.URL // may be nil
	Slug                 string   // data-slug of viewrank's script tag
	NoIndex              bool
	// Marked says that it calls itself an article beyond doubt; Typed, that it calls itself anything.
	Marked, Typed bool

	Links, Feeds, Sitemaps []*url.URL

	stated   Details // in JSON-LD, Open Graph and meta tags
	shown    Details // in the text, which is less sure
	title    string  // of the document
	siteName string
}

// Read parses a page. zone is for dates that name none.
func Read(body io.Reader, contentType string, at *url.URL, zone *time.Location) (*Page, error) {
	text, err := charset.NewReader(body, contentType)
	if errors.Is(err, io.EOF) {
		return &Page{}, nil
	} else if err != nil {
		return nil, err
	}
	doc, err := goquery.NewDocumentFromReader(text)
	if err != nil {
		return nil, err
	}
	r := reader{doc, at, zone}
	r.base = cmp.Or(r.link("base", "href"), at)
	kind, classes := r.meta("og:type"), doc.Find("body")
	p := &Page{
		Canonical: r.link("head link[rel~=canonical]", "href"), Shortlink: r.link("head link[rel~=shortlink]", "href"),
		Slug:    r.attr(`script[src*="viewrank"][data-slug], script[data-server][data-slug]`, "data-slug"),
		NoIndex: strings.Contains(strings.ToLower(r.meta("robots")), "noindex"),
		Marked:  kind == "article" && r.meta("article:published_time") != "" || classes.HasClass("single-post"),
		Typed:   kind != "" || classes.HasClass("page") || classes.HasClass("archive"),

		Links:    r.links("a[href]:not([rel~=nofollow]):not([rel~=ugc])", "href"),
		Feeds:    r.links(`link[rel~=alternate][type*=rss], link[rel~=alternate][type*=atom], link[type="application/feed+json"]`, "href"),
		Sitemaps: r.links("link[rel~=sitemap]", "href"),

		stated: r.linkedData().or(r.metaDetails()), shown: r.shownDetails(),
		title: r.text("head title"), siteName: r.meta("og:site_name"),
	}
	return p, nil
}

// reader finds things in one document.
type reader struct {
	doc  *goquery.Document
	base *url.URL
	zone *time.Location
}

func (r reader) metaDetails() Details {
	d := Details{
		Title: r.meta("og:title"), Author: r.meta("author"), Published: r.date(r.meta("article:published_time"), r.meta("date")),
		Excerpt: cmp.Or(r.meta("og:description"), r.meta("description")), Image: r.absolute(cmp.Or(r.meta("og:image"), r.meta("twitter:image"))),
	}
	if author := r.meta("article:author"); d.Author == "" && !strings.Contains(author, "/") {
		d.Author = author
	}
	for _, tag := range r.doc.Find(`meta[property="article:tag"], meta[name=tags]`).EachIter() {
		d.Tags = append(d.Tags, tag.AttrOr("content", ""))
	}
	return d
}

func (r reader) shownDetails() Details {
	const text = "article, main, [role=main], .entry-content"
	within := func(selector string) string {
		return strings.ReplaceAll(text, ",", " "+selector+",") + " " + selector
	}
	d := Details{
		Title: cmp.Or(r.text(within("h1")), r.text("h1")), Author: r.text(".author .fn, .p-author, a[rel~=author], .wp-block-post-author__name"),
		Published: r.date(r.attr("[itemprop=datePublished]", "datetime"), r.attr("[itemprop=datePublished]", "content"),
			r.attr("time.published, time.dt-published", "datetime"), r.attr("abbr.published", "title"), r.attr(within("time[datetime]"), "datetime")),
		Image: r.absolute(r.attr(within("img[src]:not(.avatar)"), "src")),
	}
	const shortestParagraph = 60 // bytes; a date or a byline is shorter
	for _, paragraph := range r.doc.Find(within("p")).EachIter() {
		if words := oneLine(paragraph.Text()); len(words) >= shortestParagraph {
			d.Excerpt = words
			break
		}
	}
	const mostTags = 10 // more links to tags are a cloud of all the site's
	tags := r.doc.Find("a[rel~=tag]")
	if linked := r.doc.Find(within(`a[href*="/tags/"]`)).Not(`nav a, aside a, [href$="/tags/"]`); tags.Length() == 0 && linked.Length() <= mostTags {
		tags = linked
	}
	for _, tag := range tags.EachIter() {
		d.Tags = append(d.Tags, tag.Text())
	}
	return d
}

func (r reader) meta(name string) string {
	return r.attr(fmt.Sprintf("meta[property=%q][content], meta[name=%[1]q i][content]", name), "content")
}

func (r reader) attr(selector, name string) string {
	return oneLine(r.doc.FindMatcher(goquery.Single(selector)).AttrOr(name, ""))
}

func (r reader) text(selector string) string {
	return oneLine(r.doc.FindMatcher(goquery.Single(selector)).Text())
}

func (r reader) link(selector, name string) *url.URL {
	if found := r.links(selector, name); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (r reader) links(selector, name string) (found []*url.URL) {
	for _, element := range r.doc.Find(selector).EachIter() {
		if text, given := element.Attr(name); given {
			if u, err := r.base.Parse(strings.TrimSpace(text)); err == nil {
				found = append(found, u)
			}
		}
	}
	return found
}

func (r reader) absolute(text string) string { return absolute(r.base, text) }

func absolute(base *url.URL, text string) string {
	u, err := base.Parse(text)
	if err != nil || text == "" {
		return ""
	}
	return u.String()
}

var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700 MST",
	"2006-01-02 15:04:05 -0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly,
}

// date returns the first of the texts that is one. Generators write the year 1 for none.
func (r reader) date(texts ...string) time.Time {
	for _, text := range texts {
		for _, layout := range dateLayouts {
			if t, err := time.ParseInLocation(layout, text, r.zone); err == nil && t.Year() > 1000 {
				return t
			}
		}
	}
	return time.Time{}
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
