package testserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// RedisOptions configures a server, or every member of a group. The zero value is ready to use.
type RedisOptions struct {
	// Password is required of clients, if set.
	Password string
	// TLS makes the server speak only TLS, under an authority that its URL names.
	TLS bool
	// Host replaces 127.0.0.1 in the URL and the certificate. Members of a group still announce that address.
	Host string
	// Config holds more lines of redis.conf, such as "maxmemory 2mb".
	Config []string
}

// Redis is one redis-server. It writes a snapshot only when told to Save.
type Redis struct {
	*child
	options RedisOptions
	cert    *certificate
	client  *redis.Client
	// role holds the lines of configuration that make it part of a group.
	role []string
	args []string
}

// StartRedis starts a Redis.
func StartRedis(ctx context.Context, options RedisOptions) (*Redis, error) {
	r, err := prepareRedis(ctx, options, nil)
	if err != nil {
		return nil, err
	}
	return ready(r, r.Start(ctx))
}

// NewRedis is StartRedis for a test.
func NewRedis(tb testing.TB, options RedisOptions) *Redis {
	tb.Helper()
	return forTest(tb, StartRedis, options)
}

// prepareRedis makes a server that is not yet started. Members of a group share their cert.
func prepareRedis(ctx context.Context, options RedisOptions, cert *certificate) (*Redis, error) {
	c, err := newChild(ctx, 0)
	if err != nil {
		return nil, err
	}
	if options.TLS && cert == nil {
		if cert, err = newCertificateFor(c.dir, cmp.Or(options.Host, loopback)); err != nil {
			c.remove()
			return nil, err
		}
	}
	r := &Redis{child: c, options: options, cert: cert}
	r.client = r.newClient()
	return r, nil
}

func (r *Redis) newClient() *redis.Client {
	opt := &redis.Options{Addr: r.Addr(), Password: r.options.Password, Protocol: 2, DialerRetries: 1, ContextTimeoutEnabled: true}
	if r.cert != nil {
		opt.TLSConfig = r.cert.client
	}
	return redis.NewClient(opt)
}

// Client is a plain client for looking at the server and reconfiguring it. Close closes it.
func (r *Redis) Client() *redis.Client { return r.client }

// URL is the server's redis-url.
func (r *Redis) URL() string { return redisURL("", []*Redis{r}, r.options.Password).String() }

// Start starts a stopped server on the same port, with the data of the last Save, or with none.
func (r *Redis) Start(ctx context.Context) error {
	program, err := findProgram("apt-get install redis-server", "redis-server")
	if err != nil {
		return err
	}
	conf := r.path("redis.conf")
	if err := os.WriteFile(conf, []byte(strings.Join(r.config(), "\n")), 0o600); err != nil {
		return err
	}
	return r.start(ctx, program, append([]string{conf}, r.args...), nil, func(ctx context.Context) error {
		// A client that has failed to dial logs it and backs off, so look first.
		if err := r.listening(ctx); err != nil {
			return err
		}
		return r.client.Ping(ctx).Err()
	})
}

func (r *Redis) config() []string {
	lines := []string{"bind " + loopback, `save ""`, "repl-diskless-sync-delay 0", fmt.Sprint("port ", r.port)}
	if r.cert != nil {
		lines = append(lines, "port 0", fmt.Sprint("tls-port ", r.port), "tls-auth-clients no", "tls-replication yes", "tls-cluster yes",
			fmt.Sprintf("tls-ca-cert-file %q\ntls-cert-file %q\ntls-key-file %q", r.cert.caFile, r.cert.certFile, r.cert.keyFile))
	}
	if r.options.Password != "" {
		lines = append(lines, fmt.Sprintf("requirepass %[1]q\nmasterauth %[1]q", r.options.Password))
	}
	return append(append(lines, r.role...), r.options.Config...)
}

// Stop kills the server, which loses all that came after the last Save.
func (r *Redis) Stop() { r.kill() }

// Restart is Stop and then Start: a wipe, or after Save a return to that snapshot.
func (r *Redis) Restart(ctx context.Context) error {
	r.Stop()
	return r.Start(ctx)
}

// Save writes the snapshot that every later Start loads.
func (r *Redis) Save(ctx context.Context) error { return r.client.Save(ctx).Err() }

// Close stops the server and deletes its files.
func (r *Redis) Close() {
	_ = r.client.Close()
	r.remove()
}

func redisURL(topology string, servers []*Redis, password string) *url.URL {
	addrs := make([]string, len(servers))
	for i, r := range servers {
		addrs[i] = fmt.Sprint(cmp.Or(r.options.Host, loopback), ":", r.port)
	}
	u := &url.URL{Scheme: "redis" + topology, Host: strings.Join(addrs, ",")}
	if password != "" {
		u.User = url.UserPassword("", password)
	}
	if cert := servers[0].cert; cert != nil {
		u.Scheme, u.RawQuery = "rediss"+topology, url.Values{"tls-ca": {cert.caFile}}.Encode()
	}
	return u
}

// group is the servers of a Sentinel group or a cluster.
type group struct{ members []*Redis }

func (g *group) add(ctx context.Context, options RedisOptions, args []string, role ...string) (*Redis, error) {
	var cert *certificate
	if len(g.members) > 0 {
		cert = g.members[0].cert
	}
	r, err := prepareRedis(ctx, options, cert)
	if err != nil {
		return nil, err
	}
	r.args, r.role = args, role
	g.members = append(g.members, r)
	return r, r.Start(ctx)
}

// Close stops all the servers and deletes their files.
func (g *group) Close() {
	for _, r := range g.members {
		r.Close()
	}
}

// awaitInfo waits until the reply to an INFO command holds the line.
func awaitInfo(ctx context.Context, r *Redis, line string, command ...any) error {
	return poll(ctx, line, func(ctx context.Context) error {
		info, err := r.client.Do(ctx, command...).Text()
		if err == nil && !strings.Contains(info, line) {
			return errors.New(info)
		}
		return err
	})
}
