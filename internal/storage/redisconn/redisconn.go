// Package redisconn opens Redis clients that fail fast and never repeat a command.
//
// Invariants:
//   - A command or pipeline has one deadline, which covers the wait for a
//     connection, the dial and any redirects.
//   - A command that may have run is never sent again: that is the caller's decision.
//   - While a node is known to be away, nothing but a PING is sent to it.
//   - TLS is always verified, and no error quotes the URL, which may hold passwords.
package redisconn

import (
	"context"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	// dialTimeout outlasts a call, so that a slow dial still serves a later one.
	dialTimeout = 3 * time.Second
	// byContext keeps go-redis's own timeouts out of the way of the context's deadline.
	byContext = time.Hour
)

// Open returns a client for a URL of one of these forms, without dialling:
//
//	redis://[user:password@]host[:port][/db]
//	redis+cluster://[user:password@]host[:port][,host[:port]...]
//	redis+sentinel://[user:password@]host[:port][,host[:port]...]/master[/db]
//
// Write rediss in place of redis for TLS; the parameter tls-ca then names a PEM
// file of the authorities to trust. Sentinels with credentials of their own take
// the parameters sentinel-username and sentinel-password. The parameter timeout
// replaces the 400 ms that a call may take.
func Open(url string, log *slog.Logger) (redis.UniversalClient, error) {
	return OpenWithPermit(url, log, nil)
}

// OpenWithPermit is Open for a client that sends only what permit allows. A nil permit allows everything.
func OpenWithPermit(url string, log *slog.Logger, permit Permit) (redis.UniversalClient, error) {
	t, err := parse(url)
	if err != nil {
		return nil, err
	}
	// go-redis logs every failed dial to a process-wide logger; the breaker reports outages instead.
	redis.SetLogger(&logging.VoidLogger{})

	opt := &t.options
	opt.Protocol = 2 // RESP3 looks for push messages before every command
	opt.DisableIdentity = true
	opt.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	opt.MaxRetries = -1
	opt.DialerRetries = 1
	opt.DialTimeout = dialTimeout
	opt.ContextTimeoutEnabled = true
	opt.ReadTimeout, opt.WriteTimeout, opt.PoolTimeout = byContext, byContext, byContext
	if opt.TLSConfig != nil && t.topology != "" {
		opt.Dialer = newNamedDialer(opt.TLSConfig, opt.Addrs).dial
	}

	switch t.topology {
	case cluster:
		opt.OnConnect = expectCluster
		return openCluster(opt.Cluster(), t.timeout, log, permit), nil
	case sentinel:
		return openSentinel(opt.Failover(), t.timeout, log, permit), nil
	default:
		opt.OnConnect = expectSingle
		client := redis.NewClient(opt.Simple())
		addPermit(client, permit)
		addBreaker(client, t.timeout, log.With("redis", opt.Addrs[0]), func() {})
		return client, nil
	}
}

func openSentinel(opt *redis.FailoverOptions, timeout time.Duration, log *slog.Logger, permit Permit) *redis.Client {
	client := redis.NewFailoverClient(opt)
	// The master's options were copied above, so this reaches only the sentinels.
	// Without it, a hung one would use up the whole dial before another is asked.
	opt.ReadTimeout = timeout
	addPermit(client, permit)
	addBreaker(client, timeout, log.With("redis", opt.MasterName), func() {})
	return client
}

func openCluster(opt *redis.ClusterOptions, timeout time.Duration, log *slog.Logger, permit Permit) *redis.ClusterClient {
	// Routing policies look at a command's concrete type, which sendOnce hides.
	opt.DisableRoutingPolicies = true
	client := redis.NewClusterClient(opt)
	addPermit(client, permit)
	client.AddHook(clusterHook{timeout})
	client.OnNewNode(func(node *redis.Client) {
		// A dead master sends no MOVED, so its failures are the cue to look for its successor.
		addBreaker(node, timeout, log.With("redis", node.Options().Addr), func() { client.ReloadState(context.Background()) })
	})
	return client
}
