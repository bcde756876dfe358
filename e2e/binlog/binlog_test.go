//go:build e2e

// Package binlog_test changes rows straight in real MySQL and MariaDB servers, under watch-binlog.
package binlog_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
)

// patience is generous for a busy machine, yet shorter than the 28 s after which
// a cached value or the catalog could be read again without the watcher.
const patience = 15 * time.Second

const insertPost = `INSERT INTO posts (slug, slug_key, title, body, status, created_at, updated_at)
	VALUES ('new', 'new', 'New', '', 'PUBLISHED', NOW(), NOW())`

// watched is a site whose servers follow the log.
type watched struct {
	*site.Site
	t *testing.T

	db     *database.DB
	server *site.Server
}

func watch(t *testing.T, options site.Options) *watched {
	w := &watched{Site: site.New(t, options), t: t}
	w.db, w.server = w.OpenDB(), w.Start("--watch-binlog")
	w.server.CreatePosts(3)
	return w
}

func root(t *testing.T, sql *testserver.MySQL, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := sql.Root().ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
}

func (w *watched) exec(statement string) {
	w.t.Helper()
	_, err := w.db.Write.ExecContext(w.t.Context(), statement)
	require.NoError(w.t, err)
}

func (w *watched) ask(query string) string {
	response, err := w.server.Anonymous().Do(w.t.Context(), query, nil)
	if err != nil {
		return err.Error()
	}
	return string(response.Data)
}

// shows caches the old answer, makes a change, and waits for the new answer.
func (w *watched) shows(query, want string, change func()) {
	w.t.Helper()
	require.NotContains(w.t, w.ask(query), want)
	change()
	began := time.Now()
	require.EventuallyWithT(w.t, func(t *assert.CollectT) { assert.Contains(t, w.ask(query), want) }, patience, 10*time.Millisecond)
	w.t.Logf("%s showed after %s", want, time.Since(began).Round(time.Millisecond))
}

// retitles is shows for a new title, which is set by the edit that around calls.
func (w *watched) retitles(title string, around func(edit func())) {
	w.t.Helper()
	w.shows(`{ post(id: 1) { title } }`, title, func() {
		around(func() { w.exec("UPDATE posts SET title = '" + title + "' WHERE id = 1") })
	})
}

func atOnce(edit func()) { edit() }

func (w *watched) version() int64 { return w.db.Read.Catalog.GetX(w.t.Context(), 1).Version }

func TestWatchBinlog(t *testing.T) {
	for name, options := range map[string]testserver.MySQLOptions{
		"MySQL over TLS": {TLS: true},
		"MariaDB":        {MariaDB: true, Args: []string{"--log-bin=binlog", "--binlog-format=ROW"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sql := testserver.NewMySQL(t, options)
			t.Run("names what is missing", func(t *testing.T) { namesWhatIsMissing(t, sql) })
			root(t, sql, "GRANT REPLICATION CLIENT, REPLICATION SLAVE ON *.* TO viewrank")
			t.Run("shows changes", func(t *testing.T) { showsChanges(t, sql) })
			t.Run("ignores its own", func(t *testing.T) { ignoresItsOwn(t, sql) })
			t.Run("survives a cut link", func(t *testing.T) { survivesACutLink(t, sql, options.MariaDB) })
			t.Run("survives restarts", func(t *testing.T) { survivesRestarts(t, sql) })
			if !options.MariaDB {
				t.Run("reads compressed transactions", func(t *testing.T) {
					root(t, sql, "SET GLOBAL binlog_transaction_compression = ON")
					ignoresItsOwn(t, sql)
				})
				t.Run("waits for a slow commit", func(t *testing.T) { waitsForASlowCommit(t, sql) })
			}
		})
	}
}

