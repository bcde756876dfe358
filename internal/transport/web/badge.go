package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/width"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

const (
	defaultLabel = "views"
	maxLabel     = 40 // characters

	countColor, errorColor = "#4f46e5", "#71717a"
)

// Badge shows a post's count, or one of the site's totals, as an image. It never counts a view.
type Badge struct {
	Gate    *access.Gate
	Posts   *post.Service
	Counter *ranking.Service
	Tally   *tally.Tally
	Explain Explain
}

func (b *Badge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()
	header := w.Header()
	header.Set("Content-Type", typeSVG)
	header.Set("Content-Security-Policy", "default-src 'none'")
	label, views, err := b.read(ctx, w, r)
	if err == nil {
		caching := revalidate
		if r.Header.Get("Authorization") != "" {
			caching = "private, " + revalidate
		}
		newFile(drawBadge(label, humanize.Comma(views), countColor), typeSVG, caching).ServeHTTP(w, r)
		return
	}
	// The error is an image too, since that is all that its reader sees.
	cause := b.Explain(ctx, err)
	header.Set("Cache-Control", "no-store")
	writeRefusal(w, cause)
	_, _ = w.Write(drawBadge(defaultLabel, cause.Message, errorColor))
}

func (b *Badge) read(ctx context.Context, w http.ResponseWriter, r *http.Request) (label string, views int64, err error) {
	client, err := admit(ctx, b.Gate, w, r)
	if err = cmp.Or(err, client.MaySee("the badge", config.SeeCounts)); err != nil {
		return "", 0, err
	}
	form, err := readForm(r.URL.RawQuery)
	if err != nil {
		return "", 0, err
	}
	if label = form.Get("label"); utf8.RuneCountInString(label) > maxLabel {
		return "", 0, problem.Invalid("label", "must be at most %d characters", maxLabel)
	}
	switch total := form.Get("site"); {
	case !form.Has("site"):
		views, err = b.readPost(ctx, form)
		return cmp.Or(label, defaultLabel), views, err
	case form.Has("slug") || form.Has("postId") || form.Has("externalId"):
		return "", 0, problem.Invalid("site", "must not be given with a post")
	case total == "readers":
		return cmp.Or(label, total), b.Tally.ReaderCount(), nil
	case total == "views":
		counts, err := b.Counter.Counts(ctx, nil)
		return cmp.Or(label, total), counts.Site, err
	}
	return "", 0, problem.Invalid("site", "must be views or readers")
}

func (b *Badge) readPost(ctx context.Context, form url.Values) (int64, error) {
	request, err := readRequest(form)
	if err != nil {
		return 0, err
	}
	found, err := b.Posts.ReadFound(ctx, post.Want{Bare: true}, func(c *post.Catalog) []post.Found { return []post.Found{c.Find(request.Name)} })
	if err != nil {
		return 0, err
	}
	if found[0].Post == nil {
		return 0, problem.New(problem.NotFound, "unknown post")
	}
	return found[0].Views, nil
}

const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img">` +
	`<title>%[4]s: %[5]s</title><clipPath id="c"><rect width="%[1]d" height="20" rx="4"/></clipPath>` +
	`<g clip-path="url(#c)"><rect width="%[1]d" height="20" fill="%[3]s"/><rect width="%[2]d" height="20" fill="#3f3f46"/></g>` +
	`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">` +
	`<text x="%[6]d" y="14">%[4]s</text><text x="%[7]d" y="14">%[5]s</text></g></svg>`

func drawBadge(label, value, color string) []byte {
	left, right := boxWidth(label), boxWidth(value)
	return fmt.Appendf(nil, badgeSVG, left+right, left, color, xmlText(label), xmlText(value), left/2, left+right/2)
}

// boxWidth estimates the pixels that hold text with a margin; the reader's font is not known.
func boxWidth(text string) int {
	pixels := 12
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth, strings.ContainsRune("mwMW", r):
			pixels += 11
		case strings.ContainsRune(" ,.fijlrt", r):
			pixels += 4
		default:
			pixels += 7
		}
	}
	return pixels
}

// xmlText escapes text, and replaces what XML cannot hold.
func xmlText(text string) []byte {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text))
	return escaped.Bytes()
}
