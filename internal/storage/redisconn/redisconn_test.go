package redisconn_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/internal/testserver"
)

const increment = "return redis.call('INCR', KEYS[1])"

// link is a client that reaches miniredis through a faulty proxy.
type link struct {
	redis.UniversalClient
	server *miniredis.Miniredis
	proxy  *testserver.Proxy
	log    strings.Builder
}

func newLink(t *testing.T) *link {
	t.Helper()
	l := &link{server: miniredis.RunT(t)}
	l.proxy = testserver.NewProxy(t, testserver.ProxyOptions{Target: l.server.Addr()})
	l.UniversalClient = open(t, "redis://"+l.proxy.Addr(), &l.log)
	require.NoError(t, l.Ping(patient(t)).Err())
	return l
}

func open(tb testing.TB, url string, log io.Writer) redis.UniversalClient {
	tb.Helper()
	client, err := redisconn.Open(url, slog.New(slog.NewTextHandler(log, nil)))
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = client.Close() })
	return client
}

// patient is for calls that must succeed however busy the machine is.
func patient(t *testing.T) context.Context {
	t.Helper()
	return redisconn.WithTimeout(t.Context(), 20*time.Second)
}

func awaitWrite(t *testing.T, client redis.UniversalClient, key string) {
	t.Helper()
	require.Eventually(t, func() bool { return client.Set(t.Context(), key, 1, 0).Err() == nil }, 30*time.Second, 20*time.Millisecond)
}

// requireSentOnce loses the reply to each kind of call, and checks that Redis ran it once.
func requireSentOnce(t *testing.T, client redis.UniversalClient, proxy *testserver.Proxy) {
	t.Helper()
	ctx := patient(t)
	queue := func(key string) func(redis.Pipeliner) error {
		return func(pipe redis.Pipeliner) error { return pipe.Incr(ctx, key).Err() }
	}
	for key, call := range map[string]func(key string) error{
		"{a}script":      func(key string) error { return client.Eval(ctx, increment, []string{key}).Err() },
		"{a}pipeline":    func(key string) error { _, err := client.Pipelined(ctx, queue(key)); return err },
		"{a}transaction": func(key string) error { _, err := client.TxPipelined(ctx, queue(key)); return err },
	} {
		proxy.DropReplies(1, key)
		err := call(key)
		require.Error(t, err, key)
		require.False(t, redisconn.Unsent(err), key)
		proxy.DropReplies(0, "")
		require.Equal(t, "1", client.Get(ctx, key).Val(), key)
	}
	require.Equal(t, 3, proxy.Dropped())
}

func TestALostReplyIsNotRetried(t *testing.T) {
	t.Parallel()
	l := newLink(t)
	requireSentOnce(t, l, l.proxy)
}

func TestOneTimeoutOpensTheBreakerUntilRedisIsBack(t *testing.T) {
	t.Parallel()
	ctx, l := t.Context(), newLink(t)
	l.proxy.Delay(time.Hour)
	err := l.Incr(ctx, "first").Err()
	require.Error(t, err)
	require.False(t, redisconn.Unsent(err))

	// Long enough for a probe to fail too.
	for end := time.Now().Add(time.Second); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		require.True(t, redisconn.Unsent(l.Incr(ctx, "later").Err()))
		pipe := l.Pipeline()
		queued := pipe.Incr(ctx, "later")
		_, err := pipe.Exec(patient(t))
		require.True(t, redisconn.Unsent(err))
		require.True(t, redisconn.Unsent(queued.Err()))
	}

	l.proxy.Delay(0)
	awaitWrite(t, l, "back")
	require.False(t, l.server.Exists("later"))
	require.Equal(t, 1, strings.Count(l.log.String(), "Redis is unreachable"))
	require.Equal(t, 1, strings.Count(l.log.String(), "Redis is back"))
}

func TestFiveConnectionErrorsOpenTheBreaker(t *testing.T) {
	t.Parallel()
	l := newLink(t)
	l.proxy.Cut()
	for range 5 {
		require.Empty(t, l.log.String())
		require.Error(t, l.Ping(patient(t)).Err())
	}
	require.Contains(t, l.log.String(), "Redis is unreachable")
	l.proxy.Restore()
	awaitWrite(t, l, "back")
}

func TestARefusedDialIsUnsent(t *testing.T) {
	t.Parallel()
	port, err := testserver.FreePort(t.Context())
	require.NoError(t, err)
	addr := fmt.Sprint("127.0.0.1:", port)
	for _, url := range []string{"redis://" + addr, "redis+cluster://" + addr, "redis+sentinel://" + addr + "/main"} {
		err := open(t, url, io.Discard).Incr(patient(t), "n").Err()
		require.True(t, redisconn.Unsent(err), "%s: %v", url, err)
	}
}

func TestRepliesAndCallersOwnLimitsLeaveTheBreakerClosed(t *testing.T) {
	t.Parallel()
	l := newLink(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, call := range map[string]func() error{
		"no such key":  func() error { return l.Get(patient(t), "missing").Err() },
		"error reply":  func() error { return l.EvalSha(patient(t), strings.Repeat("0", 40), nil).Err() },
		"cancellation": func() error { return l.Ping(cancelled).Err() },
		"chosen timeout": func() error {
			return l.BLPop(redisconn.WithTimeout(t.Context(), 10*time.Millisecond), 0, "empty").Err()
		},
		"caller's deadline": func() error {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			defer cancel()
			return l.BLPop(ctx, 0, "empty").Err()
		},
	} {
		for range 6 {
			require.Error(t, call(), name)
		}
		require.Empty(t, l.log.String(), name)
	}
}

func TestWithTimeoutAllowsASlowReply(t *testing.T) {
	t.Parallel()
	l := newLink(t)
	l.proxy.Delay(600 * time.Millisecond)
	require.NoError(t, l.Ping(patient(t)).Err())
}

func TestTheURLMaySetTheTimeout(t *testing.T) {
	t.Parallel()
	proxy := testserver.NewProxy(t, testserver.ProxyOptions{Target: miniredis.RunT(t).Addr()})
	client, err := redisconn.Open("redis://"+proxy.Addr()+"?timeout=1m", slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, client.Ping(t.Context()).Err())
	proxy.Delay(500 * time.Millisecond)
	require.NoError(t, client.Ping(t.Context()).Err())
}
