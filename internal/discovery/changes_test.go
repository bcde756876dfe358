package discovery_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARenamedPageKeepsItsCount(t *testing.T) {
	s := newSite(t)
	s.articles("tea", "teak", "cups")
	for _, slug := range []string{"/tea/", "/cups/"} {
		s.view("ann", slug)
		s.view("bob", slug)
	}
	s.Flush()

	s.article("/mugs/", "CUPS")
	s.redirect("/cups/", http.StatusMovedPermanently, "/mugs/")
	s.redirect("/tea/", http.StatusMovedPermanently, "/teak/") // as WordPress guesses for a deleted post
	s.sitemap("/teak/", "/mugs/")
	s.view("cat", "/mugs/")
	s.pass(time.Minute)
	assert.Equal(t, []string{"/mugs/ CUPS 3", "/teak/ TEAK 0"}, s.listed())
	assert.Equal(t, []string{"/tea/ TEA 2"}, s.unlisted())
	assert.JSONEq(t, `{"site": {"offeredMerges": [{"from": {"slug": "/tea/"}, "into": {"slug": "/teak/"}}]}, "post": {"aliases": ["/cups/"]}}`,
		s.ask(`{ site { offeredMerges { from { slug } into { slug } } } post(slug: "cups") { aliases } }`))

	s.article("/cups/", "New cups")
	s.article("/tea/", "TEA")
	s.pass(day)
	assert.Equal(t, []string{"/cups/ New cups 0", "/mugs/ CUPS 3", "/tea/ TEA 2", "/teak/ TEAK 0"}, s.listed())
}

func TestAPaywallMergesNothing(t *testing.T) {
	s := newSite(t)
	s.Admin().Must(`mutation { upsertPosts(inputs: [{title: "a", slug: "a"}, {title: "b", slug: "b"}]) { id } }`, nil, nil)
	s.articles("a", "b", "subscribe")
	s.redirect("/a/", http.StatusMovedPermanently, "/subscribe/")
	s.redirect("/b/", http.StatusMovedPermanently, "/subscribe/")
	s.Flush()
	assert.Equal(t, []string{"/subscribe/ SUBSCRIBE 0", "a a 0", "b b 0"}, s.listed())
}

func TestOnlyTwoDaysOf404UnlistAPost(t *testing.T) {
	s := newSite(t)
	s.articles("gone", "flaky", "down", "locked", "left")
	s.Flush()
	all := s.listed()
	require.Len(t, all, 5)
	s.serve("/gone/", answer{status: http.StatusNotFound})
	s.serve("/flaky/", answer{status: http.StatusNotFound})
	s.serve("/down/", answer{status: http.StatusInternalServerError})
	s.serve("/locked/", answer{status: http.StatusUnauthorized})
	s.sitemap("/gone/", "/flaky/", "/down/", "/locked/")
	s.pass(day)
	assert.Equal(t, all, s.listed())

	s.article("/flaky/", "FLAKY")
	s.pass(day)
	assert.Equal(t, []string{"/gone/ GONE 0"}, s.unlisted())
	s.article("/gone/", "GONE")
	s.pass(day)
	assert.Equal(t, all, s.listed())
}

func TestASweepingChangeWaitsForTheAdmin(t *testing.T) {
	s := newSite(t)
	slugs := strings.Fields("a b c d e f g h")
	s.articles(slugs...)
	s.Flush()
	s.fetched()
	s.article("/a/", "Retitled")
	s.sitemap("/a/ 2027-01-15", "/b/", "/c/", "/d/", "/e/", "/f/", "/g/", "/h/")
	s.pass(15 * time.Minute)
	before := s.listed()
	assert.Contains(t, before, "/a/ Retitled 0")
	assert.NotContains(t, s.fetched(), "/b/", "its lastmod is the same")

	for _, slug := range slugs[:3] {
		s.article("/"+slug+"/", "Maintenance")
	}
	for _, slug := range slugs[3:6] {
		s.html("/"+slug+"/", `<meta name="robots" content="noindex">`)
	}
	for range 2 {
		s.pass(day)
		assert.Equal(t, before, s.listed())
		assert.JSONEq(t, `{"site": {"discovery": {"heldChanges": 6, "pages": 9, "waiting": 0}}}`, s.ask(`{ site { discovery { heldChanges pages waiting } } }`))
	}
	s.ask(`mutation { refreshPages }`)
	s.Flush()
	assert.Equal(t, []string{"/a/ Maintenance 0", "/b/ Maintenance 0", "/c/ Maintenance 0", "/g/ G 0", "/h/ H 0"}, s.listed())
}

