package cli_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/cli"
	"github.com/viewrank/viewrank/viewranktest"
)

// changedSite is a site on SQLite with a server and the commands.
type changedSite struct {
	*viewranktest.Server
	t   *testing.T
	dir string
}

func newChangedSite(t *testing.T, dir string) changedSite {
	t.Helper()
	return changedSite{viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.At(time.Date(2026, time.March, 5, 12, 0, 0, 0, time.UTC)), viewranktest.Flags("--data-dir="+dir)), t, dir}
}

func commandIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	require.Zero(t, cli.Run(t.Context(), "", append(args, "--data-dir="+dir), t.Output(), t.Output()))
}

func (s changedSite) importText(text string) {
	path := filepath.Join(s.t.TempDir(), "views.csv")
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	commandIn(s.t, s.dir, "import", "--create", path)
}

func (s changedSite) export(flags ...string) string {
	path := filepath.Join(s.t.TempDir(), "export.csv")
	commandIn(s.t, s.dir, append([]string{"export", path}, flags...)...)
	text, err := os.ReadFile(path)
	require.NoError(s.t, err)
	return string(text)
}

func (s changedSite) state() string {
	s.Flush()
	commandIn(s.t, s.dir, "check")
	return s.Admin().Must(`{
		site { viewCount readerCount days(from: "2026-03-01", to: "2026-03-05") { views readers duplicates unknown } }
		posts { nodes { ...all } } unlisted: posts(status: UNLISTED) { nodes { ...all } }
		postsByExternalId(externalIds: ["1", "2"]) { slug }
	} fragment all on Post { slug aliases url excerpt imageUrl viewCount history(from: "2026-03-01", to: "2026-03-02") { views } }`, nil, nil)
}

func TestImportsUndoNoMergeAndNoCorrection(t *testing.T) {
	t.Parallel()
	const (
		days   = "slug,external_id,date,views\na,1,2026-03-01,10\nb,2,2026-03-01,20\nb,2,2026-03-02,900\n"
		totals = "path,views\n/a/,100\n/c/,7\n"
	)
	s := newChangedSite(t, t.TempDir())
	s.importText(days)
	s.importText(totals)
	s.Visitor("ann").RecordView("1")
	s.Visitor("ann").RecordView("1")
	s.Visitor("ann").RecordView("9")
	s.Flush()
	files := []string{days, totals, s.export(), s.export("--totals")}
	assert.JSONEq(t, `{"mergePosts": {"viewCount": 1021}, "setViews": {"viewCount": 121}, "b": {"aliases": ["b"]}, "c": {"status": "UNLISTED"}}`, s.Admin().Must(`mutation {
		mergePosts(from: 1, into: 2) { viewCount }
		setViews(postId: 2, date: "2026-03-02", views: 0) { viewCount }
		b: updatePost(id: 2, input: {slug: "a", url: "https://example.com/a", imageUrl: "https://example.com/a.png", excerpt: "=1+1\n二"}) { aliases }
		c: updatePost(id: 3, input: {status: UNLISTED, aliases: ["x,y", "-z"]}) { status }
	}`, nil, nil))
	want := s.state()
	assert.Contains(t, want, `"viewCount":128,"readerCount":1`)
	export := s.export()
	for _, file := range append(files, export, "slug,date,views\nb,2026-03-02,5000\n") {
		s.importText(file)
		assert.JSONEq(t, want, s.state(), file)
	}

	moved := newChangedSite(t, t.TempDir())
	for _, file := range []string{export, export, "slug,date,views\nb,2026-03-02,5000\n"} {
		moved.importText(file)
		assert.JSONEq(t, want, moved.state(), "on another site")
	}

	backup, dir := filepath.Join(t.TempDir(), "site.backup"), t.TempDir()
	commandIn(t, s.dir, "backup", backup)
	commandIn(t, dir, "restore", backup)
	restored := newChangedSite(t, dir)
	restored.importText(days)
	assert.JSONEq(t, want, restored.state(), "restored")
}

func TestANewerTotalDoesNotBringACorrectedDayBack(t *testing.T) {
	t.Parallel()
	s := newChangedSite(t, t.TempDir())
	s.importText("slug,date,views\na,2026-03-01,300\na,,310\nb,,5\n")
	s.Admin().Must(`mutation {
		setViews(postId: 1, date: "2026-03-01", views: 0) { id } mergePosts(from: 2, into: 1) { id }
		dropped: updatePost(id: 1, input: {aliases: []}) { id } givenAgain: updatePost(id: 1, input: {aliases: ["b"]}) { id }
	}`, nil, nil)
	s.importText("slug,date,views\na,2026-03-01,900\na,,920\nb,,5\n")
	assert.Contains(t, s.state(), `"viewCount":25,"readerCount":0`)
}
