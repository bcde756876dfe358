package discovery_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNothingOutsideTheSiteIsFetched(t *testing.T) {
	s := newSite(t, "--site-url={site}/blog")
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server was asked for %s", r.RequestURI)
	}))
	defer other.Close()
	host := strings.TrimPrefix(other.URL, "http://")
	s.html("/robots.txt", "Sitemap: "+other.URL+"/sitemap.xml")
	s.html("/blog/", `<link rel="sitemap" href="`+other.URL+`"><link rel="alternate" type="application/atom+xml" href="//`+host+`/blog/feed">
		<a href="`+other.URL+`/blog/a"></a><a href="/admin"></a><a href="/blog/away"></a><a href="/blog/up"></a><a href="/blog/copy"></a><a href="/blog/loop"></a>`)
	s.redirect("/sitemap.xml", http.StatusFound, other.URL+"/sitemap.xml")
	s.redirect("/blog/away", http.StatusMovedPermanently, other.URL+"/blog/away")
	s.redirect("/blog/up", http.StatusMovedPermanently, "/blog/%2e%2e/admin")
	s.redirect("/blog/loop", http.StatusMovedPermanently, "/blog/loop")
	s.html("/blog/copy", `<base href="`+other.URL+`"><link rel="canonical" href="/blog/original">`)
	for _, slug := range []string{
		other.URL + "/blog/", "//" + host + "/blog/", "@" + host + "/blog/", `/\` + host, "/blogger", "/admin", "/blog/../admin", "/blog/%2E%2e/admin",
		"/blog/..%2fadmin", "/blog/%252e%252e/admin", `/blog/..\admin`, "/blog/..;/admin", "/blog/a\r\nHost: " + host, "/blog/" + strings.Repeat("a", 5000),
	} {
		assert.Equal(t, "UNKNOWN_POST", s.view("ann", slug), slug)
	}
	s.view("ann", "/blog/a b%?token=secret&p=1")
	s.view("ann", "/blog/?token=secret&p=7")
	s.Flush()
	fetched := slices.DeleteFunc(s.fetched(), func(address string) bool { return strings.HasPrefix(address, "/blog/viewrank-") })
	assert.Subset(t, []string{
		"/robots.txt", "/sitemap.xml", "/blog/sitemap.xml", "/blog/", "/blog/away", "/blog/up", "/blog/loop", "/blog/copy", "/blog/a%20b%25", "/blog/?p=7",
	}, fetched)
	assert.Subset(t, fetched, []string{"/blog/away", "/blog/a%20b%25", "/blog/?p=7"})
	assert.Equal(t, "BAD_USER_INPUT", s.Admin().Do(`mutation($url: String!) { refreshPages(paths: [$url]) }`, vars{"url": other.URL + "/blog/"}).Code())
}

func TestAMissIsRememberedUntilTheSiteNamesIt(t *testing.T) {
	s := newSite(t)
	s.view("ann", "/soon/")
	s.Flush()
	s.fetched()
	assert.Equal(t, "UNKNOWN_POST", s.view("bob", "/soon/"))
	s.pass(59 * time.Second)
	assert.Empty(t, s.fetched(), "neither the page nor the sitemap")

	s.articles("soon")
	s.pass(time.Second)
	assert.Equal(t, "COUNTED", s.view("bob", "/soon/"))
}

func TestOneAddressMakesAHundredPostsADay(t *testing.T) {
	s := newSite(t)
	s.serve("/", answer{status: http.StatusForbidden})
	s.serve("*", answer{status: http.StatusForbidden})
	const total = `{ posts(status: UNLISTED) { totalCount } }`
	for i := range 150 {
		form := fmt.Sprintf([]string{"slug=/%d", "slug=other&page=/%d"}[i%2], i)
		if beacon(s, form, nil); i%50 == 49 {
			s.Flush()
		}
	}
	assert.JSONEq(t, `{"posts": {"totalCount": 101}}`, s.ask(total), "and the home page")
	s.view("bob", "/bobs")
	s.Flush()
	s.Advance(day)
	beacon(s, "slug=/next-day", nil)
	s.Flush()
	assert.JSONEq(t, `{"posts": {"totalCount": 103}}`, s.ask(total))
}

func TestAddressesTakeTurns(t *testing.T) {
	s := newSite(t)
	s.Flush()
	for i := range 150 {
		assert.Equal(t, i < 100, s.view("flood", fmt.Sprint("/", i)) == "QUEUED")
	}
	s.article("/real", "Real")
	s.view("ann", "/real")
	s.fetched()
	s.Flush()
	assert.Equal(t, 1, slices.Index(s.fetched(), "/real"))
}

func TestRetryAfterIsObeyed(t *testing.T) {
	s := newSite(t)
	s.articles("a", "b")
	s.serve("/a/", answer{status: http.StatusTooManyRequests, header: http.Header{"Retry-After": {"300"}}})
	s.Flush()
	assert.NotContains(t, s.fetched(), "/b/")
	s.articles("a", "b")
	s.view("ann", "/c/")
	s.pass(299 * time.Second)
	assert.Empty(t, s.fetched())
	s.pass(3 * time.Second)
	assert.Len(t, s.listed(), 2)
}

func TestHugeAnswersAreCut(t *testing.T) {
	s := newSite(t)
	var bomb bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	_, _ = io.WriteString(packer, "<urlset><url><loc>"+s.url+"/a</loc></url>")
	for range 51 {
		_, _ = io.WriteString(packer, "<!--"+strings.Repeat(" ", 1<<20)+"-->")
	}
	_, _ = io.WriteString(packer, "<url><loc>"+s.url+"/b</loc></url></urlset>")
	require.NoError(t, packer.Close())
	s.html("/sitemap.xml", bomb.String())
	s.html("/a", "<title>A</title><!--"+strings.Repeat(" ", 2<<20)+`--><meta property="og:title" content="Too late">`)
	s.Flush()
	assert.Equal(t, []string{"/a A 0"}, s.listed())
	assert.NotContains(t, s.fetched(), "/b")
}
