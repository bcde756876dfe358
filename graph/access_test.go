package graph_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

const (
	statsToken = "the-token-that-reads-figures"
	createSale = `mutation($id: ID) { createSale(input: {title: "seats", stock: 5, postId: $id}) { id } }`
	span       = `from: "2027-01-14", to: "2027-01-15"`
	// everyField selects all fields of a post, and of what hangs on it.
	everyField = `{ id externalId slug title body status author { id name } tags { id name } createdAt publishedAt updatedAt viewCount
		ranking(period: DAY) { rank views } history(` + span + `) { date views }
		comments { totalCount edges { cursor node { id body createdAt author { name } } } } sales { id title } }`
)

// newSite has a public post 1 and a draft 2, each with a view, a comment and a sale
// of the same id. Every text of the draft, and no other, holds "secret".
func newSite(t *testing.T, shape viewranktest.Option) *viewranktest.Server {
	t.Helper()
	s := viewranktest.New(t, shape, viewranktest.Flags("--public=all", "--stats-token="+statsToken))
	for _, text := range []string{"public", "secret"} {
		id := create(s, vars{"title": text, "body": text, "externalId": text, "author": text, "tags": []string{text, "shared"}}).ID
		view(s, id, "one")
		s.Reader(text, text).Must(addComment, vars{"id": id, "body": text}, nil)
		s.Admin().Must(createSale, vars{"id": id}, nil)
	}
	s.Flush()
	return s
}

// An outcome is an error's code, or one of these.
const (
	open   = "answered, without the draft"
	reveal = "answered, with the draft"
)

// outcomes are those of a stranger, a reader, the server and the admin.
type outcomes [4]string

var (
	everyone    = outcomes{open, open, open, open}
	draftsAdmin = outcomes{open, open, open, reveal}
	onlyAdmin   = outcomes{"UNAUTHENTICATED", "FORBIDDEN", "FORBIDDEN", open}
	onlyReader  = outcomes{"UNAUTHENTICATED", open, "FORBIDDEN", "FORBIDDEN"}
)

type attempt struct {
	operation string
	want      outcomes
}

// permissions lists, for each root field, what each role gets.
var permissions = map[string][]attempt{
	"post": {
		{`{ post(id: 1) ` + everyField + ` }`, everyone},
		{`{ post(id: 2) ` + everyField + ` }`, draftsAdmin},
		{`{ post(slug: "secret") { title } }`, draftsAdmin},
		{`{ post(externalId: "secret") { title } }`, draftsAdmin},
	},
	"posts": {
		{`{ posts { nodes ` + everyField + ` } }`, everyone},
		{`{ posts(search: "secret") { nodes { title } } }`, everyone},
		{`{ a: posts(tag: "secret") { nodes { title } } b: posts(authorId: 3) { nodes { title } } }`, everyone},
		{`{ posts(status: DRAFT) { nodes { title } } }`, outcomes{"UNAUTHENTICATED", "FORBIDDEN", "FORBIDDEN", reveal}},
	},
	"postsBySlug":       {{`{ postsBySlug(slugs: ["public", "secret"]) { title } }`, draftsAdmin}},
	"postsByExternalId": {{`{ postsByExternalId(externalIds: ["public", "secret"]) { title } }`, draftsAdmin}},
	"refreshPages":      {{`mutation { refreshPages }`, outcomes{"UNAUTHENTICATED", "FORBIDDEN", "FORBIDDEN", "UNSUPPORTED"}}},
	"authorRankings":    {{`{ authorRankings(period: DAY) { author { name viewCount history(` + span + `) { views } } } }`, everyone}},
	"tagRankings":       {{`{ tagRankings(period: DAY) { previousRank tag { name } } }`, everyone}},
	"me":                {{`{ me { id } }`, everyone}},
	"tag":               {{`{ tag(name: "secret") { name } }`, draftsAdmin}},
	"setViews":          {{`mutation { setViews(postId: 1, date: "2027-01-15", views: 1) { id } }`, onlyAdmin}},
	"mergePosts":        {{`mutation { mergePosts(from: 1, into: 2) { id } }`, onlyAdmin}},
	"tags":              {{`{ tags { name } }`, draftsAdmin}},
	"user":              {{`{ user(id: 1) { name } }`, everyone}, {`{ author: user(id: 3) { name } commenter: user(id: 4) { name } }`, draftsAdmin}},
	"site":              {{`{ site { timezone today } }`, everyone}},
	"rankings": {
		{`{ rankings(period: DAY) { post ` + everyField + ` } }`, everyone},
		{`{ a: rankings(period: LAST_7_DAYS, tag: "shared") { post { title } } b: rankings(period: DAY, tag: "secret") { post { title } } }`, everyone},
	},
	"rankingsBetween": {{`{ rankingsBetween(` + span + `) { post { title } } }`, everyone}},
	"trending":        {{`{ trending { rank score post { title } } }`, everyone}},
	"siteHistory":     {{`{ siteHistory(` + span + `) { date views } }`, everyone}},
	"sale": {
		{`{ sale(id: 2) { id title stock remaining startsAt endsAt myOrder { status } post { title } } }`, draftsAdmin},
		{`{ sale(id: 1) { orders { totalCount nodes { subject status claimedAt } } } }`, onlyAdmin},
	},
	"sales": {{`{ sales { post { title } } }`, draftsAdmin}},

	"recordView": {{`mutation { a: recordView(postId: 1) { post { title } } b: recordView(postId: 2) { post { title } } }`, everyone}},
	"recordViews": {{
		`mutation { recordViews(views: [{slug: "secret", visitor: "a"}]) { post { title } } }`,
		outcomes{"UNAUTHENTICATED", "FORBIDDEN", open, open},
	}},
	"createPost":  {{`mutation { createPost(input: {title: "new"}) { id } }`, onlyAdmin}},
	"updatePost":  {{`mutation { updatePost(id: 1, input: {title: "edited"}) { id } }`, onlyAdmin}},
	"upsertPosts": {{`mutation { upsertPosts(inputs: [{title: "new"}]) { id } }`, onlyAdmin}},
	"deletePost":  {{`mutation { deletePost(id: 1) }`, onlyAdmin}},
	"addComment": {
		{`mutation { addComment(postId: 1, body: "hi") { id } }`, onlyReader},
		{`mutation { addComment(postId: 2, body: "hi") { id } }`, outcomes{"UNAUTHENTICATED", "NOT_FOUND", "FORBIDDEN", "FORBIDDEN"}},
	},
	"deleteComment": {
		{`mutation { deleteComment(id: 1) }`, outcomes{"UNAUTHENTICATED", "FORBIDDEN", "FORBIDDEN", open}},
		{`mutation { deleteComment(id: 2) }`, outcomes{"UNAUTHENTICATED", "NOT_FOUND", "FORBIDDEN", open}},
	},
	"createSale": {{`mutation { createSale(input: {title: "more", stock: 1}) { id } }`, onlyAdmin}},
	"closeSale":  {{`mutation { closeSale(id: 1) { id } }`, onlyAdmin}},
	"claim":      {{`mutation { claim(saleId: 2) { status order { status } sale { post { title } } } }`, onlyReader}},
}

