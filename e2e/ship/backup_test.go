//go:build e2e

// Package ship_test moves a site between databases, and installs viewrank as its users do.
package ship_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

const (
	fixture = "../../internal/transfer/backup/testdata/migration-2.backup"
	zone    = "--timezone=Asia/Shanghai"
)

const postFields = `fragment P on Post {
	id externalId slug title body status createdAt publishedAt updatedAt viewCount author { id name } tags { id name }
}`

// answers asks every query of the API. Trending's scores are left out, since they fall while the test runs.
func answers(t *testing.T, server *site.Server) (all []string) {
	ask := func(query string, vars site.Vars, into any) {
		var data json.RawMessage
		server.Admin().Must(t, query, vars, &data)
		if all = append(all, string(data)); into != nil {
			require.NoError(t, json.Unmarshal(data, into))
		}
	}
	var index struct {
		Site  struct{ Today string }
		Tags  []struct{ Name string }
		Posts struct{ Nodes []struct{ ID, Slug string } }
	}
	ask(`{ site { timezone today } tags { id name } user(id: 1) { id name }
		posts(first: 100) { totalCount pageInfo { endCursor } nodes { ...P } }
		drafts: posts(status: DRAFT) { nodes { ...P } } byAuthor: posts(authorId: 1) { nodes { id } } }`+postFields, nil, &index)
	require.NotEmpty(t, index.Posts.Nodes)
	today, err := time.Parse(time.DateOnly, index.Site.Today)
	require.NoError(t, err)
	from, to := today.AddDate(0, 0, -360).Format(time.DateOnly), index.Site.Today

	ask(`query($from: Date!, $to: Date!) { siteHistory(from: $from, to: $to) { date views } }`, site.Vars{"from": from, "to": to}, nil)
	ask(`{ sales { ...S } sale(id: 1) { ...S } }
		fragment S on Sale { id title stock remaining startsAt endsAt post { id } orders { nodes { subject status claimedAt } } }`, nil, nil)
	for _, post := range index.Posts.Nodes {
		ask(`query($id: ID, $slug: String!, $from: Date!, $to: Date!) { postsBySlug(slugs: [$slug]) { id } post(id: $id) {
			history(from: $from, to: $to) { views } ranking(period: YEAR) { rank views }
			comments { totalCount nodes { id body createdAt author { id name } } } } }`,
			site.Vars{"id": post.ID, "slug": post.Slug, "from": from, "to": to}, nil)
	}
	tags := []*string{nil}
	for _, tag := range index.Tags {
		tags = append(tags, &tag.Name)
	}
	for _, tag := range tags {
		ask(`query($tag: String, $from: Date!, $to: Date!) { posts(tag: $tag) { nodes { id } } trending(tag: $tag) { rank post { id } }
			rankingsBetween(from: $from, to: $to, tag: $tag) { rank views post { id } } }`, site.Vars{"tag": tag, "from": from, "to": to}, nil)
		for _, period := range strings.Fields("DAY WEEK MONTH YEAR ALL_TIME LAST_7_DAYS LAST_30_DAYS") {
			ask(`query($period: Period!, $tag: String, $date: Date) {
				now: rankings(period: $period, tag: $tag, limit: 100) { rank views post { id } }
				then: rankings(period: $period, tag: $tag, date: $date) { rank views post { id } } }`,
				site.Vars{"period": period, "tag": tag, "date": today.AddDate(0, 0, -100).Format(time.DateOnly)}, nil)
		}
	}
	return all
}

var ownToEachCopy = regexp.MustCompile(`"created":"[^"]+"|(?m)^\[1,"[A-Z2-7]{26}"`)

// contents returns a backup's text, without when it was made and the site's identity.
func contents(t *testing.T, path string) string {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	require.NoError(t, err)
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	return ownToEachCopy.ReplaceAllString(string(text), "")
}

func backUp(t *testing.T, s *site.Site, flags ...string) string {
	path := filepath.Join(t.TempDir(), "site.backup")
	s.MustRun(append([]string{"backup", path}, flags...)...)
	return path
}

func createPost(t *testing.T, server *site.Server) int {
	var data struct{ CreatePost struct{ ID string } }
	server.Admin().Must(t, `mutation { createPost(input: {title: "One more"}) { id } }`, nil, &data)
	id, err := strconv.Atoi(data.CreatePost.ID)
	require.NoError(t, err)
	return id
}

