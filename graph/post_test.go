package graph_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestABodyComesWithTagsWhereverTheyAreAskedFor(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		create(s, vars{"title": "A", "body": "b", "tags": []string{"Go"}})
		s.Admin().Must(`mutation { createSale(input: {title: "S", stock: 1, postId: 1}) { id } }`, nil, nil)
		const (
			both = `a: post%[1]s { body } b: post%[1]s { body ... on Post { tags { name } } } c: post%[1]s { body } c: post%[1]s { tags { name } }`
			want = `{"a":{"body":"b"},"b":{"body":"b","tags":[{"name":"Go"}]},"c":{"body":"b","tags":[{"name":"Go"}]}}`
		)
		assert.JSONEq(t, want, ask(s, "{"+fmt.Sprintf(both, "(id: 1)")+"}"))
		assert.Contains(t, ask(s, "{ sale(id: 1) {"+fmt.Sprintf(both, "")+"} }"), want)
		assert.Contains(t, ask(s, "mutation { recordView(postId: 1) {"+fmt.Sprintf(both, "")+"} }"), want)
	})
}

func TestPostKeepsWhatWasGiven(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		id := create(s, vars{
			"title": " <b>Hi</b> ", "slug": "/Blog/Hi/", "body": "a\n'b'; --", "externalId": "cms-1",
			"publishedAt": "2020-01-02T03:04:05.123456789+02:00", "author": "Desk", "tags": []string{"Go", "go", "Art"},
		}).ID
		const read = `{ post(externalId: "cms-1") { id slug title body status author { name } tags { name } createdAt publishedAt updatedAt } }`
		assert.JSONEq(t, `{"post": {"id": "1", "slug": "/Blog/Hi/", "title": "<b>Hi</b>", "body": "a\n'b'; --", "status": "PUBLISHED",
			"author": {"name": "Desk"}, "tags": [{"name": "Go"}, {"name": "Art"}], "createdAt": "2027-01-15T12:00:00Z",
			"publishedAt": "2020-01-02T01:04:05.123456Z", "updatedAt": "2027-01-15T12:00:00Z"}}`, ask(s, read))

		s.Advance(time.Second)
		update(s, id, vars{"title": "New", "author": nil, "publishedAt": nil, "tags": []string{"ART"}})
		assert.JSONEq(t, `{"post": {"id": "1", "slug": "/Blog/Hi/", "title": "New", "body": "a\n'b'; --", "status": "PUBLISHED",
			"author": null, "tags": [{"name": "Art"}], "createdAt": "2027-01-15T12:00:00Z",
			"publishedAt": null, "updatedAt": "2027-01-15T12:00:01Z"}}`, ask(s, read))

		update(s, id, vars{"externalId": nil, "tags": nil})
		assert.JSONEq(t, `{"post": null}`, ask(s, read))
		assert.JSONEq(t, `{"tags": []}`, ask(s, `{ tags { name } }`))
	})
}

func TestPublishedAtIsTheFirstPublication(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := create(s, vars{"title": "a", "status": "DRAFT"}).ID
	for _, status := range []string{"PUBLISHED", "DRAFT", "PUBLISHED"} {
		s.Advance(time.Hour)
		update(s, id, vars{"status": status})
	}
	assert.JSONEq(t, `{"post": {"publishedAt": "2027-01-15T13:00:00Z"}}`, ask(s, `{ post(id: 1) { publishedAt } }`))
}

func TestLongAndWideTextIsStoredWhole(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	for _, text := range []string{"🎨", strings.Repeat("读", 255), strings.Repeat("🎨", 255), strings.Repeat("ß", 255)} {
		create(s, vars{"title": text, "slug": text, "tags": []string{text}, "author": text, "externalId": text})
		got := s.Visitor("a").Must(`query($slug: String, $tag: String) {
			post(slug: $slug) { title slug externalId author { name } tags { name } }
			posts(tag: $tag) { totalCount } }`, vars{"slug": url.PathEscape(text), "tag": text}, nil)
		assert.JSONEq(t, fmt.Sprintf(`{"post": {"title": "%s", "slug": "%[1]s", "externalId": "%[1]s", "author": {"name": "%[1]s"},
			"tags": [{"name": "%[1]s"}]}, "posts": {"totalCount": 1}}`, text), got)
	}
}