func TestNamesALogThatIsOffOrFiltered(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"log_bin":      nil,
		"binlog_do_db": {"--log-bin=binlog", "--binlog-format=ROW", "--binlog-do-db=other"},
	} {
		sql := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: true, Args: args})
		root(t, sql, "GRANT REPLICATION CLIENT, REPLICATION SLAVE ON *.* TO viewrank")
		assert.Contains(t, refusal(t, sql.NewDatabase(t)), want)
	}
}

func refusal(t *testing.T, databaseURL string) string {
	result := site.New(t, site.Options{DatabaseURL: databaseURL}).Run("serve", "--watch-binlog", "--listen=127.0.0.1:0")
	assert.Equal(t, 1, result.Code)
	return result.Stderr
}

func namesWhatIsMissing(t *testing.T, sql *testserver.MySQL) {
	address := sql.NewDatabase(t)
	assert.Contains(t, refusal(t, address), "lacks the REPLICATION CLIENT privilege; run GRANT REPLICATION CLIENT, REPLICATION SLAVE ON *.* TO 'viewrank'@'%'")
	root(t, sql, "GRANT REPLICATION CLIENT ON *.* TO viewrank")
	assert.Contains(t, refusal(t, address), "lacks the REPLICATION SLAVE privilege")
	root(t, sql, "SET GLOBAL binlog_row_image = MINIMAL")
	assert.Contains(t, refusal(t, address), "binlog_row_image=MINIMAL")
	root(t, sql, "SET GLOBAL binlog_row_image = FULL", "SET GLOBAL binlog_format = MIXED")
	assert.Contains(t, refusal(t, address), "binlog_format=MIXED")
	root(t, sql, "SET GLOBAL binlog_format = ROW")
}

func showsChanges(t *testing.T, sql *testserver.MySQL) {
	w := watch(t, site.Options{DatabaseURL: sql.NewDatabase(t), RedisURL: testserver.NewRedis(t, testserver.RedisOptions{}).URL()})
	w.server = w.Start() // One watcher serves them all.
	for _, c := range []struct{ statement, query, want string }{
		{"UPDATE posts SET body = 'Edited' WHERE id = 1", `{ post(id: 1) { body } }`, "Edited"},
		{"UPDATE posts SET slug = 'moved', slug_key = 'moved' WHERE id = 1", `{ post(slug: "moved") { id } }`, `"1"`},
		{insertPost, `{ post(slug: "new") { title } }`, "New"},
		{"UPDATE posts SET status = 'DRAFT' WHERE id = 2", `{ post(id: 2) { id } }`, "null"},
		{"DELETE FROM posts WHERE id = 3", `{ posts { totalCount } }`, ":2"},
		{"UPDATE tags SET name = 'Renamed' WHERE name = 'topic-0'", `{ post(id: 1) { tags { name } } }`, "Renamed"},
		{"INSERT INTO post_tags (post_id, tag_id) SELECT 1, id FROM tags WHERE name = 'topic-1'", `{ tags { name } }`, "topic-1"},
		{"DELETE FROM post_tags WHERE post_id = 1 ORDER BY id LIMIT 2", `{ post(id: 1) { tags { name } } }`, `[{"name":"topic-1"}]`},
		{"DELETE FROM tags WHERE name = 'topic-1'", `{ post(id: 1) { tags { name } } }`, "[]"},
		{"UPDATE users SET name = 'Anonymous' WHERE name = 'Author 0'", `{ post(id: 1) { author { name } } }`, "Anonymous"},
		{"DELETE FROM users WHERE name = 'Anonymous'", `{ post(id: 1) { author { name } } }`, "null"},
	} {
		w.shows(c.query, c.want, func() { w.exec(c.statement) })
	}
}

