package redisconn

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// topology is the part of the scheme that follows redis or rediss.
type topology string

const (
	sentinel topology = "+sentinel"
	cluster  topology = "+cluster"
)

type target struct {
	topology topology
	timeout  time.Duration
	options  redis.UniversalOptions
}

// urlParts cuts out the list of addresses, which net/url does not accept.
var urlParts = regexp.MustCompile(`^(rediss?)(\+sentinel|\+cluster)?://([^/?#]*@)?([^/?#]*)(.*)$`)

var errMalformed = errors.New("malformed Redis URL: percent-encode any of / ? # % in a password")

func parse(raw string) (*target, error) {
	parts := urlParts.FindStringSubmatch(raw)
	if parts == nil {
		return nil, errors.New("a Redis URL starts with redis://, redis+sentinel:// or redis+cluster:// (rediss for TLS)")
	}
	scheme, userinfo, hosts, rest := parts[1], parts[3], parts[4], parts[5]
	u, err := url.Parse("//" + userinfo + "host" + rest)
	if err != nil || u.Fragment != "" || strings.Contains(u.Path, "@") {
		return nil, errMalformed
	}
	t := &target{topology: topology(parts[2]), timeout: defaultTimeout}
	t.options.Username = u.User.Username()
	t.options.Password, _ = u.User.Password()
	if scheme == "rediss" {
		t.options.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if err := cmp.Or(t.setAddresses(hosts), t.setPath(u.Path), t.setParameters(u.RawQuery)); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *target) setAddresses(hosts string) error {
	defaultPort := "6379"
	if t.topology == sentinel {
		defaultPort = "26379"
	}
	for host := range strings.SplitSeq(hosts, ",") {
		u, err := url.Parse("//" + host)
		if err != nil || u.Hostname() == "" {
			return errors.New("an address in the Redis URL is not host or host:port")
		}
		port := cmp.Or(u.Port(), defaultPort)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return errors.New("a port in the Redis URL is above 65535")
		}
		t.options.Addrs = append(t.options.Addrs, net.JoinHostPort(u.Hostname(), port))
	}
	if len(t.options.Addrs) > 1 && t.topology == "" {
		return errors.New("several Redis addresses need redis+sentinel:// or redis+cluster://")
	}
	return nil
}

func (t *target) setPath(path string) error {
	path = strings.Trim(path, "/")
	if t.topology == sentinel {
		t.options.MasterName, path, _ = strings.Cut(path, "/")
		if t.options.MasterName == "" {
			return errors.New("a Sentinel URL names its master: redis+sentinel://host:26379/mymaster")
		}
	}
	db, err := strconv.ParseUint(cmp.Or(path, "0"), 10, 31)
	if err != nil {
		return errors.New("the database in the Redis URL is not a number")
	}
	if db != 0 && t.topology == cluster {
		return errors.New("a Redis cluster has only database 0")
	}
	t.options.DB = int(db)
	return nil
}

func (t *target) setParameters(rawQuery string) error {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return errMalformed
	}
	for name := range query {
		switch value := query.Get(name); {
		case name == "timeout":
			if t.timeout, err = time.ParseDuration(value); err != nil || t.timeout <= 0 {
				return errors.New("the timeout in the Redis URL is not a duration, such as 400ms")
			}
		case name == "tls-ca" && t.options.TLSConfig != nil:
			if t.options.TLSConfig.RootCAs, err = readAuthorities(value); err != nil {
				return err
			}
		case name == "sentinel-username" && t.topology == sentinel:
			t.options.SentinelUsername = value
		case name == "sentinel-password" && t.topology == sentinel:
			t.options.SentinelPassword = value
		default:
			return errors.New("unknown parameter in the Redis URL: all forms take timeout, rediss takes tls-ca, and Sentinel takes sentinel-username and sentinel-password")
		}
	}
	return nil
}

func readAuthorities(path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the file that tls-ca names: %w", errors.Unwrap(err))
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, errors.New("the file that tls-ca names holds no PEM certificate")
	}
	return pool, nil
}
