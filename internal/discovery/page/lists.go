package page

import (
	"bufio"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/mmcdole/gofeed"
	"golang.org/x/net/html/charset"

	"github.com/viewrank/viewrank/internal/post"
)

// Entry is a page that a sitemap or a feed names.
type Entry struct {
	URL     *url.URL
	Lastmod string
	Feed    *Details // nil in a sitemap
}

// ReadFeed reads RSS, Atom or JSON Feed.
func ReadFeed(body io.Reader, at *url.URL) ([]Entry, error) {
	feed, err := gofeed.NewParser().Parse(body)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, item := range feed.Items {
		link, err := at.Parse(strings.TrimSpace(item.Link))
		if err != nil || item.Link == "" {
			continue
		}
		d := Details{Title: clip(html.UnescapeString(item.Title), post.MaxText), Tags: item.Categories[:min(len(item.Categories), post.MaxTags)]}
		if summary, err := goquery.NewDocumentFromReader(strings.NewReader(item.Description)); err == nil {
			d.Excerpt = clip(summary.Text(), post.MaxExcerpt)
		}
		if len(item.Authors) > 0 {
			d.Author = item.Authors[0].Name
		}
		if at := item.PublishedParsed; at != nil && at.Year() > 1000 && at.Year() < 9999 {
			d.Published = *at
		}
		if item.Image != nil {
			d.Image = absolute(link, item.Image.URL)
		}
		entries = append(entries, Entry{URL: link, Feed: &d})
	}
	return entries, nil
}

// ErrNoSitemap means that what was read is something else, such as a page that stands in for a 404.
var ErrNoSitemap = errors.New("it is no sitemap")

// ReadSitemap passes on each page of a sitemap, and returns the sitemaps of an index. It unpacks gzip up to limit bytes.
func ReadSitemap(body io.Reader, at *url.URL, limit int64, visit func(Entry) error) (sitemaps []*url.URL, err error) {
	buffered := bufio.NewReader(body)
	body = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if body, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	decoder := xml.NewDecoder(io.LimitReader(body, limit))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	for begun := false; ; {
		token, err := decoder.Token()
		switch {
		case err != nil && !begun:
			return nil, ErrNoSitemap
		case errors.Is(err, io.EOF):
			return sitemaps, nil
		case err != nil:
			return sitemaps, err
		}
		element, isStart := token.(xml.StartElement)
		switch name := element.Name.Local; {
		case !isStart:
		case !begun && name != "urlset" && name != "sitemapindex":
			return nil, ErrNoSitemap
		case name == "url" || name == "sitemap":
			var item struct {
				Loc     string `xml:"loc"`
				Lastmod string `xml:"lastmod"`
			}
			if err := decoder.DecodeElement(&item, &element); err != nil {
				return sitemaps, err
			}
			u, unreadable := at.Parse(strings.TrimSpace(item.Loc))
			if unreadable != nil || strings.TrimSpace(item.Loc) == "" {
				continue
			}
			if name == "sitemap" {
				sitemaps = append(sitemaps, u)
			} else if err := visit(Entry{URL: u, Lastmod: clip(item.Lastmod, 40)}); err != nil {
				return sitemaps, err
			}
		default:
			begun = true
		}
	}
}
