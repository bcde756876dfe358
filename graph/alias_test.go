package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

// slugAt returns the slug of the post that a stranger finds at an address, or "".
func slugAt(s *viewranktest.Server, address string) string {
	var data struct{ Post named }
	s.Visitor("stranger").Must(`query($slug: String) { post(slug: $slug) { slug } }`, vars{"slug": address}, &data)
	return data.Post.Slug
}

func TestAliases(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		peer, id := s.Peer(t), create(s, vars{"title": "T", "slug": "/first/"}).ID
		aliases := func() string { return s.Admin().Must(`{ post(id: 1) { aliases } }`, nil, nil) }
		for _, slug := range []string{"second", "Second", "third", "second"} {
			update(s, id, vars{"slug": slug})
		}
		assert.JSONEq(t, `{"post": {"aliases": ["/first/", "third"]}}`, aliases())
		assert.Equal(t, "second", slugAt(peer, "/FIRST"))

		assert.JSONEq(t, `{"upsertPosts": [{"id": "2", "slug": "third"}]}`, s.Admin().Must(upsertPosts, vars{"inputs": []vars{{"title": "T", "slug": "third"}}}, nil))
		assert.JSONEq(t, `{"post": {"aliases": ["/first/"]}}`, aliases())
		s.Admin().Must(deletePost, vars{"id": 2}, nil)
		assert.Empty(t, slugAt(peer, "third"), "the alias does not come back")

		other := s.CreatePost("Other")
		update(s, other, vars{"aliases": []string{"first", "x", "X", "other"}})
		assert.Equal(t, []string{"other", "other"}, []string{slugAt(peer, "first"), slugAt(peer, "x")})
		assert.JSONEq(t, `{"post": {"aliases": []}}`, aliases())
		update(s, other, vars{"aliases": nil})
		assert.Empty(t, slugAt(peer, "x"))
	})
}

func TestAddresses(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	for _, slug := range []string{"/", "guide", "docs/faq", "slides", "about.html", "contact", "both", "both.html"} {
		create(s, vars{"title": "T", "slug": slug})
	}
	create(s, vars{"title": "T", "slug": "tea", "externalId": "123"})
	create(s, vars{"title": "T", "slug": "slides/3", "status": "DRAFT"})
	for address, want := range map[string]string{
		"/#/guide": "guide", "/#!/guide": "guide", "/index.html#/guide/": "guide", "/docs/#/faq?id=x": "docs/faq", "/docs/?v=1#/faq#top": "docs/faq",
		"/slides/#/3": "slides", "/#/nothing": "", "/#/": "/", "/#top": "/", "/guide#/": "guide", "/guide#docs/faq": "guide",
		"/?p=123": "tea", "/?utm=1&page_id=123#more": "tea", "/index.php?p=123": "tea", "/?p=124": "", "/?p=x": "/", "/?group=123": "/", "/guide?p=123": "guide",
		"/about": "about.html", "/contact.html": "contact", "/both": "both", "/both.html": "both.html", "/.html": "",
	} {
		assert.Equal(t, want, slugAt(s, address), address)
	}
	assertRefused(t, s.Visitor("ann").Do(`mutation { recordView(slug: "") { status } }`, nil), "BAD_USER_INPUT", "slug", "must not be empty")
}

func TestAPostsLinkAndPicture(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := create(s, vars{"title": "T", "url": " https://example.com/文/ ", "excerpt": "One.\nTwo <b>", "imageUrl": "http://example.com/a.png"}).ID
	const query = `{ post(id: 1) { url excerpt imageUrl } }`
	assert.JSONEq(t, `{"post": {"url": "https://example.com/文/", "excerpt": "One.\nTwo <b>", "imageUrl": "http://example.com/a.png"}}`, ask(s, query))
	update(s, id, vars{"url": nil, "excerpt": ""})
	assert.JSONEq(t, `{"post": {"url": null, "excerpt": null, "imageUrl": "http://example.com/a.png"}}`, ask(s, query))
}
