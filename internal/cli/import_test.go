package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/cli"
)

func TestImportAndExport(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run := func(code int, args ...string) string {
		t.Helper()
		var output strings.Builder
		require.Equal(t, code, cli.Run(t.Context(), "test", append(args, "--data-dir", dir), &output, &output), output.String())
		return output.String()
	}
	source, target := filepath.Join(dir, "in.csv"), filepath.Join(dir, "out.csv")
	require.NoError(t, os.WriteFile(source, []byte("date,page,views\n03/04/2025,/a,1200\n03/04/2025,(not set),1\n"), 0o600))

	assert.Contains(t, run(1, "import", source), "or pass --create to begin one")
	assert.Contains(t, run(0, "import", source, "--date-order=dmy", "--dry-run"), "There is no site here yet")
	assert.Contains(t, run(1, "import", source, "--create"), `line 2: date "03/04/2025" is ambiguous: pass --date-order=dmy`)
	assert.Equal(t, `Read 2 rows: post from "page", views from "views", date from "date".
Skipped 2 rows with 1,201 views:
  "/a": no such post (1,200 views; line 2)
  and 1 more name; --list=2 shows them
Pass --create to make the posts that are unknown.
Counts rose by 0 views, over 0 posts.
`, run(0, "import", source, "--date-order=dmy", "--list=1"))
	assert.Contains(t, run(0, "import", source, "--date-order=dmy", "--create", "--dry-run"), "Would make 1 post.")
	assert.Contains(t, run(0, "import", source, "--date-order=dmy", "--create"), "Counts rose by 1,200 views, over 1 post.")

	assert.Contains(t, run(0, "export"), "\n/a,,2025-04-03,1200,")
	assert.NotContains(t, run(0, "export", "--totals"), "2025-04-03")
	run(0, "export", target, "--totals")
	assert.Contains(t, run(0, "export", target), "Wrote 1 post and 1 daily amount")
	assert.Contains(t, run(0, "import", target), "Counts rose by 0 views")
	assert.Contains(t, run(1, "export", source), "is not an earlier export")
	assert.Contains(t, run(1, "export", dir), "is not a plain file")
}

func TestImportSaysHowItReadAFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run := func(code int, text string, flags ...string) string {
		t.Helper()
		file := filepath.Join(dir, "in.csv")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		var output strings.Builder
		args := append([]string{"import", file, "--create", "--dry-run", "--data-dir", dir}, flags...)
		require.Equal(t, code, cli.Run(t.Context(), "test", args, &output, &output), output.String())
		return output.String()
	}
	const hosts, spans = "url,views\nhttps://example.org/a,3\nhttps://store.example.org/a,40\n", "page,span,views\n/a,day,1\n/A,year,2\n"
	assert.Contains(t, run(1, hosts), "pass --site-url")
	assert.Contains(t, run(0, hosts, "--site-url=https://example.org"), `"https://store.example.org/a": not a host of site-url (40 views; line 3)`)
	assert.Contains(t, run(0, hosts, "--all-hosts"), "rise by 43 views")
	assert.Contains(t, run(1, hosts, "--part=a.csv"), "--part is for an archive")
	assert.Contains(t, run(1, spans), "pass --sum")
	assert.Contains(t, run(0, spans, "--sum"), "Merged paths that differ only in letter case:\n  \"/a\", \"/A\"\n")
	assert.Contains(t, run(0, "id,type,period,count\n1,3,2025,5\n1,4,total,5\n"), `Read 2 rows from Post Views Counter: external id from "id", views from "count", date from "period".
Left out 1 row: weeks, months and years.
`)
}
