package binlog_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/binlog"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestSQLiteIsRefused(t *testing.T) {
	t.Parallel()
	_, err := binlog.Open(t.Context(), binlog.Config{})
	assert.ErrorContains(t, err, "SQLite has no binary log")
}

func TestWithoutAWatcherChangesShowWithinAMinute(t *testing.T) {
	t.Parallel()
	const query = `{
		posts { totalCount nodes { title body tags { name } } }
		tags { name }
		bySlug: post(slug: "b") { title }
		byExternalID: post(externalId: "cms-b") { title }
		rankings(period: ALL_TIME) { post { title } }
	}`
	const nothing = `{"posts":{"totalCount":0,"nodes":[]},"tags":[],"bySlug":null,"byExternalID":null,"rankings":[]}`
	for name, c := range map[string]struct{ statement, want string }{
		"edit": {
			`UPDATE posts SET title = 'Z', body = 'z'; UPDATE tags SET name = 'Go'`,
			`{"posts":{"totalCount":1,"nodes":[{"title":"Z","body":"z","tags":[{"name":"Go"}]}]},"tags":[{"name":"Go"}],
			"bySlug":null,"byExternalID":null,"rankings":[{"post":{"title":"Z"}}]}`,
		},
		"insert": {
			`INSERT INTO posts (external_id, slug, slug_key, title, body, status, created_at, published_at, updated_at)
			SELECT 'cms-b', 'b', 'b', 'B', '', status, created_at, published_at, updated_at FROM posts`,
			`{"posts":{"totalCount":2,"nodes":[{"title":"B","body":"","tags":[]},{"title":"A","body":"","tags":[{"name":"go"}]}]},
			"tags":[{"name":"go"}],"bySlug":{"title":"B"},"byExternalID":{"title":"B"},"rankings":[{"post":{"title":"A"}}]}`,
		},
		"delete": {`DELETE FROM posts`, nothing},
		"status": {`UPDATE posts SET status = 'DRAFT'`, nothing},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			server := viewranktest.New(t, viewranktest.Flags("--data-dir", dir))
			visitor := server.Visitor("one")
			visitor.RecordView(server.CreatePost("A", "go"))
			before := visitor.Must(query, nil, nil)

			db, err := database.Open(t.Context(), database.Config{DataDir: dir})
			require.NoError(t, err)
			defer db.Close()
			_, err = db.Write.ExecContext(t.Context(), c.statement)
			require.NoError(t, err)
			require.JSONEq(t, before, visitor.Must(query, nil, nil), "the old answer is cached")

			server.Advance(post.RescanInterval)
			server.Flush() // runs the rescan that is due
			server.Advance(time.Minute - post.RescanInterval)
			assert.JSONEq(t, c.want, visitor.Must(query, nil, nil))
		})
	}
}
