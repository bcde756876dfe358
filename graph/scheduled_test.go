package graph_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/viewranktest"
)

const week = 7 * 24 * time.Hour

// onBothShapesWithSQL also gives the test the server's database, to change it as another program would.
func onBothShapesWithSQL(t *testing.T, test func(*testing.T, *viewranktest.Server, *database.DB)) {
	t.Helper()
	t.Parallel()
	for name, shape := range map[string]viewranktest.Option{"sql": viewranktest.SQLAlone(), "redis": viewranktest.Flags()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			test(t, viewranktest.New(t, shape, viewranktest.Flags("--data-dir="+dir)), openSQL(t, dir))
		})
	}
}

func openSQL(t *testing.T, dir string) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), database.Config{DataDir: dir})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func execSQL(t *testing.T, db *database.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Write.ExecContext(t.Context(), statement, args...)
	require.NoError(t, err)
}

func statusOf(s *viewranktest.Server, id string) string {
	var data struct{ Post struct{ Status string } }
	s.Admin().Must(`query($id: ID) { post(id: $id) { status } }`, vars{"id": id}, &data)
	return data.Post.Status
}

func TestAScheduledPostAppearsToWhicheverRequestComesFirst(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		id := create(s, vars{"title": "Soon", "externalId": "x", "author": "Ann", "tags": []string{"news"}}).ID
		view(s, id, "early")
		s.Flush()
		s.Admin().Must(`mutation { createSale(input: {title: "Tickets", stock: 1, postId: 1}) { id } }`, nil, nil)
		s.Reader("r", "Rae").Must(`mutation { addComment(postId: 1, body: "First") { id } }`, nil, nil)

		// One peer hears of the schedule before it is due, and one only afterwards.
		warned, unwarned := s.Peer(t), s.Peer(t)
		shows := func(query, sign string) func(*viewranktest.Server) {
			return func(server *viewranktest.Server) {
				t.Helper()
				answer := func(at *viewranktest.Server) string {
					if query[0] != '/' {
						return string(at.Reader("r", "Rae").Do(query, nil).Data)
					}
					page := httptest.NewRecorder()
					at.Handler().ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, query, nil))
					return page.Body.String()
				}
				update(s, id, vars{"publishedAt": s.Now().Add(time.Second)})
				s.Advance(time.Second - time.Microsecond)
				assert.NotContains(t, answer(warned), sign, query)
				s.Advance(time.Microsecond)
				assert.Contains(t, answer(server), sign, query)
			}
		}
		for _, check := range []func(*viewranktest.Server){
			shows(`{ post(slug: "soon") { status } }`, "PUBLISHED"),
			shows(`{ post(externalId: "x") { title body } }`, "Soon"),
			shows(`{ postsBySlug(slugs: ["soon"]) { title } }`, "Soon"),
			shows(`{ posts(tag: "news") { nodes { title } } }`, "Soon"),
			shows(`{ posts { totalCount } }`, "1"),
			shows(`{ tags { name } }`, "news"),
			shows(`{ user(id: 1) { name } }`, "Ann"),
			shows(`{ rankings(period: DAY) { post { title } } }`, "Soon"),
			shows(`{ rankings(period: LAST_7_DAYS, tag: "news") { post { title } } }`, "Soon"),
			shows(`{ trending { post { title } } }`, "Soon"),
			shows(`{ sale(id: 1) { post { title } } }`, "Soon"),
			shows(`/badge.svg?slug=soon`, ">1<"),
			shows(`mutation { addComment(postId: 1, body: "Hi") { body } }`, "Hi"),
			shows(`mutation { recordView(slug: "soon") { post { title } } }`, "Soon"),
		} {
			check(warned)
			check(unwarned)
		}
	})
}

func TestEditsScheduleAndPublish(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		past, future := s.Now().Add(-week), s.Now().Add(week)
		id := create(s, vars{"title": "A", "publishedAt": future}).ID
		assert.Equal(t, "SCHEDULED", statusOf(s, id))
		assert.Equal(t, "UNKNOWN_POST", s.Visitor("early").RecordView(id).Status)
		for _, step := range []struct {
			input vars
			want  string
		}{
			{vars{"title": "B"}, "SCHEDULED"},
			{vars{"status": "PUBLISHED"}, "SCHEDULED"},
			{vars{"status": "DRAFT"}, "DRAFT"},
			{vars{"status": "SCHEDULED"}, "SCHEDULED"},
			{vars{"publishedAt": past}, "PUBLISHED"},
			{vars{"publishedAt": future}, "SCHEDULED"},
			{vars{"publishedAt": nil}, "PUBLISHED"},
			{vars{"status": "SCHEDULED", "publishedAt": past}, "PUBLISHED"},
			{vars{"status": "DRAFT", "publishedAt": future}, "DRAFT"},
		} {
			update(s, id, step.input)
			assert.Equal(t, step.want, statusOf(s, id), step.input)
		}

		for _, input := range []vars{{"status": "SCHEDULED"}, {"status": "SCHEDULED", "publishedAt": nil}} {
			assertRefused(t, s.Admin().Do(updatePost, vars{"id": s.CreatePost("Live"), "input": input}), "BAD_USER_INPUT", "publishedAt", "required")
		}
		assertRefused(t, s.Admin().Do(createPost, vars{"input": vars{"title": "C", "status": "SCHEDULED"}}), "BAD_USER_INPUT", "publishedAt", "required")

		create(s, vars{"title": "Next", "status": "SCHEDULED", "publishedAt": future})
		create(s, vars{"title": "Last", "publishedAt": future.Add(time.Hour)})
		const lists = `{ drafts: posts(status: DRAFT) { nodes { title } } posts(status: SCHEDULED) { totalCount nodes { title } } }`
		assert.Equal(t, "UNAUTHENTICATED", s.Visitor("stranger").Do(`{ posts(status: SCHEDULED) { totalCount } }`, nil).Code())
		assert.JSONEq(t, `{"drafts": {"nodes": [{"title": "B"}]}, "posts": {"totalCount": 2, "nodes": [{"title": "Last"}, {"title": "Next"}]}}`,
			s.Admin().Must(lists, nil, nil))
		s.Advance(week)
		assert.JSONEq(t, `{"drafts": {"nodes": [{"title": "B"}]}, "posts": {"totalCount": 1, "nodes": [{"title": "Last"}]}}`, s.Admin().Must(lists, nil, nil))
		assert.JSONEq(t, `{"post": {"updatedAt": "2027-01-15T12:00:00Z"}}`, ask(s, `{ post(slug: "next") { updatedAt } }`))
	})
}

