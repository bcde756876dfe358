package clientip

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const defaults = "private,cloudflare"

func resolver(tb testing.TB, trusted string) *Resolver {
	tb.Helper()
	r, err := Parse(strings.Split(trusted, ","))
	require.NoError(tb, err)
	return r
}

func request(peer string, lines ...string) *http.Request {
	return &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": lines}}
}

func addressOf(r *Resolver, request *http.Request) netip.Addr {
	address, _ := r.Address(request)
	return address
}

func TestAddress(t *testing.T) {
	t.Parallel()
	const nginx, reader = "127.0.0.1:4000", "203.0.113.7"
	for name, c := range map[string]struct {
		trusted string
		request *http.Request
		want    string
	}{
		"no proxy":                {defaults, request(reader + ":4000"), reader},
		"nginx":                   {defaults, request(nginx, reader), reader},
		"Cloudflare and nginx":    {defaults, request(nginx, reader+", 172.64.0.9"), reader},
		"Cloudflare over IPv6":    {defaults, request("[2606:4700::1]:1", "2001:db8::7"), "2001:db8::7"},
		"anyone's Worker":         {defaults, request("172.64.0.9:1", "10.0.0.1, 2a06:98c0:3600::103"), "2a06:98c0:3600::103"},
		"the site's own Worker":   {defaults + ",2a06:98c0:3600::103", request("172.64.0.9:1", reader+", 2a06:98c0:3600::103"), reader},
		"untrusted peer":          {defaults, request(reader+":1", "198.51.100.1"), reader},
		"extra on the left":       {defaults, request(nginx, "198.51.100.1, 10.0.0.1, "+reader), reader},
		"several lines":           {defaults, request(nginx, "198.51.100.1", reader+",", "", "10.0.0.2"), reader},
		"port":                    {defaults, request(nginx, reader+":99"), reader},
		"brackets and port":       {defaults, request(nginx, "[2001:db8::7]:99"), "2001:db8::7"},
		"IPv4-mapped":             {defaults, request("[::ffff:10.0.0.1]:1", "::ffff:"+reader), reader},
		"zone":                    {defaults, request("[fe80::1%eth0]:1", reader), reader},
		"garbage ends the chain":  {defaults, request(nginx, reader+", unknown, 10.0.0.2"), "10.0.0.2"},
		"reader on the intranet":  {defaults, request(nginx, "192.168.1.5, 10.0.0.2"), "192.168.1.5"},
		"endless trusted chain":   {defaults, request(nginx, reader+strings.Repeat(",10.0.0.2", 99)), "10.0.0.2"},
		"none":                    {"none", request(nginx, reader), "127.0.0.1"},
		"own range and address":   {"198.51.100.0/24, 192.0.2.1", request("192.0.2.1:1", reader+",198.51.100.9"), reader},
		"IPv4-mapped range":       {"::ffff:192.0.2.0/120", request("192.0.2.1:1", reader), reader},
		"private is not implicit": {"cloudflare", request(nginx, reader), "127.0.0.1"},
	} {
		assert.Equal(t, c.want, addressOf(resolver(t, c.trusted), c.request).String(), name)
	}
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	for _, trusted := range []string{"privat", "10.0.0.0/33", "none,private", "10.0.0.1:80"} {
		_, err := Parse(strings.Split(trusted, ","))
		require.ErrorContains(t, err, "trusted-proxies", trusted)
	}
}

func TestNetwork(t *testing.T) {
	t.Parallel()
	for addr, want := range map[string]string{
		"203.0.113.7":            "203.0.113.7",
		"::ffff:203.0.113.7":     "203.0.113.7",
		"2001:db8:0:1::1":        "2001:db8:0:1::",
		"2001:db8:0:1:ffff::2%z": "2001:db8:0:1::",
		"2001:db8:0:2::1":        "2001:db8:0:2::",
	} {
		assert.Equal(t, want, Network(netip.MustParseAddr(addr)).String())
	}
	assert.Zero(t, Network(netip.Addr{}))
}

func FuzzAddress(f *testing.F) {
	r := resolver(f, defaults)
	f.Add("[::1]:80, 10.0.0.1,,x")
	f.Fuzz(func(t *testing.T, forged string) {
		require.True(t, addressOf(r, request("10.0.0.1:1", forged)).IsValid())
		require.Equal(t, "203.0.113.7", addressOf(r, request("10.0.0.1:1", forged+", 203.0.113.7")).String())
		require.Equal(t, "203.0.113.7", addressOf(r, request("203.0.113.7:1", forged)).String())
	})
}

func FuzzParse(f *testing.F) {
	f.Add("private,::ffff:1.2.3.4/100,fe80::1%z")
	f.Fuzz(func(t *testing.T, setting string) {
		r, err := Parse(strings.Split(setting, ","))
		if err != nil {
			return
		}
		for _, prefix := range append(r.v4, r.v6...) {
			require.True(t, r.trusts(prefix.Addr()))
		}
	})
}

func BenchmarkAddress(b *testing.B) {
	r, req := resolver(b, defaults), request("127.0.0.1:4000", "203.0.113.7, 172.64.0.9")
	for b.Loop() {
		Network(addressOf(r, req))
	}
}
