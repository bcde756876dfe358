package backup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/cli"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transfer/backup"
	"github.com/viewrank/viewrank/viewranktest"
)

// fixture was written at migration 2, and every later version must restore it. Never write it again.
const fixture = "testdata/migration-2.backup"

const inShanghai = "--timezone=Asia/Shanghai"

// place is where a site keeps its data.
type place []string

func newPlace(t *testing.T, flags ...string) place {
	return append(place{"--data-dir", filepath.Join(t.TempDir(), "data")}, flags...)
}

func (p place) dir() string { return p[1] }

func (p place) serve(t *testing.T, flags ...string) *viewranktest.Server {
	return viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.At(time.Now()), viewranktest.Flags(slices.Concat(p, flags)...))
}

func (p place) must(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	require.Zero(t, cli.Run(t.Context(), "", slices.Concat(args, p), &out, &out), out.String())
	return out.String()
}

func (p place) refuse(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	require.Equal(t, 1, cli.Run(t.Context(), "", slices.Concat(args, p), &out, &out), out.String())
	return out.String()
}

func (p place) backup(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "site.backup")
	p.must(t, "backup", path)
	return path
}

// withRedis returns a place, and a server there whose Redis outlives the test's use of it.
func withRedis(t *testing.T) (place, *viewranktest.Server) {
	p := newPlace(t)
	server := viewranktest.New(t, viewranktest.At(time.Now()), viewranktest.Flags(p...))
	return append(p, "--redis-url=redis://"+server.Redis.Addr()), server
}

func counts(server *viewranktest.Server) string {
	return server.Admin().Must(`{ rankings(period: ALL_TIME) { views post { title viewCount } } }`, nil, nil)
}

func board(title string, views int) string {
	return fmt.Sprintf(`{"rankings":[{"views":%d,"post":{"title":%q,"viewCount":%[1]d}}]}`, views, title)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func write(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func unpack(t *testing.T, path string) string {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(read(t, path)))
	require.NoError(t, err)
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	return string(text)
}

func pack(t *testing.T, text string) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, text)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return packed.Bytes()
}

func TestTheOldestBackupStillRestores(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	assert.Contains(t, p.must(t, "restore", fixture), "--timezone Asia/Shanghai")
	p.must(t, "check", inShanghai)
	server := p.serve(t, inShanghai)
	assert.JSONEq(t, string(read(t, "testdata/answer.json")), server.Admin().Must(string(read(t, "testdata/query.graphql")), nil, nil))
	assert.Equal(t, "5", server.CreatePost("New"), "post 4 was deleted, and its tombstone is gone")
}

func TestBackupKeepsTheStoredTimeZone(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.serve(t, inShanghai)
	assert.Contains(t, unpack(t, p.backup(t)), `"timezone":"Asia/Shanghai"`)
}

func TestBackupHoldsTheViewsThatWaitInRedis(t *testing.T) {
	t.Parallel()
	from, server := withRedis(t)
	id := server.CreatePost("A")
	server.Visitor("one").RecordView(id)
	require.Zero(t, server.StoredViews(id))
	path := from.backup(t)

	to := newPlace(t)
	to.must(t, "restore", path)
	assert.JSONEq(t, board("A", 1), counts(to.serve(t)))

	server.Redis.Close()
	earlier := read(t, path)
	assert.Contains(t, from.refuse(t, "backup", path), "unset redis-url")
	assert.Equal(t, earlier, read(t, path))
}

func TestBackupIsPrivateAndReplacesOnlyABackup(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.serve(t).CreatePost("A")
	path := p.backup(t)
	p.must(t, "backup", path)
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	if info, err := files[0].Info(); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	assert.Contains(t, p.refuse(t, "backup", filepath.Join(p.dir(), database.SQLiteFile)), "exists and is not a backup")
	assert.Contains(t, p.refuse(t, "backup", p.dir()), "exists and is not a backup")
}

func TestBackupRefusesAPlaceWithNoSite(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	assert.Contains(t, p.refuse(t, "backup", filepath.Join(t.TempDir(), "file")), "there is no site")
	assert.NoDirExists(t, p.dir())
}

