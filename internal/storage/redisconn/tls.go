package redisconn

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"slices"

	"github.com/redis/go-redis/v9"
)

// namedDialer reaches the nodes of a cluster or a Sentinel group. They announce IP addresses,
// which a hosted service's certificate lacks, so at an address a name from the URL will do too.
type namedDialer struct {
	config *tls.Config
	names  []string
}

func newNamedDialer(config *tls.Config, addrs []string) namedDialer {
	d := namedDialer{config: config}
	for _, addr := range addrs {
		if host, _, _ := net.SplitHostPort(addr); net.ParseIP(host) == nil {
			d.names = append(d.names, host)
		}
	}
	return d
}

func (d namedDialer) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	as := func(name string) (net.Conn, error) {
		config := d.config.Clone()
		config.ServerName = name
		return redis.NewDialer(&redis.Options{TLSConfig: config, DialTimeout: dialTimeout})(ctx, network, addr)
	}
	host, _, _ := net.SplitHostPort(addr)
	if net.ParseIP(host) == nil {
		return as(host)
	}
	names := slices.Concat(d.names, []string{host})
	conn, err := as(names[0])
	// A second handshake leaves all the verifying to crypto/tls.
	if wrong, ok := errors.AsType[x509.HostnameError](err); ok {
		for _, name := range names[1:] {
			if wrong.Certificate.VerifyHostname(name) == nil {
				return as(name)
			}
		}
	}
	return conn, err
}
