//go:build e2e

package faults_test

import (
	"context"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := testserver.NewCluster(t, testserver.RedisOptions{Password: "for-the-test"})
	tr := newTrial(t, site.Options{DatabaseURL: sqlServer.NewDatabase(t), RedisURL: cluster.URL()}, 2)
	tr.startLoad()
	tr.awaitFlushes(10)
	var counting []*testserver.Redis
	for _, node := range cluster.Nodes {
		if len(node.Client().Keys(t.Context(), keyPrefix+"*").Val()) > 0 {
			counting = append(counting, node)
		}
	}
	require.Len(t, counting, 1, "counting lives on one shard")

	require.NoError(t, counting[0].Pause())
	tr.awaitQueued(300)
	require.NoError(t, counting[0].Resume())
	tr.awaitCounted(round)
	tr.site.MustRun("rebuild")
	tr.assertExact()
	tr.assertLive()
	tr.assertAllAnswered()
}

func TestTLS(t *testing.T) {
	t.Parallel()
	const password = "for-the-test"
	databaseURL := testserver.NewMySQL(t, testserver.MySQLOptions{TLS: true}).NewDatabase(t)
	redisURL := testserver.NewRedis(t, testserver.RedisOptions{TLS: true, Password: password}).URL()
	tr := newTrial(t, site.Options{DatabaseURL: databaseURL, RedisURL: redisURL}, 2)
	tr.startLoad()
	tr.awaitFlushes(5)
	tr.assertExact()
	tr.assertLive()

	// Each store has an authority of its own, which is the wrong one for the other.
	sql, err := url.Parse(databaseURL)
	require.NoError(t, err)
	redis, err := url.Parse(redisURL)
	require.NoError(t, err)
	wrongPassword := *redis
	wrongPassword.User = url.UserPassword("", "not-"+password)
	sql.RawQuery, redis.RawQuery = redis.RawQuery, sql.RawQuery
	sqlPassword, _ := sql.User.Password()
	for _, wrong := range []struct{ setting, value, cause string }{
		{"database-url", sql.String(), "unknown authority"},
		{"redis-url", redis.String(), "unknown authority"},
		{"redis-url", wrongPassword.String(), "WRONGPASS"},
	} {
		_, err := testserver.StartProcess(t.Context(), testserver.ProcessOptions{Args: tr.site.Flags("--"+wrong.setting, wrong.value)})
		require.ErrorContains(t, err, "viewrank: "+wrong.setting+": ")
		require.ErrorContains(t, err, wrong.cause)
		assert.NotContains(t, err.Error(), password)
		assert.NotContains(t, err.Error(), sqlPassword)
	}
}

func TestServersStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	for _, engine := range engines() {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			server := testserver.NewSQL(t, engine)
			stores := site.Options{DatabaseURL: server.NewDatabase(t), RedisURL: testserver.NewRedis(t, testserver.RedisOptions{}).URL()}
			flags := site.New(t, stores).Flags()
			site.Concurrently(t, 5, 5, func(_ context.Context, _ int) error {
				process, err := testserver.StartProcess(t.Context(), testserver.ProcessOptions{Args: flags})
				if err != nil {
					return err
				}
				defer process.Close()
				assert.NotRegexp(t, "level=(WARN|ERROR)", process.Log())
				return process.Stop(t.Context())
			})
			tr := newTrial(t, stores, 2)
			tr.startLoad()
			tr.awaitFlushes(5)
			tr.assertExact()
			tr.assertLive()
		})
	}
}
