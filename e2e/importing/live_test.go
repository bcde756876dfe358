//go:build e2e

package importing

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

const (
	posts, rows   = 100, 60_000
	flushInterval = 2 * time.Second
)

func newSite(t *testing.T, mysql bool) *site.Site {
	t.Helper()
	options := site.Options{Flags: []string{"--flush-interval", flushInterval.String(), "--dedupe-window=0"}}
	if mysql {
		options.DatabaseURL = testserver.NewMySQL(t, testserver.MySQLOptions{}).NewDatabase(t)
		options.RedisURL = testserver.NewRedis(t, testserver.RedisOptions{}).URL()
	}
	return site.New(t, options)
}

// traffic records views until stop is called, which returns how many were counted at once and how many were queued.
func traffic(t *testing.T, server *site.Server, ids []string) (stop func() (counted, queued int64)) {
	var group errgroup.Group
	var stopped atomic.Bool
	var counted, queued atomic.Int64
	for range 4 {
		group.Go(func() error {
			for i := 0; !stopped.Load(); i++ {
				var data struct{ RecordView struct{ Status string } }
				err := server.Anonymous().Query(t.Context(), `mutation($id: ID) { recordView(postId: $id) { status } }`, site.Vars{"id": ids[i%len(ids)]}, &data)
				switch status := data.RecordView.Status; {
				case err != nil:
					return err
				case status == "COUNTED":
					counted.Add(1)
				case status == "QUEUED":
					queued.Add(1)
				default:
					return fmt.Errorf("a view was answered %s", status)
				}
				time.Sleep(5 * time.Millisecond)
			}
			return nil
		})
	}
	return func() (int64, int64) {
		stopped.Store(true)
		require.NoError(t, group.Wait())
		return counted.Load(), queued.Load()
	}
}

// boardSums adds up the live all-time board, a summed range and the site's history.
func boardSums(ctx context.Context, server *site.Server) (sums [3]int64, err error) {
	var data struct{ All, Range, History []struct{ Views int64 } }
	now := time.Now().UTC()
	err = server.Admin().Query(ctx, `query($from: Date!, $to: Date!) {
		all: rankings(period: ALL_TIME, limit: 100) { views }
		range: rankingsBetween(from: $from, to: $to, limit: 100) { views }
		history: siteHistory(from: $from, to: $to) { views } }`,
		site.Vars{"from": now.AddDate(0, 0, -rows/posts-1).Format(time.DateOnly), "to": now.Format(time.DateOnly)}, &data)
	for i, board := range [][]struct{ Views int64 }{data.All, data.Range, data.History} {
		for _, entry := range board {
			sums[i] += entry.Views
		}
	}
	return sums, err
}

// awaitBoards waits for every board to add up to want, and logs how long that took.
func awaitBoards(t *testing.T, server *site.Server, want int64, since time.Time) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		sums, err := boardSums(t.Context(), server)
		assert.NoError(c, err)
		assert.Equal(c, [3]int64{want, want, want}, sums)
	}, 30*time.Second, 50*time.Millisecond)
	t.Logf("the boards were exact after %.2f flush intervals", time.Since(since).Seconds()/flushInterval.Seconds())
}

func TestAnImportUnderLiveTrafficLosesNoView(t *testing.T) {
	for name, mysql := range map[string]bool{"SQLite alone": false, "MySQL and Redis": true} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, mysql)
			server := s.Start()
			ids := server.CreatePosts(posts)
			file, imported := writeDays(t, rows, posts)
			_, err := boardSums(t.Context(), server) // so that caches hold the old answers
			require.NoError(t, err)
			reloads := server.Metrics()["viewrank_board_rebuilds_total"]

			stop := traffic(t, server, ids)
			s.MustRun("import", file)
			finished := time.Now()
			counted, queued := stop()
			t.Logf("%d views were counted and %d queued during the import", counted, queued)
			require.Positive(t, counted)
			awaitBoards(t, server, imported+counted+queued, finished)
			if mysql {
				require.EventuallyWithT(t, func(c *assert.CollectT) {
					assert.InDelta(c, reloads+1, server.Metrics()["viewrank_board_rebuilds_total"], 0)
				}, 10*time.Second, 50*time.Millisecond)
			}
			s.MustRun("check")

			// The export takes in the views that wait in Redis, and importing it changes nothing.
			server.Anonymous().Must(t, `mutation { recordView(slug: "post-0") { status } }`, nil, nil)
			export := filepath.Join(t.TempDir(), "export.csv")
			s.MustRun("export", export)
			assert.Contains(t, s.MustRun("import", export), "Counts rose by 0 views, over")
			empty := site.New(t, site.Options{})
			empty.MustRun("import", export, "--create")
			assert.Equal(t, imported+counted+queued+1, sum(site.StoredViews(t, empty.OpenDB())))
			assert.Equal(t, withoutOrigins(t, export), withoutOrigins(t, exportOf(t, empty)))
		})
	}
}

func exportOf(t *testing.T, s *site.Site) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "export.csv")
	s.MustRun("export", path)
	return path
}

func withoutOrigins(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return slices.Collect(strings.Lines(regexp.MustCompile(`,p\d+-\w+,`).ReplaceAllString(string(text), ",")))
}

func TestAKilledImportCanBeRunAgain(t *testing.T) {
	s := newSite(t, true)
	server, db := s.Start(), s.OpenDB()
	file, imported := writeDays(t, rows, posts)

	killed := command(t, s, "import", file, "--create")
	require.NoError(t, killed.Start())
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		begun, err := db.Read.ImportedTotal.Query().Exist(t.Context())
		assert.NoError(c, err)
		assert.True(c, begun)
	}, time.Minute, 5*time.Millisecond)
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	require.Less(t, sum(site.StoredViews(t, db)), imported)

	s.MustRun("import", file, "--create")
	awaitBoards(t, server, imported, time.Now())
	s.MustRun("check")
}

func TestARestoredSiteKnowsItsImportsAndItsOwnExport(t *testing.T) {
	original, restored := newSite(t, false), newSite(t, true)
	file, _ := writeDays(t, 1000, posts)
	original.MustRun("import", file, "--create")
	original.Start().Anonymous().Must(t, `mutation { recordView(slug: "post-0") { status } }`, nil, nil)
	export, backup := exportOf(t, original), filepath.Join(t.TempDir(), "backup")
	original.MustRun("backup", backup)
	restored.MustRun("restore", backup)

	assert.Contains(t, restored.MustRun("import", export), "Counts rose by 0 views, over")
	assert.Contains(t, restored.MustRun("import", file), "Counts rose by 0 views, over")
}