func TestWhatTheAdminWroteStays(t *testing.T) {
	s := newSite(t)
	s.Admin().Must(`mutation { upsertPosts(inputs: [
		{title: "Mine", slug: "mine", tags: ["kept"]}, {title: "bare", slug: "/bare/"}, {title: "Draft", slug: "draft", status: DRAFT}, {title: "Early", slug: "early"}
	]) { id } }`, nil, nil)
	s.edit("early", nil)
	s.articles("mine", "bare", "draft", "early", "edited", "hidden", "deleted")
	s.html("/mine/", `<title>Theirs</title><meta name="robots" content="index"><meta name="author" content="Ann"><meta property="article:tag" content="other">`)
	assert.Equal(t, "QUEUED", s.view("ann", "draft"), "as for any unknown page")
	s.Flush()
	s.edit("edited", vars{"title": "EDITED"})
	s.edit("hidden", vars{"status": "UNLISTED"})
	s.edit("deleted", nil)
	s.article("/edited/", "Changed")
	s.view("ann", "/deleted/")
	s.ask(`mutation { refreshPages }`)
	s.Flush()
	assert.Equal(t, []string{"/bare/ BARE 0", "/edited/ EDITED 0", "mine Mine 0"}, s.listed())
	assert.Equal(t, []string{"draft Draft 0"}, s.posts("DRAFT"))
	assert.JSONEq(t, `{"post": {"author": {"name": "Ann"}, "tags": [{"name": "kept"}]}}`, s.ask(`{ post(slug: "mine") { author { name } tags { name } } }`))
	assert.Equal(t, map[string]string{"draft": "its post is a draft", "/deleted/": "the admin deleted its post"}, s.reasons())
}

func TestFirstViewsWaitThroughAnOutageAndOnAnyServer(t *testing.T) {
	s := newSite(t)
	s.Flush()
	peer := &site{Server: s.Peer(t)}
	s.serve("/", answer{status: http.StatusServiceUnavailable})
	s.serve("/new/", answer{status: http.StatusServiceUnavailable})
	for _, visitor := range []string{"ann", "ann", "bob"} {
		assert.Equal(t, "QUEUED", peer.view(visitor, "/new/"))
	}
	both := func() {
		s.pass(15 * time.Second)
		s.fetched()
		peer.Flush()
		assert.Empty(t, s.fetched(), "one server fetches")
	}
	for range 40 {
		both()
	}
	s.html("/", "")
	s.articles("new")
	for range 5 {
		both()
	}
	assert.Equal(t, []string{"/new/ NEW | Tea Times 2"}, s.listed())

	// The first server stops without a word.
	s.articles("new", "newer")
	peer.pass(30 * time.Second)
	assert.Len(t, s.listed(), 2)
}

func TestMany404sAreWeighedTogether(t *testing.T) {
	s := newSite(t)
	slugs := strings.Fields("a b c d e f g")
	s.articles(slugs...)
	s.Flush()
	for i, slug := range slugs {
		s.serve("/"+slug+"/", answer{status: http.StatusNotFound})
		s.articles(slugs[i+1:]...)
		s.pass(time.Hour)
	}
	for range 30 {
		s.pass(time.Hour)
	}
	assert.Len(t, s.listed(), len(slugs))
}

func TestWordPressIDsRetitleNoOtherPost(t *testing.T) {
	s := newSite(t)
	s.articles("a", "b")
	for address, id := range map[string]string{"/a/": "1", "/b/": "2"} {
		s.html(address, `<title>`+address+` title</title><link rel="shortlink" href="/?p=`+id+`"><body class="single-post">`)
	}
	s.Flush()
	s.ask(`mutation { mergePosts(from: 1, into: 2) { id } refreshPages }`)
	s.Flush()
	assert.Equal(t, []string{"/b/ /b/ title 0"}, s.listed())
}

func TestASitemapThatDatesEverythingNowIsNotChased(t *testing.T) {
	s := newSite(t)
	s.html("*", "")
	for _, stamp := range []string{"1", "2"} {
		var addresses []string
		for i := range 100 {
			addresses = append(addresses, fmt.Sprint("/", i, " ", stamp))
		}
		s.sitemap(addresses...)
		s.fetched()
		s.pass(15 * time.Minute)
		assert.Equal(t, stamp == "1", slices.Contains(s.fetched(), "/7"))
	}
}