func TestSpellingsOfASlugAreOnePost(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		create(s, vars{"title": "a", "slug": "/读书/"})
		for i, slug := range []string{"/读书/", "%E8%AF%BB%E4%B9%A6", "/读书/index.html?utm_source=x", "读书#top"} {
			got := s.Visitor(slug).Must(`mutation($slug: String) { recordView(slug: $slug) { viewCount post { id } } }`, vars{"slug": slug}, nil)
			assert.JSONEq(t, fmt.Sprintf(`{"recordView": {"viewCount": %d, "post": {"id": "1"}}}`, i+1), got)
		}
		assert.JSONEq(t, `{"postsBySlug": [null, {"viewCount": 4}, null, {"viewCount": 4}]}`,
			ask(s, `{ postsBySlug(slugs: ["x", "读书", "", "/读书"]) { viewCount } }`))
	})
}

func TestSlugsAreMadeFromTitles(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	for _, c := range [][2]string{
		{"What's new in C#?", "whats-new-in-c"}, {"Whats new in C", "whats-new-in-c-2"}, {"whats new in c!", "whats-new-in-c-3"},
		{"读书 笔记", "读书-笔记"}, {"❤️", "post"},
	} {
		assert.Equal(t, c[1], create(s, vars{"title": c[0]}).Slug)
	}
}

func TestBadPostsAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	create(s, vars{"title": "a", "slug": "hello", "externalId": "1"})
	other := create(s, vars{"title": "other"}).ID
	for _, c := range []struct {
		field       string
		value       any
		code, cause string
	}{
		{"slug", "c#-basics", "BAD_USER_INPUT", "? or #"},
		{"slug", "/?p=123", "BAD_USER_INPUT", "? or #"},
		{"slug", " ", "BAD_USER_INPUT", "empty"},
		{"slug", "a%00b", "BAD_USER_INPUT", "control"},
		{"slug", strings.Repeat("读", 256), "BAD_USER_INPUT", "255"},
		{"slug", "Hello", "CONFLICT", `"hello"`},
		{"slug", "/hello/index.html", "CONFLICT", `"hello"`},
		{"externalId", "1", "CONFLICT", "taken"},
		{"title", "", "BAD_USER_INPUT", "empty"},
		{"title", "a\nb", "BAD_USER_INPUT", "one line"},
		{"title", strings.Repeat("x", 256), "BAD_USER_INPUT", "255"},
		{"title", nil, "BAD_USER_INPUT", "null"},
		{"title", 5, "BAD_USER_INPUT", "String"},
		{"body", strings.Repeat("x", 1<<20+1), "BAD_USER_INPUT", "1048576"},
		{"tags", []string{" "}, "BAD_USER_INPUT", "empty"},
		{"tags", make([]string, 51), "BAD_USER_INPUT", "50"},
		{"publishedAt", "2027-01-01 10:00:00", "BAD_USER_INPUT", "RFC 3339"},
		{"publishedAt", "0001-01-01T00:00:00Z", "BAD_USER_INPUT", "1000 to 9999"},
		{"status", "draft", "BAD_USER_INPUT", "PostStatus"},
	} {
		input := vars{"title": "b", c.field: c.value}
		assertRefused(t, s.Admin().Do(createPost, vars{"input": input}), c.code, c.field, c.cause)
		assertRefused(t, s.Admin().Do(updatePost, vars{"id": other, "input": input}), c.code, c.field, c.cause)
	}
	assertRefused(t, s.Admin().Do(updatePost, vars{"id": 9, "input": vars{}}), "NOT_FOUND", "", "9")
	assertRefused(t, s.Admin().Do(deletePost, vars{"id": 9}), "NOT_FOUND", "", "9")
	assert.JSONEq(t, `{"posts": {"nodes": [{"title": "other"}, {"title": "a"}]}}`, ask(s, `{ posts { nodes { title } } }`))
}

