//go:build e2e && linux

package operate_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

var scalePosts = flag.Int("posts", 2000, "number of posts in TestScale")

// TestScale asserts that the counts are right, and prints what they cost.
func TestScale(t *testing.T) {
	ctx := t.Context()
	s, redis := newSite(t)
	require.NoError(t, redis.Client().ConfigSet(ctx, "slowlog-log-slower-than", "500").Err())
	require.NoError(t, redis.Client().ConfigSet(ctx, "slowlog-max-len", "20000").Err())
	server := s.Start()
	step := func(name string, work func()) {
		require.NoError(t, redis.Client().SlowLogReset(ctx).Err())
		began, used := time.Now(), processorTime(t, redis)
		work()
		t.Logf("%-20s %7.2f s; Redis's processor time %.2f s; %s", name, time.Since(began).Seconds(), processorTime(t, redis)-used, slowScripts(t, redis))
	}
	command := func(name string) {
		step("viewrank "+name, func() {
			cmd, peak := s.Command(name), 0
			cmd.Stderr = t.Output()
			require.NoError(t, cmd.Start())
			// Not the child's rusage, which starts from this process's own peak.
			for now := peakMemory(cmd.Process.Pid); now > 0; now = peakMemory(cmd.Process.Pid) {
				peak = now
				time.Sleep(10 * time.Millisecond)
			}
			require.NoError(t, cmd.Wait())
			t.Logf("peak memory of viewrank %s: %d MB", name, peak>>10)
		})
	}

	var ids []string
	step("create the posts", func() { ids = server.CreatePosts(*scalePosts) })
	step("view each once", func() {
		for chunk := range slices.Chunk(ids, 1000) {
			server.Admin().Must(t, recordViews, viewsOf("a", chunk...), nil)
		}
		awaitMetrics(t, server, func(m map[string]float64) bool { return m["viewrank_queued_views"] == 0 })
	})
	step("heavy reads", func() {
		for i := range 20 {
			server.Anonymous().Must(t, `query($offset: Int!) {
				rankings(period: YEAR, limit: 100, offset: $offset) { views post { viewCount ranking(period: DAY) { rank } } } }`,
				site.Vars{"offset": len(ids) * i / 20}, nil)
		}
	})
	command("flush")
	command("rebuild")
	step("recover from a wipe", func() {
		require.NoError(t, redis.Client().FlushAllAsync(ctx).Err())
		awaitMetrics(t, server, func(m map[string]float64) bool {
			assert.EqualValues(t, 1, viewCount(t, server, ids[len(ids)-1]))
			return m["viewrank_board_rebuilds_total"] > 1
		})
	})
	command("check")

	t.Logf("peak memory of the server: %d MB; of Redis: %.0f MB",
		peakMemory(server.PID())>>10, redisInfo(t, redis, "Memory", "used_memory_peak")/(1<<20))
	stored := site.StoredViews(t, s.OpenDB())
	assert.Empty(t, slices.DeleteFunc(ids, func(id string) bool { return stored[id] == 1 }), "posts without exactly one view")
}

// peakMemory is in kB, or 0 once the process has ended.
func peakMemory(pid int) (kB int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(value, &kB)
	return kB
}

// processorTime is in seconds. Unlike the other times, it changes little on a busy machine.
func processorTime(t *testing.T, redis *testserver.Redis) float64 {
	t.Helper()
	return redisInfo(t, redis, "CPU", "used_cpu_user") + redisInfo(t, redis, "CPU", "used_cpu_sys")
}

// slowScripts describes the scripts in SLOWLOG. It goes by the wall clock, so a busy machine lengthens them.
func slowScripts(t *testing.T, redis *testserver.Redis) string {
	t.Helper()
	log, err := redis.Client().SlowLogGet(t.Context(), 20000).Result()
	require.NoError(t, err)
	log = slices.DeleteFunc(log, func(entry goredis.SlowLog) bool { return !strings.HasPrefix(entry.Args[0], "eval") })
	if len(log) == 0 {
		return "no script over 0.5 ms"
	}
	slices.SortFunc(log, func(a, b goredis.SlowLog) int { return cmp.Compare(a.Duration, b.Duration) })
	return fmt.Sprintf("%d scripts over 0.5 ms: shortest %s, median %s, longest %s", len(log), log[0].Duration, log[len(log)/2].Duration, log[len(log)-1].Duration)
}