func TestRequestsGoOnWhileADuePostCannotBePublished(t *testing.T) {
	onBothShapesWithSQL(t, func(t *testing.T, s *viewranktest.Server, db *database.DB) {
		s.CreatePost("Old")
		create(s, vars{"title": "Refused", "publishedAt": s.Now().Add(time.Minute)})
		create(s, vars{"title": "Held up", "publishedAt": s.Now().Add(time.Hour)})
		total := func() string { return ask(s, `{ posts { totalCount } }`) }
		totalOf := func(n int) string { return fmt.Sprintf(`{"posts":{"totalCount":%d}}`, n) }

		execSQL(t, db, "CREATE TRIGGER refuse BEFORE UPDATE ON post_catalog BEGIN SELECT RAISE(ABORT, 'down'); END")
		s.Advance(time.Minute)
		assert.Equal(t, totalOf(1), total())
		assert.Equal(t, "COUNTED", s.Visitor("a").RecordView("1").Status)
		execSQL(t, db, "DROP TRIGGER refuse")
		s.Advance(time.Second)
		assert.Equal(t, totalOf(2), total())

		require.NoError(t, db.Update(t.Context(), func(*ent.Client) error { // holds SQLite's write lock
			s.Advance(time.Hour)
			start := time.Now()
			for range 20 {
				assert.Equal(t, totalOf(2), total())
			}
			assert.Less(t, time.Since(start), 5*time.Second, "only the first request waits")
			return nil
		}))
		s.Flush()
		assert.Equal(t, totalOf(3), total())
	})
}

func TestAStoredPostDatedAheadStaysPublishedIfItHasViews(t *testing.T) {
	onBothShapesWithSQL(t, func(t *testing.T, s *viewranktest.Server, db *database.DB) {
		future := s.Now().Add(week)
		flushed, buffered, unviewed := s.CreatePost("Flushed"), s.CreatePost("Buffered"), s.CreatePost("Unviewed")
		view(s, flushed, "a")
		s.Flush()
		view(s, buffered, "a")
		execSQL(t, db, "UPDATE posts SET published_at = ?", future)

		if s.Redis != nil {
			s.Redis.SetError("LOADING Redis is loading the dataset in memory")
			assert.Equal(t, "PUBLISHED", statusOf(s.Peer(t), buffered), "SQL alone cannot tell")
			s.Redis.SetError("")
		}
		started := s.Peer(t)
		statuses := func() []string {
			return []string{statusOf(started, flushed), statusOf(started, buffered), statusOf(started, unviewed)}
		}
		want := []string{"PUBLISHED", "PUBLISHED", "SCHEDULED"}
		assert.Equal(t, want, statuses())

		update(started, flushed, vars{"body": "Edited"})
		started.Admin().Must(upsertPosts, vars{"inputs": vars{"title": "Buffered", "status": "PUBLISHED", "publishedAt": future}}, nil)
		execSQL(t, db, "UPDATE posts SET status = 'PUBLISHED'")
		started.Flush()
		assert.Equal(t, want, statuses(), "after edits, and a rescan")

		update(started, flushed, vars{"publishedAt": future.Add(time.Hour)})
		assert.Equal(t, "SCHEDULED", statusOf(started, flushed))
		s.Advance(week)
		assert.Equal(t, "PUBLISHED", statusOf(started, unviewed))
	})
}

func TestAPostCachedByAnEarlierVersionIsNotRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := viewranktest.New(t, viewranktest.Flags("--data-dir="+dir))
	s.CreatePost("Stored")
	key := "viewrank:" + openSQL(t, dir).Read.Site.GetX(t.Context(), 1).Identity[:6] + ":cache:posts:1:1:true"
	entry := fmt.Sprintf(`{"t":%d,"v":{"ID":1,"Title":"Cached","Published":true}}`, s.Now().Add(time.Second).UnixMilli())
	require.NoError(t, s.Redis.Set(key, entry))
	assert.JSONEq(t, `{"post": {"title": "Stored"}}`, ask(s.Peer(t), `{ post(id: 1) { title } }`))
}