func TestUpsertKeepsACMSInStep(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		upsert := func(inputs ...vars) *viewranktest.Response { return s.Admin().Do(upsertPosts, vars{"inputs": inputs}) }
		first := []vars{{"title": "A", "externalId": "a", "tags": []string{"x"}}, {"title": "B"}}
		const want = `{"upsertPosts": [{"id": "1", "slug": "a"}, {"id": "2", "slug": "b"}]}`
		assert.JSONEq(t, want, string(upsert(first...).Data))
		view(s, "1", "reader")
		s.Advance(time.Minute)
		assert.JSONEq(t, want, string(upsert(first...).Data))
		assert.JSONEq(t, `{"post": {"updatedAt": "2027-01-15T12:00:00Z"}}`, ask(s, `{ post(id: 1) { updatedAt } }`))

		// The first gives up its slug to the third, and the second gains an external id.
		assert.JSONEq(t, `{"upsertPosts": [{"id": "1", "slug": "renamed"}, {"id": "2", "slug": "B"}, {"id": "3", "slug": "a"}]}`,
			string(upsert(vars{"title": "A2", "externalId": "a", "slug": "renamed"}, vars{"title": "B", "slug": "B", "externalId": "b"},
				vars{"title": "C", "slug": "a", "externalId": "c"}).Data))
		assert.JSONEq(t, `{"post": {"title": "A2", "viewCount": 1, "tags": [{"name": "x"}]}}`,
			ask(s, `{ post(slug: "renamed") { title viewCount tags { name } } }`))

		assertRefused(t, upsert(vars{"title": "New"}, vars{"title": "D", "slug": "b", "externalId": "d"}), "CONFLICT", "slug", "inputs[1]")
		assertRefused(t, upsert(vars{"title": "New"}, vars{"title": "x", "slug": "NEW"}), "CONFLICT", "inputs", "same post as inputs[0]")
		assertRefused(t, upsert(vars{"title": "New"}, vars{"title": ""}), "BAD_USER_INPUT", "title", "inputs[1]")
		assert.JSONEq(t, `{"posts": {"totalCount": 3}}`, ask(s, `{ posts { totalCount } }`))
	})
}

func TestUpsertNeverMergesTitlesThatMakeOneSlug(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	s.CreatePost("C++ basics")
	assertRefused(t, s.Admin().Do(upsertPosts, vars{"inputs": vars{"title": "C# basics"}}), "CONFLICT", "slug", "C++ basics")
	for range 2 {
		s.Admin().Must(upsertPosts, vars{"inputs": vars{"title": "C# basics", "externalId": "9", "publishedAt": nil}}, nil)
		assert.JSONEq(t, `{"posts": {"nodes": [{"title": "C# basics", "slug": "c-basics-2"}, {"title": "C++ basics", "slug": "c-basics"}]}}`,
			ask(s, `{ posts { nodes { title slug } } }`))
	}
}

func TestAuthorsAreToldApartBySubject(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	create(s, vars{"title": "1", "author": "Desk"})
	create(s, vars{"title": "2", "author": "Desk"})
	create(s, vars{"title": "3", "author": "Desk", "authorSubject": "s"})
	const authors = `{ posts { nodes { author { id name } } } }`
	assert.JSONEq(t, `{"posts": {"nodes": [{"author": {"id": "2", "name": "Desk"}}, {"author": {"id": "1", "name": "Desk"}},
		{"author": {"id": "1", "name": "Desk"}}]}}`, ask(s, authors))

	update(s, "1", vars{"author": "Newsroom", "authorSubject": "s"})
	assert.JSONEq(t, `{"posts": {"nodes": [{"author": {"id": "2", "name": "Newsroom"}}, {"author": {"id": "1", "name": "Desk"}},
		{"author": {"id": "2", "name": "Newsroom"}}]}}`, ask(s, authors))
	assert.JSONEq(t, `{"user": {"name": "Newsroom"}, "posts": {"totalCount": 2}}`, ask(s, `{ user(id: 2) { name } posts(authorId: 2) { totalCount } }`))
	assertRefused(t, s.Admin().Do(createPost, vars{"input": vars{"title": "4", "authorSubject": "new"}}), "BAD_USER_INPUT", "author", "required")
}