func TestBadFilesAreRefusedWithNothingWritten(t *testing.T) {
	t.Parallel()
	whole, text := read(t, fixture), unpack(t, fixture)
	edited := func(old, replacement string) []byte {
		require.Contains(t, text, old)
		return pack(t, strings.Replace(text, old, replacement, 1))
	}
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":           {nil, "not a viewrank backup"},
		"a spreadsheet":   {[]byte("slug,views\n"), "not a viewrank backup"},
		"other JSON":      {pack(t, "{}\n"), "not a viewrank backup"},
		"no checksum":     {whole[:len(whole)-8], "cut short"},
		"a missing end":   {pack(t, strings.TrimSuffix(text, "[]\n")), "cut short"},
		"two in one":      {slices.Concat(whole, whole), "goes on after"},
		"later format":    {edited(`"version":1`, `"version":2`), "upgrade viewrank"},
		"later migration": {edited(`"migration":2`, `"migration":9999`), "upgrade viewrank"},
		"unknown table":   {edited(`"name":"tags"`, `"name":"labels"`), `no table "labels"`},
		"unknown column":  {edited(`"slug_key"`, `"key"`), `no column "key"`},
		"a short row":     {edited(`[1,"Go","go"]`, `[1,"Go"]`), "2 values for 3 columns"},
		"a wrong type":    {edited(`[1,"Go","go"]`, `["one","Go","go"]`), "in tags"},
	} {
		p := newPlace(t)
		assert.Contains(t, p.refuse(t, "restore", write(t, c.file)), c.want, name)
		assert.NoDirExists(t, p.dir(), name)
	}
}

func TestEveryCutAndEveryChangedByteIsNoticed(t *testing.T) {
	t.Parallel()
	const gzipHeader = 10 // says nothing about the contents
	whole, path := read(t, fixture), filepath.Join(t.TempDir(), "file")
	for at := gzipHeader; at < len(whole); at++ {
		changed := slices.Clone(whole)
		changed[at] ^= 0xff
		for _, data := range [][]byte{whole[:at], changed} {
			require.NoError(t, os.WriteFile(path, data, 0o600))
			_, err := backup.Open(t.Context(), path)
			require.Error(t, err, "byte %d", at)
		}
	}
}

func TestAFailedRestoreLeavesNothingAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	tag := `[1,"Go","go"]` + "\n"
	twice := write(t, pack(t, strings.Replace(unpack(t, fixture), tag, tag+tag, 1)))
	assert.Contains(t, p.refuse(t, "restore", twice), "restoring tags")

	db, err := database.Open(t.Context(), database.Config{DataDir: p.dir()})
	require.NoError(t, err)
	defer db.Close()
	assert.Zero(t, db.Read.Post.Query().CountX(context.Background()), "posts come before tags")
	p.must(t, "restore", fixture)
	assert.Equal(t, 3, db.Read.Post.Query().CountX(context.Background()))
}

func TestRestoreRefusesADatabaseInUse(t *testing.T) {
	t.Parallel()
	p := newPlace(t, inShanghai)
	server := p.serve(t)
	server.CreatePost("Mine")
	assert.Contains(t, p.refuse(t, "restore", fixture), "not empty")
	assert.Equal(t, "2", server.CreatePost("Also mine"))
}

func TestRestoreRefusesAServerInAnotherTimeZone(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.serve(t)
	assert.Contains(t, p.refuse(t, "restore", fixture), "--timezone Asia/Shanghai")
}

func TestAServerThatRunsOnTheTargetGoesOnWithTheRestoredSite(t *testing.T) {
	t.Parallel()
	from := newPlace(t)
	original := from.serve(t)
	id := original.CreatePost("A")
	original.AddViews(id, original.Now(), 7)

	to, server := withRedis(t)
	require.JSONEq(t, `{"rankings":[]}`, counts(server))
	to.must(t, "restore", from.backup(t))
	assert.JSONEq(t, board("A", 7), counts(server))
	assert.Equal(t, viewranktest.View{Status: "COUNTED", ViewCount: 8}, server.Visitor("one").RecordView(id))
	server.Flush()
	assert.EqualValues(t, 8, server.StoredViews(id))
}

func TestWhatRedisHoldsOfTheOriginalNeverReachesTheCopy(t *testing.T) {
	t.Parallel()
	from, original := withRedis(t)
	id := original.CreatePost("A")
	original.Visitor("one").RecordView(id)
	path := from.backup(t)
	rename := func(server *viewranktest.Server, title string) {
		server.Admin().Must(`mutation($id: ID!, $title: String) { updatePost(id: $id, input: {title: $title}) { title } }`,
			viewranktest.Vars{"id": id, "title": title}, nil)
	}
	original.Visitor("two").RecordView(id)
	rename(original, "Later")

	to := newPlace(t, "--redis-url=redis://"+original.Redis.Addr())
	assert.Contains(t, to.refuse(t, "restore", path), "--reset-redis")
	assert.JSONEq(t, board("Later", 2), counts(original), "a refused restore leaves Redis alone")

	to.must(t, "restore", path, "--reset-redis")
	restored := to.serve(t)
	assert.JSONEq(t, board("A", 1), counts(restored))
	rename(restored, "Same revision")
	assert.JSONEq(t, board("Same revision", 1), counts(restored))
	assert.NotEqual(t, "COUNTED", original.Visitor("three").RecordView(id).Status)
	restored.Flush()
	assert.EqualValues(t, 1, restored.StoredViews(id))
}
