package discovery_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatEachPageBecomes(t *testing.T) {
	s := newSite(t, "--listed-paths=/notes/*,/tags/*,/notes/b", "--unlisted-paths=/notes/private/*")
	s.html("/robots.txt", "Disallow: /\nUser-agent: *\nDisallow: /secret/\n")
	named := []string{"/tea/", "/about/", "/category/green/", "/tags/kept/", "/page/2/", "/docs/", "/docs/install.html", "/hidden/", "/secret/a", "/a.pdf", "/notes/private/a"}
	for _, address := range append(named, "/unnamed/", "/notes/b", "/notes/search/pills") {
		s.article(address, "T")
	}
	s.html("/hidden/", `<title>T</title><meta name="Robots" content="noindex, follow">`)
	s.serve("/a.pdf", answer{header: http.Header{"Content-Type": {"application/pdf"}}})
	s.html("/tea/amp", `<link rel="canonical" href="/tea/">`)
	s.redirect("/tea", http.StatusFound, "/tea/")
	s.redirect("/old-tea", http.StatusMovedPermanently, "/tea/")
	s.redirect("/members/", http.StatusFound, "/tea/")
	s.redirect("/to-home/", http.StatusMovedPermanently, "/")
	s.serve("/locked/", answer{status: http.StatusForbidden, body: "<title>Go away</title>"})
	s.serve("/gone/", answer{status: http.StatusGone})
	s.sitemap(append(named, "/locked/", "/members/", "/gone/")...)

	for i, slug := range []string{"/tea", "/tea/amp", "/old-tea", "/unnamed/?q=x", "/notes/b", "/to-home/", "/missing", "/gone/", "/a.pdf", "/secret/a", "/docs/install.html#/3", "/notes/search/pills"} {
		assert.Equal(t, "QUEUED", s.view(fmt.Sprint(i), slug), slug)
	}
	assert.Equal(t, "UNKNOWN_POST", s.view("ann", "/#/guide"))
	s.Flush()
	assert.Equal(t, []string{"/docs/install.html T 1", "/notes/b T 1", "/tags/kept/ T 0", "/tea/ T 3"}, s.listed())
	assert.Equal(t, []string{
		"/about/ T 0", "/category/green/ T 0", "/docs/ T 0", "/hidden/ T 0", "/locked/ locked 0", "/members/ members 0", "/notes/private/a T 0",
		"/notes/search/pills notes/search/pills 1", "/page/2/ T 0", "/to-home/ to-home 1", "/unnamed/ unnamed 1",
	}, s.unlisted())
	assert.Equal(t, map[string]string{
		"/missing": "the site answered 404", "/gone/": "the site answered 410", "/a.pdf": "it is not HTML", "/secret/a": "robots.txt disallows it",
		"/#/guide": "it is a hash route, which only a browser can read: make its post with upsertPosts",
	}, s.reasons())
	assert.NotContains(t, s.fetched(), "/secret/a")
	assert.JSONEq(t, `{"post": {"url": null, "excerpt": null}, "site": {"viewCount": 8, "days": [{"unknown": 5, "readers": 8}]}}`,
		s.ask(`{ post(slug: "unnamed") { url excerpt } site { viewCount days(from: "2027-01-15", to: "2027-01-15") { unknown readers } } }`))
}