func TestPagesHoldEachPostOnce(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	times := []any{"2026-01-01T00:00:00.5Z", "2026-01-01T00:00:00Z", "2026-01-01T00:00:00.25Z", nil, "1950-01-01T00:00:00Z"}
	for i := range 10 {
		update(s, s.CreatePost(fmt.Sprint(i)), vars{"publishedAt": times[i%5]})
	}
	var ids []string
	for after := (*string)(nil); ; {
		var data struct {
			Posts struct {
				TotalCount int
				Edges      []struct{ Node named }
				PageInfo   struct {
					HasNextPage, HasPreviousPage bool
					EndCursor                    *string
				}
			}
		}
		s.Visitor("a").Must(`query($after: String) { posts(first: 3, after: $after) {
			totalCount edges { node { id } } pageInfo { hasNextPage hasPreviousPage endCursor } } }`, vars{"after": after}, &data)
		require.Equal(t, 10, data.Posts.TotalCount)
		require.Equal(t, after != nil, data.Posts.PageInfo.HasPreviousPage)
		for _, edge := range data.Posts.Edges {
			ids = append(ids, edge.Node.ID)
		}
		if after = data.Posts.PageInfo.EndCursor; !data.Posts.PageInfo.HasNextPage {
			break
		}
	}
	assert.Equal(t, strings.Fields("6 1 8 3 7 2 10 5 9 4"), ids)
}

func TestEditsShowAtOnceOnAnotherServer(t *testing.T) {
	onBothShapes(t, func(t *testing.T, a *viewranktest.Server) {
		b := a.Peer(t)
		reads := map[string]string{
			"id":       `{ it: post(id: %s) { title body } }`,
			"slug":     `{ it: post(slug: "p%s") { title body } }`,
			"external": `{ it: post(externalId: "e%s") { title body } }`,
			"list":     `{ it: posts(tag: "t%s") { nodes { title body } } }`,
		}
		next := 0
		for name, read := range reads {
			next++
			id := fmt.Sprint(next)
			read = fmt.Sprintf(read, id)
			assert.NotContains(t, ask(b, read), "title", name)
			create(a, vars{"title": "old", "body": "old", "slug": "p" + id, "externalId": "e" + id, "tags": []string{"t" + id}})
			assert.Contains(t, ask(b, read), `{"title":"old","body":"old"}`, name)
			update(a, id, vars{"title": "new", "body": "new"})
			assert.Contains(t, ask(b, read), `{"title":"new","body":"new"}`, name)
			update(a, id, vars{"status": "DRAFT"})
			assert.NotContains(t, ask(b, read), "title", name)
		}

		update(a, "1", vars{"status": "PUBLISHED"})
		assert.Equal(t, "COUNTED", b.Visitor("a").RecordView("1").Status)
		update(a, "1", vars{"status": "DRAFT"})
		assert.Equal(t, "UNKNOWN_POST", b.Visitor("b").RecordView("1").Status)
		update(a, "1", vars{"status": "PUBLISHED"})
		assert.JSONEq(t, `{"rankings": [{"views": 1}]}`, ask(b, `{ rankings(period: DAY) { views } }`))
		a.Admin().Must(deletePost, vars{"id": 1}, nil)
		assert.JSONEq(t, `{"tags": []}`, ask(b, `{ tags { name } }`))
	})
}

func TestEditsShowWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	a := viewranktest.New(t)
	b := a.Peer(t)
	id := a.CreatePost("old")
	view(b, id, "one")
	a.Flush()
	view(b, id, "two")
	const read = `{ post(id: 1) { title viewCount } rankings(period: DAY) { views } }`
	assert.JSONEq(t, `{"post": {"title": "old", "viewCount": 2}, "rankings": [{"views": 2}]}`, ask(b, read))

	a.Redis.SetError("LOADING Redis is loading the dataset in memory")
	update(a, id, vars{"title": "new"})
	assert.JSONEq(t, `{"post": {"title": "new", "viewCount": 1}, "rankings": [{"views": 1}]}`, ask(b, read))
	assert.Equal(t, viewranktest.View{Status: "QUEUED", ViewCount: 1}, b.Visitor("three").RecordView(id))

	a.Redis.SetError("")
	b.Flush()
	assert.EqualValues(t, 3, b.StoredViews(id))
}
