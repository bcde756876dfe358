//go:build e2e

package faults_test

import (
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

func TestRedisHung(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 2, countEveryView)
	tr.startLoad()
	tr.awaitFlushes(5)

	require.NoError(t, redis.Pause())
	paused := time.Now()
	tr.awaitQueued(round)
	tr.await("several probes of Redis", func() bool { return time.Since(paused) > 4*time.Second })
	for _, server := range tr.servers {
		status, _ := server.Get("/readyz")
		assert.Equal(t, http.StatusOK, status)
		assert.Positive(t, server.Metrics()["viewrank_queued_views"])
		shown, err := tr.read(server)
		require.NoError(t, err)
		for where, views := range shown {
			assert.Equal(t, tr.stored(), views, "%s comes from SQL", where)
		}
	}
	var created struct{ CreatePost struct{ ID string } }
	var found struct{ Post *struct{ Title string } }
	tr.servers[0].Admin().Must(t, `mutation { createPost(input: {title: "Meanwhile", status: DRAFT}) { id } }`, nil, &created)
	tr.servers[1].Admin().Must(t, `query($id: ID) { post(id: $id) { title } }`, site.Vars{"id": created.CreatePost.ID}, &found)
	assert.NotNil(t, found.Post, "an edit shows on another server")

	require.NoError(t, redis.Resume())
	tr.awaitCounted(round)
	tr.assertExact()
	tr.assertLive()
	tr.assertAllAnswered()
	tr.assertQuiet()
	t.Logf("the longest request took %s; the log has %d lines", tr.slowest.Round(time.Millisecond), len(logOf(t, tr.servers[0])))
}

func TestStartWhileRedisIsHung(t *testing.T) {
	t.Parallel()
	tr, redis := onRedis(t, 1, countEveryView)
	require.NoError(t, redis.Pause())
	require.NoError(t, tr.servers[0].Restart(t.Context()))
	tr.send(100, tr.servers[0])
	tr.send(100, tr.servers[0])
	require.EqualValues(t, 200, tr.books().queued.total())
	require.NoError(t, redis.Resume())
	tr.assertExact()
}

func TestRedisRefusesWrites(t *testing.T) {
	t.Parallel()
	// Nothing listens on this port, so a replica of it keeps its data.
	nobody, err := testserver.FreePort(t.Context())
	require.NoError(t, err)
	for name, commands := range map[string]struct{ begin, end []any }{
		"out of memory": {[]any{"config", "set", "maxmemory", 1}, []any{"config", "set", "maxmemory", 0}},
		"read-only":     {[]any{"replicaof", "127.0.0.1", strconv.Itoa(nobody)}, []any{"replicaof", "no", "one"}},
		"no replicas":   {[]any{"config", "set", "min-replicas-to-write", 1}, []any{"config", "set", "min-replicas-to-write", 0}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr, redis := onRedis(t, 2, countEveryView)
			tr.startLoad()
			tr.awaitFlushes(3)
			require.NoError(t, redis.Client().Do(t.Context(), commands.begin...).Err())
			tr.awaitQueued(round)
			require.NoError(t, redis.Client().Do(t.Context(), commands.end...).Err())
			tr.awaitCounted(round)
			tr.assertExact()
			for _, w := range tr.watchers {
				// A close race needs a write to be told. A full Redis allows that one; the others leave it to SQL, as if down.
				w.dips = slices.DeleteFunc(w.dips, func(dip wrongRead) bool { return name != "out of memory" && dip.where != "viewCount" })
			}
			tr.assertLive()
			tr.assertAllAnswered()
			tr.assertQuiet()
		})
	}
}
