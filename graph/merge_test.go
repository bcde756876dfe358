package graph_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

const (
	mergePosts = `mutation($from: ID!, $into: ID!) { mergePosts(from: $from, into: $into) { id viewCount aliases } }`
	setViews   = `mutation($id: ID!, $date: Date!, $views: Int64!) { setViews(postId: $id, date: $date, views: $views) { viewCount } }`
)

func TestAMergeTakesEverything(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		peer := s.Peer(t)
		from := create(s, vars{"title": "Old", "externalId": "cms-1", "tags": []string{"gone"}}).ID
		into := create(s, vars{"title": "New", "externalId": "cms-2"}).ID
		update(s, from, vars{"slug": "older"})
		s.AddViews(from, s.Now().AddDate(0, 0, -1), 10)
		view(peer, from, "ann", "bob")
		view(peer, into, "cat")
		s.Reader("ann", "Ann").Must(`mutation($id: ID!) { addComment(postId: $id, body: "Hi") { id } }`, vars{"id": from}, nil)
		s.Admin().Must(`mutation($id: ID!) { createSale(input: {title: "Mug", stock: 1, postId: $id}) { id } }`, vars{"id": from}, nil)
		ask(s, `{ sale(id: 1) { post { id } } }`)

		for range 2 {
			assert.JSONEq(t, `{"mergePosts": {"id": "2", "viewCount": 13, "aliases": ["old", "older"]}}`,
				s.Admin().Must(mergePosts, vars{"from": from, "into": into}, nil))
		}
		assert.JSONEq(t, `{
			"site": {"viewCount": 13}, "gone": null, "tags": [], "sale": {"post": {"id": "2"}},
			"post": {"id": "2", "aliases": [], "comments": {"totalCount": 1}, "sales": [{"title": "Mug"}]},
			"postsByExternalId": [{"id": "2"}, {"id": "2"}, null],
			"rankings": [{"views": 3, "post": {"id": "2"}}]
		}`, ask(peer, `{
			site { viewCount } gone: post(id: 1) { id } tags { name } sale(id: 1) { post { id } }
			post(slug: "old") { id aliases comments { totalCount } sales { title } }
			postsByExternalId(externalIds: ["cms-1", "cms-2", "cms-3"]) { id }
			rankings(period: DAY) { views post { id } }
		}`))
		assert.JSONEq(t, `{"recordViews": [{"viewCount": 14}, {"viewCount": 15}, {"viewCount": 16}]}`, peer.Admin().Must(`mutation {
			recordViews(views: [{postId: 1, visitor: "a"}, {externalId: "cms-1", visitor: "b"}, {slug: "older", visitor: "c"}]) { viewCount }
		}`, nil, nil))

		// The CMS goes on sending both.
		assert.JSONEq(t, `{"upsertPosts": [{"id": "2", "slug": "new"}, {"id": "2", "slug": "new"}]}`, s.Admin().Must(upsertPosts, vars{"inputs": []vars{
			{"title": "Old", "slug": "older", "externalId": "cms-1", "status": "DRAFT"}, {"title": "New", "externalId": "cms-2", "tags": []string{"kept"}},
		}}, nil))
		assertRefused(t, s.Admin().Do(createPost, vars{"input": vars{"title": "Third", "externalId": "cms-1"}}), "CONFLICT", "externalId", "taken")

		last := s.CreatePost("Last")
		s.Admin().Must(mergePosts, vars{"from": into, "into": last}, nil)
		assert.JSONEq(t, `{"mergePosts": {"id": "3", "viewCount": 16, "aliases": ["old", "older", "new"]}}`,
			s.Admin().Must(mergePosts, vars{"from": from, "into": into}, nil), "sent again, after a later merge")
		assert.Equal(t, int64(17), peer.Visitor("dan").RecordView(from).ViewCount)

		s.Admin().Must(deletePost, vars{"id": last}, nil)
		assert.JSONEq(t, `{"site": {"viewCount": 0}, "post": null}`, ask(peer, `{ site { viewCount } post(slug: "old") { id } }`))
		assert.Equal(t, "UNKNOWN_POST", peer.Visitor("eve").RecordView(from).Status)
	})
}

func TestACorrectionMovesEveryFigure(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		peer, id := s.Peer(t), s.CreatePost("Flooded")
		s.AddViews(id, s.Now().AddDate(0, 0, -1), 9000)
		view(peer, id, "ann", "bob", "cat")
		const figures = `{ site { viewCount days(from: "2027-01-14", to: "2027-01-15") { views } } rankings(period: LAST_7_DAYS) { views } }`
		s.Admin().Must(figures, nil, nil)

		assert.JSONEq(t, `{"setViews": {"viewCount": 43}}`, s.Admin().Must(setViews, vars{"id": id, "date": "2027-01-14", "views": 40}, nil))
		assert.JSONEq(t, `{"setViews": {"viewCount": 41}}`, s.Admin().Must(setViews, vars{"id": id, "date": "2027-01-15", "views": 1}, nil))
		assert.JSONEq(t, `{"site": {"viewCount": 41, "days": [{"views": 40}, {"views": 1}]}, "rankings": [{"views": 41}]}`, s.Admin().Must(figures, nil, nil))
		assert.Equal(t, int64(42), peer.Visitor("dan").RecordView(id).ViewCount)
	})
}

