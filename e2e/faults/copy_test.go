//go:build e2e

package faults_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
)

const refusedRedis = "viewrank: redis-prefix: "

// dump copies every table of a database to a new one, and returns its URL.
func dump(t *testing.T, from string) string {
	t.Helper()
	to := sqlServer.NewDatabase(t)
	copyTables(t, from, to)
	return to
}

func copyTables(t *testing.T, from, to string) {
	t.Helper()
	require.NoError(t, sqlServer.Copy(t.Context(), from, to))
}

// assertRefused expects that neither a server nor any command runs with these flags.
func (tr *trial) assertRefused(flags ...string) {
	t := tr.t
	t.Helper()
	process, err := testserver.StartProcess(t.Context(), testserver.ProcessOptions{Args: tr.site.Flags(flags...)})
	if !assert.ErrorContains(t, err, refusedRedis, "serve") && err == nil {
		t.Cleanup(process.Close)
	}
	dir := t.TempDir()
	views := filepath.Join(dir, "views.csv")
	require.NoError(t, os.WriteFile(views, []byte("slug,views\npost-0,5\n"), 0o600))
	for _, command := range [][]string{{"flush"}, {"rebuild"}, {"check"}, {"export"}, {"backup", filepath.Join(dir, "backup")}, {"import", views}} {
		result := tr.site.Run(append(command, flags...)...)
		assert.Equal(t, 1, result.Code, command[0])
		assert.Contains(t, result.Stderr, refusedRedis, command[0])
	}
}

func (tr *trial) awaitRefusal(server *site.Server) {
	tr.t.Helper()
	tr.await("the copy to be refused", func() bool { return strings.Contains(server.Log(), refusedRedis) })
}

func TestADumpIsRefused(t *testing.T) {
	t.Parallel()
	original, redis := sqlServer.NewDatabase(t), testserver.NewRedis(t, testserver.RedisOptions{})
	tr := newTrial(t, site.Options{DatabaseURL: original, RedisURL: redis.URL()}, 2, countEveryView)
	epoch := tr.position().Epoch
	tr.startLoad()
	tr.awaitFlushes(3)
	staging := "--database-url=" + dump(t, original)
	tr.assertRefused(staging)
	tr.site.MustRun("rebuild", staging, "--redis-prefix=staging")
	tr.assertExact()
	tr.assertLive()
	assert.Equal(t, epoch, tr.position().Epoch)
}

func TestACopiedFolderIsRefusedWhileTheOriginalRuns(t *testing.T) {
	t.Parallel()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	tr := newTrial(t, site.Options{RedisURL: redis.URL()}, 1, countEveryView)
	// The site is idle, so the copy lacks nothing.
	dir := t.TempDir()
	_, err := tr.db.Write.ExecContext(t.Context(), "VACUUM INTO ?", filepath.Join(dir, database.SQLiteFile))
	require.NoError(t, err)
	tr.assertRefused("--data-dir", dir)
	tr.send(100, tr.servers[0])
	tr.assertExact()

	require.NoError(t, tr.servers[0].Stop(t.Context()))
	tr.site.Start("--data-dir", dir)
	assert.Contains(t, tr.site.Run("flush").Stderr, refusedRedis, "the first to arrive holds Redis")
}

func TestACopyThatReachesRedisLateIsRefused(t *testing.T) {
	t.Parallel()
	for _, wiped := range []bool{false, true} {
		t.Run(fmt.Sprint("wiped=", wiped), func(t *testing.T) {
			t.Parallel()
			original, redis := sqlServer.NewDatabase(t), testserver.NewRedis(t, testserver.RedisOptions{})
			tr := newTrial(t, site.Options{DatabaseURL: original, RedisURL: redis.URL()}, 1, countEveryView)
			link := testserver.NewProxy(t, testserver.ProxyOptions{Target: redis.Addr()})
			link.Cut()
			staging := tr.site.Start("--database-url", dump(t, original), "--redis-url", link.Reroute(redis.URL()))
			if wiped {
				epoch := tr.position().Epoch
				redis.Stop()
				link.Restore()
				require.NoError(t, redis.Start(t.Context()))
				tr.await("a new epoch", func() bool { return tr.position().Epoch != epoch })
			}
			epoch := tr.position().Epoch
			tr.startLoad()
			tr.awaitFlushes(3)
			link.Restore()
			tr.awaitRefusal(staging)
			tr.assertExact()
			assert.Equal(t, epoch, tr.position().Epoch)
		})
	}
}

func TestACopyWaitsWhileTheOriginalsSQLIsDown(t *testing.T) {
	t.Parallel()
	original, redis := sqlServer.NewDatabase(t), testserver.NewRedis(t, testserver.RedisOptions{})
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: sqlServer.Addr()})
	tr := newTrial(t, site.Options{DatabaseURL: original, RedisURL: redis.URL()}, 1, countEveryView, "--database-url", link.Reroute(original))
	tr.startLoad()
	tr.awaitFlushes(3)
	link.Cut()
	onCopy := "--database-url=" + dump(t, original)
	assert.Contains(t, tr.site.Run("flush", onCopy).Stderr, refusedRedis)
	staging := tr.site.Start(onCopy)
	tr.awaitCounted(round)
	link.Restore()
	tr.awaitRefusal(staging)
	tr.assertExact()
	tr.assertLive()
}

func TestTheSitesOwnDatabaseMayBeRestored(t *testing.T) {
	t.Parallel()
	original, redis := sqlServer.NewDatabase(t), testserver.NewRedis(t, testserver.RedisOptions{})
	tr := newTrial(t, site.Options{DatabaseURL: original, RedisURL: redis.URL()}, 1, countEveryView)
	earlier, epoch := dump(t, original), tr.position().Epoch
	tr.servers = append(tr.servers, tr.site.Start(countEveryView))
	tr.send(100, tr.servers[0])
	tr.assertExact()

	copyTables(t, earlier, original)
	tr.await("a new epoch", func() bool { return tr.position().Epoch != epoch })
	tr.servers = append(tr.servers, tr.site.Start(countEveryView))
	for _, server := range tr.servers {
		tr.send(10, server)
	}
	assert.EqualValues(t, 30, tr.settle().total())
}

func TestAServerStartsOnAFullRedis(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 1, countEveryView, neverFlush)
	tr.send(100, tr.servers[0])
	require.NoError(t, redis.Client().ConfigSet(t.Context(), "maxmemory", "1").Err())
	require.NoError(t, tr.servers[0].Restart(t.Context()))
	for _, server := range []*site.Server{tr.servers[0], tr.site.Start(neverFlush)} {
		shown, err := tr.read(server)
		require.NoError(t, err)
		assert.Equal(t, tr.books().counted, shown["viewCount"], "views that only Redis has")
	}
}
