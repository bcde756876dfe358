package released_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/cli"
	"github.com/viewrank/viewrank/viewranktest"
)

const (
	fixtures = "testdata/1"
	timezone = "--timezone=Asia/Shanghai"
)

// upgraded is a minute after the fixtures were made, so their boards and visits are current.
var upgraded = time.Date(2027, time.January, 5, 10, 20, 0, 0, time.UTC)

func TestSQLiteFolder(t *testing.T) {
	t.Parallel()
	assertWhole(t, serve(t, copyData(t, "sqlite")), "sqlite")
}

func TestSQLiteWithRedis(t *testing.T) {
	t.Parallel()
	server := serve(t, copyData(t, "sqlite-redis"), loadRedis(t, "sqlite-redis", miniredis.RunT(t).Addr()))
	assertBuffered(t, server)
	assertWhole(t, server, "sqlite-redis")
}

func TestBackup(t *testing.T) {
	t.Parallel()
	data := "--data-dir=" + t.TempDir()
	run(t, "restore", filepath.Join(fixtures, "site.backup"), data)
	assertWhole(t, serve(t, data), "sqlite")
}

func TestExport(t *testing.T) {
	t.Parallel()
	data := "--data-dir=" + t.TempDir()
	run(t, "import", filepath.Join(fixtures, "export.csv"), "--create", data)
	server := serve(t, data)
	assert.JSONEq(t, read(t, "counts.json"), server.Admin().Must(read(t, "counts.graphql"), nil, nil))
	assertSiteTotal(t, server, 0)
}

// assertSiteTotal expects the sum of the counts that the release gave, less the views still queued, and no readers.
func assertSiteTotal(t *testing.T, server *viewranktest.Server, queued int64) {
	t.Helper()
	var counts struct {
		Published, Drafts struct{ Nodes []struct{ ViewCount int64 } }
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, "counts.json")), &counts))
	var total int64
	for _, post := range append(counts.Published.Nodes, counts.Drafts.Nodes...) {
		total += post.ViewCount
	}
	require.Greater(t, total, int64(1000))
	assert.JSONEq(t, fmt.Sprintf(`{"site": {"viewCount": %d, "readerCount": 0}}`, total-queued), server.Admin().Must(`{ site { viewCount readerCount } }`, nil, nil))
}

// assertBuffered expects what only Redis holds to show before any flush.
func assertBuffered(t *testing.T, server *viewranktest.Server) {
	t.Helper()
	assertSiteTotal(t, server, 2) // in the parked call that Redis has not applied
	assert.JSONEq(t, `{"buffered": {"viewCount": 3}, "everywhere": {"viewCount": 132}, "rankings": [{"views": 53}, {"views": 11}, {"views": 8}]}`,
		server.Admin().Must(`{
			buffered: post(slug: "future-buffered") { viewCount }
			everywhere: post(slug: "博客/你好") { viewCount }
			rankings(period: DAY, limit: 3) { views }
		}`, nil, nil))
	assert.JSONEq(t, `{"sale": {"remaining": 1, "myOrder": {"status": "PENDING"}}}`,
		server.Reader("carol", "Carol").Must(`{ sale(id: 1) { remaining myOrder { status } } }`, nil, nil))
}

// assertWhole expects the answers that the release gave, and a site that goes on from there.
func assertWhole(t *testing.T, server *viewranktest.Server, fixture string) {
	t.Helper()
	admin := server.Admin()
	server.Flush()
	assertSiteTotal(t, server, 0)
	assert.JSONEq(t, read(t, "counts.json"), admin.Must(read(t, "counts.graphql"), nil, nil))
	assert.JSONEq(t, read(t, fixture, "details.json"), admin.Must(read(t, "details.graphql"), nil, nil))

	assert.JSONEq(t, `{"recordViews": [{"status": "DUPLICATE", "viewCount": 1011}, {"status": "COUNTED", "viewCount": 1012}]}`,
		admin.Must(`mutation { recordViews(views: [
			{slug: "go-generics", visitor: "inbox-0"}, {slug: "go-generics", visitor: "newcomer"}
		]) { status viewCount } }`, nil, nil))
	for _, claim := range [][2]string{{"韩梅梅", "ALREADY_CLAIMED"}, {"carol", "ALREADY_CLAIMED"}, {"erin", "CLAIMED"}, {"frank", "SOLD_OUT"}} {
		assert.JSONEq(t, `{"claim": {"status": "`+claim[1]+`"}}`,
			server.Reader(claim[0], claim[0]).Must(`mutation { claim(saleId: 1) { status } }`, nil, nil), claim[0])
	}
	assert.Equal(t, "10", server.CreatePost("Next"), "the deleted post's id is not used again")
}

// serve starts a server on the stores that the flags name, and no others.
func serve(t *testing.T, flags ...string) *viewranktest.Server {
	t.Helper()
	return viewranktest.New(t, viewranktest.At(upgraded), viewranktest.SQLAlone(), viewranktest.Flags(append(flags, timezone)...))
}

func run(t *testing.T, args ...string) {
	t.Helper()
	require.Zero(t, cli.Run(t.Context(), "", append(args, timezone), t.Output(), t.Output()))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(fixtures, filepath.Join(path...)))
	require.NoError(t, err)
	return string(text)
}

// copyData copies a fixture's SQLite folder, and returns the flag that names the copy.
func copyData(t *testing.T, fixture string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(fixtures, fixture, "data"))))
	return "--data-dir=" + dir
}

// quotedWord matches one word of a command in redis.txt, where a quote within a word is \x22.
var quotedWord = regexp.MustCompile(`"[^"]*"`)

// loadRedis runs a fixture's commands on a Redis, and returns the flag that names it.
func loadRedis(t *testing.T, fixture, address string) string {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: address})
	defer client.Close()
	for line := range strings.Lines(read(t, fixture, "redis.txt")) {
		var command []any
		for _, quoted := range quotedWord.FindAllString(line, -1) {
			word, err := strconv.Unquote(quoted)
			require.NoError(t, err, line)
			command = append(command, word)
		}
		require.NoError(t, client.Do(t.Context(), command...).Err(), line)
	}
	return "--redis-url=redis://" + address + "?timeout=1m"
}
