//go:build e2e

package hosted_test

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/internal/testserver"
)

// refusal returns what a server said as it refused to start.
func refusal(t *testing.T, options site.Options) string {
	t.Helper()
	process, err := testserver.StartProcess(t.Context(), testserver.ProcessOptions{Args: site.New(t, options).Flags()})
	if err == nil {
		process.Close()
	}
	require.Error(t, err, "the server started")
	return err.Error()
}

// write sends a key to each node of a test cluster.
func write(t *testing.T, url string) error {
	t.Helper()
	client, err := redisconn.Open(url, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer client.Close()
	for _, key := range []string{"{a}", "{b}", "{c}"} {
		if err := client.Incr(redisconn.WithTimeout(t.Context(), time.Minute), key).Err(); err != nil {
			return err
		}
	}
	return nil
}

func TestAURLOfTheWrongTopologyIsRefused(t *testing.T) {
	t.Parallel()
	cluster := testserver.NewRedis(t, testserver.RedisOptions{Config: []string{"cluster-enabled yes"}})
	single := testserver.NewRedis(t, testserver.RedisOptions{})
	for cure, url := range map[string]string{
		"write redis+cluster://": cluster.URL(),
		"write redis://":         "redis+cluster://" + single.Addr(),
	} {
		assert.Contains(t, refusal(t, site.Options{RedisURL: url + "?timeout=1m"}), cure)
		assert.True(t, redisconn.Unsent(write(t, url)), "a server that learns of it late may queue its views")
	}
}

func TestNodesThatAnnounceAddressesAreCheckedByTheURLsName(t *testing.T) {
	t.Parallel()
	options := testserver.RedisOptions{TLS: true, Host: "localhost"}
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		url := testserver.NewCluster(t, options).URL()
		require.NoError(t, write(t, url))

		var untrusted *tls.CertificateVerificationError
		require.ErrorAs(t, write(t, strings.ReplaceAll(url, "localhost", "127.0.0.1")), &untrusted, "a name that the URL lacks")
		withoutCA, _, _ := strings.Cut(url, "?")
		require.ErrorAs(t, write(t, withoutCA), &untrusted)
	})
	t.Run("sentinel", func(t *testing.T) {
		t.Parallel()
		group := testserver.NewSentinel(t, options)
		require.NoError(t, write(t, group.URL()))

		_, query, _ := strings.Cut(group.URL(), "?")
		sentinel := strings.Replace(group.Sentinels[0].Addr(), "127.0.0.1", "localhost", 1)
		require.ErrorContains(t, write(t, "rediss://"+sentinel+"?"+query), "write redis+sentinel://")
	})
	t.Run("a certificate for the address still does", func(t *testing.T) {
		t.Parallel()
		down, err := testserver.FreePort(t.Context())
		require.NoError(t, err)
		url := testserver.NewCluster(t, testserver.RedisOptions{TLS: true}).URL()
		require.NoError(t, write(t, strings.Replace(url, "://", fmt.Sprint("://localhost:", down, ","), 1)))
	})
}