func TestMovingASite(t *testing.T) {
	mysql := testserver.NewMySQL(t, testserver.MySQLOptions{})
	mariaDB := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: true})
	postgres, pooled := testserver.NewSQL(t, testserver.EnginePostgres), testserver.NewSQL(t, testserver.EnginePgBouncer)
	on := func(t *testing.T, sql testserver.SQL) *site.Site {
		options := site.Options{Flags: []string{zone}}
		if sql != nil {
			options.DatabaseURL, options.RedisURL = sql.NewDatabase(t), testserver.NewRedis(t, testserver.RedisOptions{}).URL()
		}
		return site.New(t, options)
	}

	demo, dir := on(t, nil), t.TempDir()
	require.NoError(t, demo.Start("--demo", "--data-dir", dir).Stop(t.Context()))
	demoFile := backUp(t, demo, "--demo", "--data-dir", dir)
	// Served without --demo, it gets no more views.
	want := answers(t, demo.Start("--data-dir", filepath.Join(dir, "demo")))

	for name, server := range map[string]testserver.SQL{"MySQL": mysql, "PostgreSQL": postgres, "PgBouncer": pooled} {
		t.Run("the demo gives the same answers on "+name+" with Redis", func(t *testing.T) {
			target := on(t, server)
			target.MustRun("restore", demoFile)
			running := target.Start()
			assert.Equal(t, want, answers(t, running))
			assert.Equal(t, contents(t, demoFile), contents(t, backUp(t, target)))
			target.MustRun("check")
			assert.Greater(t, createPost(t, running), 36, "ids go on from the backup's")
		})
	}

	t.Run("a server that runs on the target takes up the restored site", func(t *testing.T) {
		target := on(t, mariaDB)
		server := target.Start()
		target.MustRun("restore", demoFile)
		assert.Equal(t, want, answers(t, server))
	})

	t.Run("a killed restore shows nothing and can be run again", func(t *testing.T) {
		target := on(t, mysql)
		db := target.OpenDB()
		// The restore will wait here, with the posts written and the boards to come.
		obstacle, err := db.Write.Tx(t.Context())
		require.NoError(t, err)
		_, err = obstacle.ExecContext(t.Context(), "DELETE FROM view_days")
		require.NoError(t, err)
		binary, err := testserver.Binary()
		require.NoError(t, err)
		restore := exec.CommandContext(t.Context(), binary, target.Flags("restore", demoFile)...)
		require.NoError(t, restore.Start())
		require.Eventually(t, func() bool {
			const waiting = "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'INSERT INTO `view_days`%'"
			return mysql.Root().QueryRowContext(t.Context(), waiting).Scan(new(int)) == nil
		}, time.Minute, 20*time.Millisecond)
		require.NoError(t, restore.Process.Kill())
		require.Error(t, restore.Wait())
		require.NoError(t, obstacle.Rollback())

		assert.Zero(t, db.Read.Post.Query().CountX(t.Context()))
		target.MustRun("restore", demoFile)
		assert.Equal(t, contents(t, demoFile), contents(t, backUp(t, target)))
	})

	t.Run("every direction keeps all rows and spent ids", func(t *testing.T) {
		path, first := fixture, ""
		var last *site.Site
		for _, sql := range []testserver.SQL{nil, mysql, mariaDB, nil, postgres, mysql, pooled, mariaDB, mysql, nil, pooled, postgres, nil} {
			last = on(t, sql)
			last.MustRun("restore", path)
			if path = backUp(t, last); first == "" {
				first = contents(t, path)
			}
			require.Equal(t, first, contents(t, path))
		}
		assert.Equal(t, 5, createPost(t, last.Start()), "post 4 was deleted")
	})

	t.Run("an id spent since the last backup is not reused", func(t *testing.T) {
		from, to := on(t, mysql), on(t, mariaDB)
		from.MustRun("restore", fixture)
		backUp(t, from) // MySQL would now keep its figures for a day.
		server := from.Start()
		spent := createPost(t, server)
		server.Admin().Must(t, `mutation($id: ID!) { deletePost(id: $id) }`, site.Vars{"id": spent}, nil)
		to.MustRun("restore", backUp(t, from))
		assert.Equal(t, spent+1, createPost(t, to.Start()))
	})

	t.Run("a backup under traffic is one snapshot", func(t *testing.T) {
		from := on(t, mysql)
		from.MustRun("restore", demoFile)
		server := from.Start("--flush-interval=10ms", "--dedupe-window=0")
		const view = `mutation { recordView(postId: 1) { viewCount } }`
		var before struct{ RecordView struct{ ViewCount int64 } }
		server.Anonymous().Must(t, view, nil, &before)
		require.NotZero(t, before.RecordView.ViewCount)
		go func() {
			for t.Context().Err() == nil {
				_ = server.Anonymous().Query(t.Context(), view, nil, nil)
			}
		}()
		to := on(t, nil)
		to.MustRun("restore", backUp(t, from))
		to.MustRun("check")
		assert.GreaterOrEqual(t, site.StoredViews(t, to.OpenDB())["1"], before.RecordView.ViewCount)
	})
}