func ignoresItsOwn(t *testing.T, sql *testserver.MySQL) {
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	w := watch(t, site.Options{DatabaseURL: sql.NewDatabase(t), RedisURL: redis.URL()})
	w.server.Anonymous().Must(t, `mutation { recordView(postId: 1) { status } }`, nil, nil)
	w.MustRun("flush")
	other := site.New(t, site.Options{DatabaseURL: sql.NewDatabase(t)}).OpenDB()
	for _, statement := range []string{insertPost, "UPDATE posts SET id = 3"} {
		_, err := other.Write.ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}

	// The log is read in order, so once a change shows, all before it have been judged.
	w.retitles("First", atOnce)
	redis.Stop()
	w.retitles("Second", atOnce)
	w.retitles("Third", atOnce)
	assert.EqualValues(t, 1, w.db.Read.Post.GetX(t.Context(), 3).Revision, "only its creation revised another post")
	assert.EqualValues(t, 4, w.version(), "one edit and three touches")
	time.Sleep(time.Second) // a watcher that looped on its own touch would show by now
	assert.EqualValues(t, 4, w.version())
}

func survivesACutLink(t *testing.T, sql *testserver.MySQL, mariaDB bool) {
	address := sql.NewDatabase(t)
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: sql.Addr()})
	w := watch(t, site.Options{DatabaseURL: address})
	require.NoError(t, w.server.Stop(t.Context()))
	linked, err := url.Parse(link.Reroute(address))
	require.NoError(t, err)
	if mariaDB { // This one has no TLS.
		linked.RawQuery = "tls=preferred"
	}
	w.server = w.Start("--watch-binlog", "--database-url", linked.String())

	w.retitles("While cut", func(edit func()) {
		link.Cut()
		root(t, sql, "FLUSH BINARY LOGS")
		edit()
		link.Restore()
	})
	require.NotContains(t, w.server.Log(), "reading every post again")

	w.retitles("Purged", func(edit func()) {
		link.Cut()
		edit()
		root(t, sql, "FLUSH BINARY LOGS")
		// A file stays until the server has noticed that its reader is gone.
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			_, err := sql.Root().Exec("PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY")
			require.NoError(t, err)
			logs, err := sql.Root().Query("SHOW BINARY LOGS")
			require.NoError(t, err)
			defer logs.Close()
			assert.True(t, logs.Next() && !logs.Next() && logs.Err() == nil, "one file is left")
		}, patience, 100*time.Millisecond)
		link.Restore()
	})
	assert.Contains(t, w.server.Log(), "reading every post again")
	w.retitles("Afterwards", atOnce)
}

func survivesRestarts(t *testing.T, sql *testserver.MySQL) {
	w := watch(t, site.Options{DatabaseURL: sql.NewDatabase(t), RedisURL: testserver.NewRedis(t, testserver.RedisOptions{}).URL()})
	w.retitles("While viewrank was down", func(edit func()) {
		w.server.Kill()
		edit()
		require.NoError(t, w.server.Start(t.Context()))
	})
	require.NoError(t, w.server.Pause())
	sql.Stop()
	require.NoError(t, sql.Start(t.Context()))
	w.exec("UPDATE posts SET title = 'After a crash of SQL' WHERE id = 1")
	// Only a touch raises the revision, however long the restart took.
	before := w.db.Read.Post.GetX(t.Context(), 1).Revision
	require.NoError(t, w.server.Resume())
	require.Eventually(t, func() bool { return w.db.Read.Post.GetX(t.Context(), 1).Revision > before }, patience, 10*time.Millisecond)
	w.retitles("Afterwards", atOnce)
	assert.NotContains(t, w.server.Log(), "reading every post again")
}

func waitsForASlowCommit(t *testing.T, sql *testserver.MySQL) {
	w := watch(t, site.Options{DatabaseURL: sql.NewDatabase(t)})
	w.retitles("Following", atOnce)
	// Replicas now get each transaction a second before it can be seen.
	root(t, sql, "SET GLOBAL sync_binlog = 0, binlog_group_commit_sync_delay = 1000000")
	w.shows(`{ post(slug: "new") { title } }`, "New", func() { w.exec(insertPost) })
	assert.Zero(t, w.db.Read.DeletedPost.Query().CountX(t.Context()))
}
