//go:build e2e && linux

package importing

import (
	"flag"
	"syscall"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

var (
	scaleRows   = flag.Int("rows", 20_000, "dated rows that TestScale imports")
	scalePosts  = flag.Int("posts", 2000, "posts that they are spread over")
	scaleDryRun = flag.Bool("dry-run", false, "make TestScale write no views")
)

// TestScale prints the time and the peak memory of an import into MySQL, and of its repeat.
func TestScale(t *testing.T) {
	s := site.New(t, site.Options{DatabaseURL: testserver.NewMySQL(t, testserver.MySQLOptions{}).NewDatabase(t)})
	measure := func(what string, args ...string) string {
		cmd := command(t, s, args...)
		start := time.Now()
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage)
		require.True(t, ok)
		t.Logf("%s of %d rows over %d posts: %.1f s, peak memory %d MB", what, *scaleRows, *scalePosts, time.Since(start).Seconds(), usage.Maxrss*1024/1e6)
		return string(output)
	}
	file, views := writeDays(t, *scaleRows, *scalePosts)
	if *scaleDryRun {
		posts, _ := writeDays(t, *scalePosts, *scalePosts)
		s.MustRun("import", posts, "--create")
		require.Contains(t, measure("dry run", "import", file, "--dry-run"), "Would import "+humanize.Comma(views)+" views")
		return
	}
	measure("import", "import", file, "--create")
	require.Contains(t, measure("repeat", "import", file), "Counts rose by 0 views, over")
	require.Equal(t, views, sum(site.StoredViews(t, s.OpenDB())))
	s.MustRun("check")
}
