//go:build e2e

package importing

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

// writeDays writes a Plausible export of the posts post-0, post-1 and so on, on
// each day up to today, and returns its path and the sum of its views.
func writeDays(t *testing.T, rows, posts int) (path string, views int64) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "imported_pages.csv")
	file, err := os.Create(path)
	require.NoError(t, err)
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, `"date","hostname","page","visits","visitors","pageviews"`)
	today := time.Now().UTC()
	for row := range rows {
		day, n := today.AddDate(0, 0, row/posts-(rows-1)/posts), 1+row*7919%97
		fmt.Fprintf(out, "%q,\"example.com\",\"/post-%d/\",1,1,%d\n", day.Format(time.DateOnly), row%posts, n)
		views += int64(n)
	}
	require.NoError(t, out.Flush())
	require.NoError(t, file.Close())
	return path, views
}

// command prepares a run whose process the test needs to reach.
func command(t *testing.T, s *site.Site, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := testserver.Binary()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), binary, s.Flags(args...)...)
	cmd.Env = []string{"TMPDIR=" + t.TempDir()}
	return cmd
}

func sum(views map[string]int64) (total int64) {
	for _, n := range views {
		total += n
	}
	return total
}