func TestDetails(t *testing.T) {
	s := newSite(t)
	s.html("/", `<title>Tea Times – All about tea</title><meta name="description" content="A blog"><link rel="alternate" type="application/rss+xml" href="/feed">`)
	s.html("/feed", `<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><item><link>{site}/fed/?utm_source=rss</link><title>Fed</title>
		<pubDate>Tue, 02 Jan 2024 03:04:05 +0000</pubDate><dc:creator>Bo</dc:creator><category>x</category><description>&lt;p>Short &amp;amp; sweet&lt;/p></description></item></channel></rss>`)
	s.html("/fed/", `<title>Tea Times – All about tea</title><meta name="description" content="A blog">`)
	s.html("/yoast/", `<title>No</title><script type="application/ld+json">{"@graph": [
		{"@type": ["Article", "BlogPosting"], "headline": "Tom &amp; Jerry - a story - Tea Times", "author": {"@id": "#a"}, "image": {"@id": "#i"},
		 "datePublished": "2025-03-01T09:00:00+01:00", "keywords": "a, b", "description": 7},
		{"@type": "Person", "@id": "#a", "name": "Ann"}, {"@type": "ImageObject", "@id": "#i", "url": "/i.png"}]}</script>
		<meta property="og:type" content="article"><meta property="article:published_time" content="2020-01-01"><meta property="og:description" content="Two&#10;lines">`)
	s.serve("/%E8%8C%B6/", answer{header: http.Header{"Content-Type": {"text/html"}}, body: "<meta charset=gbk><title>Tea Times | \xb2\xe8</title>" +
		`<meta property="og:image" content="javascript:alert(1)"><article><time datetime="2099-01-01"></time><a rel="tag">` + strings.Repeat("x", 300) + `</a></article>`})
	s.html("/landing/", `<title>Landing</title><meta property="og:type" content="website">`)
	s.sitemap("/landing/", "/yoast/", "/茶/")
	s.Flush()
	assert.JSONEq(t, strings.ReplaceAll(`{"posts": {"nodes": [
		{"title": "茶", "url": "{site}/%E8%8C%B6/", "status": "PUBLISHED", "publishedAt": "2027-01-15T12:00:00Z", "author": null, "tags": [], "excerpt": null, "imageUrl": null},
		{"title": "Tom & Jerry - a story", "url": "{site}/yoast/", "status": "PUBLISHED", "publishedAt": "2025-03-01T08:00:00Z", "author": {"name": "Ann"},
		 "tags": [{"name": "a"}, {"name": "b"}], "excerpt": "Two lines", "imageUrl": "{site}/i.png"},
		{"title": "Fed", "url": "{site}/fed/", "status": "PUBLISHED", "publishedAt": "2024-01-02T03:04:05Z", "author": {"name": "Bo"},
		 "tags": [{"name": "x"}], "excerpt": "Short & sweet", "imageUrl": null}
	]}}`, "{site}", s.url), s.ask(`{ posts { nodes { title url status publishedAt author { name } tags { name } excerpt imageUrl } } }`))
	assert.Equal(t, []string{"/landing/ Landing 0"}, s.unlisted(), "judged again once a marked page was seen")
}

func TestSitemapsAsTheyCome(t *testing.T) {
	s := newSite(t)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, strings.ReplaceAll(urlset("/a/"), "{site}", s.url))
	require.NoError(t, packer.Close())
	s.html("/robots.txt", "\uFEFFSitemap: {site}/index.xml\nSitemap: https://example.invalid/sitemap.xml")
	s.html("/index.xml", `<sitemapindex><sitemap><loc>/index.xml</loc></sitemap><sitemap><loc>{site}/a.xml.gz</loc></sitemap>
		<sitemap><loc>/empty.xml</loc></sitemap><sitemap><loc>/down.xml</loc></sitemap><sitemap><loc> {site}/cut.xml </loc></sitemap></sitemapindex>`)
	s.html("/a.xml.gz", packed.String())
	s.html("/empty.xml", "")
	s.serve("/down.xml", answer{status: http.StatusBadGateway})
	s.html("/cut.xml", "\uFEFF<urlset><url><loc>https://example.invalid/b/</loc></url><url><loc>{site}/b/</loc><image:image><image:loc>{site}/b.png</image:loc></image:image></url><url><loc>{site}/c")
	s.article("/a/", "A")
	s.article("/b/", "B")
	s.Flush()
	assert.Equal(t, []string{"/a/ A 0", "/b/ B 0"}, s.listed())
}