func outcomeOf(response *viewranktest.Response) string {
	switch {
	case response.Code() != "":
		return response.Code()
	case strings.Contains(string(response.Data), "secret"):
		return reveal
	}
	return open
}

func TestEveryFieldAsEveryRole(t *testing.T) {
	t.Parallel()
	for field, attempts := range permissions {
		t.Run(field, func(t *testing.T) {
			t.Parallel()
			for _, shape := range []viewranktest.Option{viewranktest.SQLAlone(), viewranktest.Flags()} {
				s := newSite(t, shape)
				roles := []*viewranktest.Client{s.Visitor("stranger"), s.Reader("reader", "A"), s.WithToken(viewranktest.ServerToken), s.Admin()}
				// Queries fill every cache twice over: while the post is public, and as the admin once it is not.
				warm := func() {
					for _, a := range attempts {
						if a.operation[0] == '{' {
							s.Admin().Do(a.operation, nil)
						}
					}
				}
				warm()
				update(s, "2", vars{"status": "DRAFT"})
				warm()
				for _, a := range attempts {
					stats := strings.Replace(a.want[0], "UNAUTHENTICATED", "FORBIDDEN", 1)
					assert.Equal(t, stats, outcomeOf(s.WithToken(statsToken).Do(a.operation, nil)), "the stats token may do no more than a stranger: %s", a.operation)
					var got outcomes
					for i, role := range roles {
						got[i] = outcomeOf(role.Do(a.operation, nil))
					}
					assert.Equal(t, a.want, got, a.operation)
				}
			}
		})
	}
}

func TestEveryRootFieldHasPermissions(t *testing.T) {
	t.Parallel()
	type root struct{ Fields []struct{ Name string } }
	var data struct{ Query, Mutation root }
	viewranktest.New(t).Admin().Must(`{ query: __type(name: "Query") { fields { name } } mutation: __type(name: "Mutation") { fields { name } } }`, nil, &data)
	var names []string
	for _, field := range slices.Concat(data.Query.Fields, data.Mutation.Fields) {
		names = append(names, field.Name)
	}
	require.ElementsMatch(t, names, slices.Collect(maps.Keys(permissions)))
}

func TestDraftsAreInNoTotal(t *testing.T) {
	t.Parallel()
	s := newSite(t, viewranktest.Flags())
	const totals = `{ all: posts { totalCount } tag: posts(tag: "shared") { totalCount } author: posts(authorId: 3) { totalCount } }`
	require.JSONEq(t, `{"all": {"totalCount": 2}, "tag": {"totalCount": 2}, "author": {"totalCount": 1}}`, ask(s, totals))
	update(s, "2", vars{"status": "DRAFT"})
	assert.JSONEq(t, `{"all": {"totalCount": 1}, "tag": {"totalCount": 1}, "author": {"totalCount": 0}}`, ask(s, totals))
	assert.Equal(t, viewranktest.View{Status: "UNKNOWN_POST"}, s.Visitor("a").RecordView("2"))
}
