package graph_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestAnUnlistedPostIsFoundOnlyBySlug(t *testing.T) {
	const statsToken = "the-token-that-reads-every-figure"
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		id := create(s, vars{"title": "Secret", "body": "Text", "externalId": "7", "author": "Hidden", "tags": []string{"private"}}).ID
		s.Reader("ann", "Ann").Must(`mutation { addComment(postId: 1, body: "Hi") { id } }`, nil, nil)
		s.Admin().Must(`mutation { createSale(input: {title: "Mug", stock: 1, postId: 1}) { id } }`, nil, nil)
		update(s, id, vars{"status": "UNLISTED"})
		view(s, s.CreatePost("Open"), "ann")

		assert.JSONEq(t, `{
			"id": {"status": "COUNTED", "viewCount": 1, "post": null}, "external": {"viewCount": 2, "post": null},
			"link": {"viewCount": 3, "post": null}, "slug": {"viewCount": 4, "post": {"title": "Secret"}}
		}`, ask(s, `mutation {
			id: recordView(postId: 1, visitor: "a") { status viewCount post { title } }
			external: recordView(externalId: "7", visitor: "b") { viewCount post { title } }
			link: recordView(slug: "/?p=7", visitor: "c") { viewCount post { title } }
			slug: recordView(slug: "secret", visitor: "d") { viewCount post { title } }
		}`))
		s.Flush()
		const open = `[{"rank": 1, "post": {"title": "Open"}}]`
		assert.JSONEq(t, `{
			"id": null, "external": null, "link": null, "postsByExternalId": [null], "postsBySlug": [null, {"body": "Text", "ranking": null}],
			"posts": {"totalCount": 1}, "tagged": {"totalCount": 0}, "authored": {"totalCount": 0}, "tags": [], "author": null, "commenter": null,
			"sale": {"post": null}, "day": `+open+`, "rolling": `+open+`, "trending": `+open+`, "ofTag": [], "site": {"viewCount": 5}
		}`, ask(s, `{
			id: post(id: 1) { id } external: post(externalId: "7") { id } link: post(slug: "/?p=7") { id }
			postsByExternalId(externalIds: ["7"]) { id } postsBySlug(slugs: ["/?p=7", "secret"]) { body ranking(period: DAY) { rank } }
			posts { totalCount } tagged: posts(tag: "private") { totalCount } authored: posts(authorId: 1) { totalCount }
			tags { name } author: user(id: 1) { name } commenter: user(id: 2) { name } sale(id: 1) { post { id } }
			day: rankings(period: DAY) { rank post { title } } rolling: rankings(period: LAST_7_DAYS) { rank post { title } }
			trending { rank post { title } } ofTag: rankings(period: DAY, tag: "private") { rank } site { viewCount }
		}`))
		assert.Equal(t, "NOT_FOUND", s.Reader("bob", "Bob").Do(`mutation { addComment(postId: 1, body: "Hi") { id } }`, nil).Code())
		for path, status := range map[string]int{"postId=1": 404, "externalId=7": 404, "slug=secret": 200} {
			reply := httptest.NewRecorder()
			s.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/badge.svg?"+path, nil))
			assert.Equal(t, status, reply.Code, path)
		}
		reply := httptest.NewRecorder()
		subscribe := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/graphql", strings.NewReader(`{"query": "subscription { postViewed(id: 1) { title } }"}`))
		subscribe.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
		s.Handler().ServeHTTP(reply, subscribe)
		assert.Contains(t, reply.Body.String(), "NOT_FOUND")

		const list = `{ posts(status: UNLISTED) { nodes { title } } post(id: 1) { title } }`
		assert.Equal(t, "UNAUTHENTICATED", s.Visitor("x").Do(list, nil).Code())
		assert.Equal(t, "FORBIDDEN", s.WithToken(viewranktest.ServerToken).Do(list, nil).Code())
		assert.JSONEq(t, `{"posts": {"nodes": [{"title": "Secret"}]}, "post": {"title": "Secret"}}`, s.WithToken(statsToken).Must(list, nil, nil))
	}, viewranktest.Flags("--public=all", "--stats-token="+statsToken))
}

// A count alone is answered from the catalog, without the post's row.
func TestACountAloneFindsTheSamePosts(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		for _, status := range []string{"PUBLISHED", "UNLISTED", "DRAFT"} {
			id := create(s, vars{"title": status}).ID
			view(s, id, "ann")
			update(s, id, vars{"status": status})
		}
		const slugs = `postsBySlug(slugs: ["published", "unlisted", "draft", "unknown"])`
		assert.JSONEq(t, `{
			"alone": [{"viewCount": 1}, {"viewCount": 1}, null, null],
			"titled": [{"viewCount": 1, "title": "PUBLISHED"}, {"viewCount": 1, "title": "UNLISTED"}, null, null],
			"guessed": null
		}`, ask(s, `{ alone: `+slugs+` { viewCount } titled: `+slugs+` { viewCount ... on Post { title } } guessed: post(id: 2) { viewCount } }`))
	})
}