func TestLinksNamePagesWhereNoSitemapDoes(t *testing.T) {
	s := newSite(t)
	s.html("/sitemap.xml", `<urlset><url><loc>https://example.invalid/</loc></url></urlset>`)
	s.html("/", `<title>Tea Times</title><a href="/?p=1#more"></a><a href="/?paged=2"></a><a href="/?cat=1"></a><a href="/spam" rel="nofollow ugc"></a><a href="/a.png"></a><a href="blog/"></a>`)
	s.html("/?paged=2", `<a href="/?page_id=2"></a><a href="/p/42"></a>`)
	s.html("/blog/", `<title>Blog</title><a href="first"></a>`)
	s.article("/?p=1", "One")
	s.article("/?page_id=2", "Two")
	s.article("/blog/first", "First")
	s.html("/p/42", `<title>Trains</title><script src="/views/viewrank.js" data-slug="night-trains"></script>`)
	for _, form := range []string{"slug=%2F%3Fp%3D1%26x%3Dy", "slug=night-trains&page=/p/42", "slug=invented&page=/p/42"} {
		assert.Contains(t, beacon(s, form, nil), "QUEUED")
	}
	s.Flush()
	assert.Equal(t, []string{"/blog/first First 0", "night-trains Trains 1", "post-1 One 1", "post-2 Two 0"}, s.listed())
	assert.JSONEq(t, `{"post": {"url": "`+s.url+`/?p=1"}}`, s.ask(`{ post(externalId: "1") { url } }`))
	assert.Equal(t, map[string]string{"invented": "its page does not have this data-slug"}, s.reasons())
	assert.NotSubset(t, s.fetched(), []string{"/spam"})

	s.html("/blog/", `<title>Blog</title><a href="second"></a>`)
	s.article("/blog/second", "Second")
	s.view("ann", "/blog/second")
	s.Flush()
	assert.Contains(t, s.listed(), "/blog/second Second 1", "the list above it is read again")
}

func beacon(s *site, form string, header http.Header) string {
	reply, request := httptest.NewRecorder(), httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, "http://views.test/beacon", strings.NewReader(form))
	maps.Copy(request.Header, header)
	s.Handler().ServeHTTP(reply, request)
	return reply.Body.String()
}

func TestViewsFromOtherOriginsAreIgnored(t *testing.T) {
	s := newSite(t, "--site-url={site}", "--cors-origins=*,https://app.test", "--dedupe-window=0")
	s.CreatePost("A")
	for origin, status := range map[string]string{
		"": "COUNTED", "null": "COUNTED", s.url: "COUNTED", "http://views.test": "COUNTED", "https://app.test": "COUNTED",
		"https://copy.test": "IGNORED", "http://localhost:1313": "IGNORED", s.url + ".copy.test": "IGNORED",
	} {
		assert.Contains(t, beacon(s, "slug=a", http.Header{"Origin": {origin}}), status, origin)
	}
	assert.Contains(t, beacon(s, "slug=new", http.Header{"Origin": {"https://copy.test"}}), "IGNORED")
	s.Flush()
	assert.NotContains(t, s.fetched(), "/new")
}

func TestWithoutASiteURL(t *testing.T) {
	s := newSite(t, "--site-url=")
	assert.Equal(t, "UNKNOWN_POST", s.view("ann", "/a/?utm=x"))
	s.view("bob", "/A")
	assert.JSONEq(t, `{"site": {"url": null, "discovery": null, "unknownPages": [{"path": "/a/", "views": 2, "reason": "site-url is not set"}]}}`,
		s.ask(`{ site { url discovery { pages } unknownPages { path views reason } } }`))
	for _, field := range []string{"unknownPages { path }", "discovery { pages }", "offeredMerges { from { id } }"} {
		assert.Equal(t, "UNAUTHENTICATED", s.Visitor("x").Do(`{ site { `+field+` } }`, nil).Code())
	}
	s.CreatePost("A")
	assert.Empty(t, s.reasons())
}

func TestTheOwnerIsToldWhatStandsInTheWay(t *testing.T) {
	s := newSite(t)
	const problem = `{ site { discovery { problem } } }`
	s.html("*", `<title>Tea Times</title><div id="app"></div>`)
	s.Flush()
	assert.Contains(t, s.ask(problem), "single-page app")

	for _, address := range []string{"/", "*"} {
		s.serve(address, answer{status: http.StatusForbidden})
	}
	s.view("ann", "/tea/")
	s.pass(time.Minute)
	assert.Contains(t, s.ask(problem), "the home page answered 403")
	assert.Equal(t, []string{"/tea/ tea 1"}, s.unlisted(), "still counted")
}