func TestWithoutRedisAMergeWaitsAndACorrectionIsRefused(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	from, into := s.CreatePost("From"), s.CreatePost("Into")
	view(s, from, "ann", "bob")
	s.Redis.SetError("LOADING Redis is loading the dataset in memory")
	assertRefused(t, s.Admin().Do(setViews, vars{"id": into, "date": "2027-01-15", "views": 7}), "UNAVAILABLE", "", "nothing was changed")
	require.Equal(t, "QUEUED", s.Visitor("cat").RecordView(from).Status)
	assertRefused(t, s.Admin().Do(mergePosts, vars{"from": from, "into": into}), "UNAVAILABLE", "", "the merge is stored")

	s.Redis.SetError("")
	require.Eventually(t, func() bool { return s.Admin().Do(mergePosts, vars{"from": from, "into": into}).Code() == "" }, 10*time.Second, 10*time.Millisecond)
	s.Flush()
	assert.JSONEq(t, `{"site": {"viewCount": 3}, "post": {"viewCount": 3}}`, ask(s, `{ site { viewCount } post(slug: "from") { viewCount } }`))
}

func TestBadChangesAreRefused(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	a, b, c := s.CreatePost("A"), s.CreatePost("B"), s.CreatePost("C")
	view(s, b, "ann")
	s.Admin().Must(mergePosts, vars{"from": a, "into": b}, nil)
	const state = `{ posts { nodes { id slug aliases url imageUrl excerpt viewCount } } }`
	before := s.Admin().Must(state, nil, nil)
	edit := func(input vars) vars { return vars{"id": c, "input": input} }
	for _, bad := range []struct {
		query              string
		vars               vars
		code, field, cause string
	}{
		{mergePosts, vars{"from": b, "into": b}, "BAD_USER_INPUT", "into", "the same post"},
		{mergePosts, vars{"from": b, "into": a}, "BAD_USER_INPUT", "into", "already merged"},
		{mergePosts, vars{"from": a, "into": c}, "CONFLICT", "from", "already merged into post 2"},
		{mergePosts, vars{"from": b, "into": 99}, "NOT_FOUND", "", "no post 99"},
		{mergePosts, vars{"from": 0, "into": b}, "NOT_FOUND", "", "no post 0"},
		{setViews, vars{"id": b, "date": "2027-01-15", "views": -1}, "BAD_USER_INPUT", "views", "must be 0 to"},
		{setViews, vars{"id": b, "date": "2027-01-15", "views": 1 << 50}, "BAD_USER_INPUT", "views", "must be 0 to"},
		{setViews, vars{"id": b, "date": "2027-01-16", "views": 1}, "BAD_USER_INPUT", "date", "after today"},
		{setViews, vars{"id": a, "date": "2027-01-15", "views": 1}, "NOT_FOUND", "", "no post 1"},
		{updatePost, edit(vars{"url": "javascript:alert(1)"}), "BAD_USER_INPUT", "url", "http or https"},
		{updatePost, edit(vars{"url": "javascript://example.com/%0aalert(1)"}), "BAD_USER_INPUT", "url", "http or https"},
		{updatePost, edit(vars{"imageUrl": "/a.png"}), "BAD_USER_INPUT", "imageUrl", "http or https"},
		{updatePost, edit(vars{"excerpt": strings.Repeat("字", 1001)}), "BAD_USER_INPUT", "excerpt", "1000 characters"},
		{updatePost, edit(vars{"aliases": []string{"a", "b"}}), "CONFLICT", "aliases", "another post's slug"},
		{updatePost, edit(vars{"aliases": []string{"x?y"}}), "BAD_USER_INPUT", "aliases", "must not hold"},
	} {
		assertRefused(t, s.Admin().Do(bad.query, bad.vars), bad.code, bad.field, bad.cause)
	}
	assert.Equal(t, "UNAUTHENTICATED", s.Visitor("x").Do(mergePosts, vars{"from": b, "into": c}).Code())
	assert.Equal(t, "FORBIDDEN", s.WithToken(viewranktest.ServerToken).Do(setViews, vars{"id": b, "date": "2027-01-15", "views": 0}).Code())
	assert.JSONEq(t, before, s.Admin().Must(state, nil, nil))
}
