//go:build e2e

package redisconn_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/internal/testserver"
)

// In a test cluster, these hash tags fall on the first, second and third node.
var tags = [3]string{"{b}", "{c}", "{a}"}

func TestTLSAndPasswords(t *testing.T) {
	t.Parallel()
	options := testserver.RedisOptions{TLS: true, Password: "p@ss/word"}
	for name, start := range map[string]func(testing.TB) string{
		"single":   func(tb testing.TB) string { return testserver.NewRedis(tb, options).URL() },
		"sentinel": func(tb testing.TB) string { return testserver.NewSentinel(tb, options).URL() },
		"cluster":  func(tb testing.TB) string { return testserver.NewCluster(tb, options).URL() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, url := patient(t), start(t)
			client := open(t, url, io.Discard)
			script := redis.NewScript(increment)
			require.NoError(t, script.Load(ctx, client).Err())
			for _, tag := range tags {
				require.NoError(t, script.EvalSha(ctx, client, []string{tag}).Err())
			}

			withoutCA, _, _ := strings.Cut(url, "tls-ca=")
			var untrusted *tls.CertificateVerificationError
			require.ErrorAs(t, open(t, withoutCA, io.Discard).Ping(ctx).Err(), &untrusted)

			err := open(t, strings.Replace(url, "word@", "hunter2@", 1), io.Discard).Ping(ctx).Err()
			require.ErrorContains(t, err, "WRONGPASS")
			require.NotContains(t, err.Error(), "hunter2")
		})
	}
}

func TestAClusterDoesNotRetryALostReply(t *testing.T) {
	t.Parallel()
	ctx := patient(t)
	node := testserver.NewRedis(t, testserver.RedisOptions{Config: []string{"cluster-enabled yes"}})
	proxy := testserver.NewProxy(t, testserver.ProxyOptions{Target: node.Addr()})
	host, port, err := net.SplitHostPort(proxy.Addr())
	require.NoError(t, err)
	require.NoError(t, node.Client().Do(ctx, "config", "set", "cluster-announce-ip", host, "cluster-announce-port", port).Err())
	require.NoError(t, node.Client().ClusterAddSlotsRange(ctx, 0, 16383).Err())
	client := open(t, "redis+cluster://"+proxy.Addr(), io.Discard)
	awaitWrite(t, client, "probe")
	requireSentOnce(t, client, proxy)
}

func TestAClusterFollowsAskAndMoved(t *testing.T) {
	t.Parallel()
	ctx := patient(t)
	cluster := testserver.NewCluster(t, testserver.RedisOptions{})
	client := open(t, cluster.URL(), io.Discard)
	require.NoError(t, client.Ping(ctx).Err())
	key, from, to := tags[0], cluster.Nodes[0].Client(), cluster.Nodes[1].Client()
	setSlot := func(on *redis.Client, state string, other *redis.Client) {
		require.NoError(t, on.Do(ctx, "cluster", "setslot", on.ClusterKeySlot(ctx, key).Val(), state, other.ClusterMyID(ctx).Val()).Err())
	}

	setSlot(to, "importing", from)
	setSlot(from, "migrating", to)
	require.NoError(t, client.Incr(ctx, key).Err())
	setSlot(to, "node", to)
	setSlot(from, "node", to)
	_, err := client.Pipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.Incr(ctx, key).Err() })
	require.NoError(t, err)
	require.Equal(t, "2", to.Get(ctx, key).Val())
}

func TestAHungClusterNodeLeavesTheOthersInUse(t *testing.T) {
	t.Parallel()
	cluster := testserver.NewCluster(t, testserver.RedisOptions{})
	client := open(t, cluster.URL(), io.Discard)
	require.NoError(t, client.Ping(patient(t)).Err())

	require.NoError(t, cluster.Nodes[0].Pause())
	require.Error(t, client.Incr(t.Context(), tags[0]).Err())
	require.True(t, redisconn.Unsent(client.Incr(t.Context(), tags[0]).Err()))
	require.NoError(t, client.Incr(patient(t), tags[1]).Err())

	require.NoError(t, cluster.Nodes[0].Resume())
	awaitWrite(t, client, tags[0])
}

func TestAClusterFindsTheSuccessorOfADeadMaster(t *testing.T) {
	t.Parallel()
	ctx := patient(t)
	cluster := testserver.NewCluster(t, testserver.RedisOptions{})
	client := open(t, cluster.URL(), io.Discard)
	require.NoError(t, client.Incr(ctx, tags[0]).Err())

	cluster.Nodes[0].Stop()
	heir := cluster.Nodes[1].Client()
	for _, node := range cluster.Nodes[1:] {
		require.NoError(t, node.Client().Do(ctx, "cluster", "setslot", heir.ClusterKeySlot(ctx, tags[0]).Val(), "node", heir.ClusterMyID(ctx).Val()).Err())
	}
	awaitWrite(t, client, tags[0])
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	group := testserver.NewSentinel(t, testserver.RedisOptions{})
	client := open(t, group.URL(), io.Discard)
	awaitWrite(t, client, "probe")
	require.NoError(t, group.Failover(t.Context()))
	awaitWrite(t, client, "after")
	require.Equal(t, "1", group.Master.Client().Get(t.Context(), "after").Val())
}

func TestAHungSentinelIsLeftForAnother(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	group := testserver.NewSentinel(t, testserver.RedisOptions{})
	client := open(t, group.URL(), io.Discard)
	awaitWrite(t, client, "probe")
	require.Eventually(t, func() bool {
		for _, sentinel := range group.Sentinels {
			if strings.Contains(sentinel.Client().ClientList(ctx).Val(), "cmd=subscribe") {
				return sentinel.Pause() == nil
			}
		}
		return false
	}, 30*time.Second, 20*time.Millisecond)
	require.NoError(t, group.Master.Restart(ctx))
	awaitWrite(t, client, "probe")
}

func TestReadOnlyDropsTheConnection(t *testing.T) {
	t.Parallel()
	ctx := patient(t)
	server, master := testserver.NewRedis(t, testserver.RedisOptions{}), testserver.NewRedis(t, testserver.RedisOptions{})
	client := open(t, server.URL(), io.Discard)
	before := client.ClientID(ctx).Val()
	host, port, err := net.SplitHostPort(master.Addr())
	require.NoError(t, err)
	require.NoError(t, server.Client().Do(ctx, "replicaof", host, port).Err())

	require.ErrorContains(t, client.Eval(ctx, increment, []string{"n"}).Err(), "READONLY")
	require.Greater(t, client.ClientID(ctx).Val(), before, "a new dial asks DNS or the sentinels again")
}

func BenchmarkEvalSha(b *testing.B) {
	server := testserver.NewRedis(b, testserver.RedisOptions{})
	script, keys := redis.NewScript(increment), []string{"n"}
	for i, client := range []redis.UniversalClient{server.Client(), open(b, server.URL(), io.Discard)} {
		b.Run(fmt.Sprint("guarded=", i == 1), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := script.Run(b.Context(), client, keys).Err(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
