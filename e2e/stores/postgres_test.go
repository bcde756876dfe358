//go:build e2e

package stores_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent/migrate"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestPostgres(t *testing.T) {
	t.Parallel()
	server := testserver.NewSQL(t, testserver.EnginePgBouncer)
	open := func(t *testing.T, url string) *database.DB {
		db, err := database.Open(t.Context(), database.Config{URL: url})
		require.NoError(t, err)
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	plain := "postgres://pooled@" + server.Addr() + "/postgres"

	t.Run("it makes its schema, with every column", func(t *testing.T) {
		db := open(t, plain+"?schema=My%22Site")
		for _, table := range migrate.Tables {
			var want, got []string
			for _, column := range table.Columns {
				want = append(want, column.Name)
			}
			var name string
			query := "SELECT column_name FROM information_schema.columns WHERE table_schema = 'My\"Site' AND table_name = '" + table.Name + "'"
			require.NoError(t, database.Each(t.Context(), db.Read, query, func() { got = append(got, name) }, &name))
			assert.ElementsMatch(t, want, got, table.Name)
		}
	})

	t.Run("another program's tables are left alone", func(t *testing.T) {
		_, err := database.Open(t.Context(), database.Config{URL: plain})
		assert.ErrorContains(t, err, "?schema=viewrank")
	})

	t.Run("nothing stays set on the pooler's connections", func(t *testing.T) {
		open(t, server.NewDatabase(t)).Read.Post.Query().CountX(t.Context())
		other, err := sql.Open("pgx", plain+"?default_query_exec_mode=exec")
		require.NoError(t, err)
		defer other.Close()
		for range 20 {
			var schema, wait string
			require.NoError(t, other.QueryRowContext(t.Context(), "SELECT current_schema(), current_setting('lock_timeout')").Scan(&schema, &wait))
			assert.Equal(t, []string{"public", "0"}, []string{schema, wait})
		}
	})

	t.Run("a newer database and a bad URL are refused", func(t *testing.T) {
		url := server.NewDatabase(t)
		_, err := open(t, url).Write.ExecContext(t.Context(), "INSERT INTO viewrank_migrations VALUES (999)")
		require.NoError(t, err)
		for address, cause := range map[string]string{
			url: "upgrade viewrank", "postgres://me:hunter2/@" + server.Addr(): "percent-encoded", "postgres://me:hunter2@" + server.Addr() + "/db?sslmode=always": "sslmode",
		} {
			_, err := database.Open(t.Context(), database.Config{URL: address})
			require.ErrorContains(t, err, cause)
			assert.NotContains(t, err.Error(), "hunter2")
		}
	})

	t.Run("text, dates and lists are as on the other databases", func(t *testing.T) {
		s := viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--database-url="+server.NewDatabase(t)))
		const body = "a\x00b \uFFFF0 '\\ 😀"
		s.Admin().Must(`mutation($body: String!) { upsertPosts(inputs: [
			{title: "Undated", status: DRAFT, body: $body, tags: ["b", "a c", "ab"]}, {title: "Dated", status: DRAFT, publishedAt: "1000-01-02T03:04:05.000006+01:00"}
		]) { id } }`, viewranktest.Vars{"body": body}, nil)
		var data struct{ Post struct{ Body string } }
		s.Admin().Must(`{ post(id: 1) { body } }`, nil, &data)
		assert.Equal(t, body, data.Post.Body)
		assert.JSONEq(t, `{"posts": {"nodes": [{"publishedAt": "1000-01-02T02:04:05.000006Z"}, {"publishedAt": null}]}, "tags": [{"name": "a c"}, {"name": "ab"}, {"name": "b"}]}`,
			s.Admin().Must(`{ posts(status: DRAFT) { nodes { publishedAt } } tags { name } }`, nil, nil))
	})
}
