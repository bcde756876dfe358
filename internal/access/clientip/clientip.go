// Package clientip finds the address of the client behind trusted proxies.
//
// Only a trusted proxy is believed about who spoke to it, so nothing that a
// client writes into X-Forwarded-For can change its own address.
package clientip

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/realclientip/realclientip-go/ranges"
)

// private holds the ranges that are not routed on the internet: loopback, RFC 1918, shared (RFC 6598), link-local and unique local.
var private = []string{
	"127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16",
	"::1", "fc00::/7", "fe80::/10",
}

var privateRanges, _ = Parse(private) // They are valid.

// workers is where Cloudflare says that a request came from if anyone's Worker sent it. A Worker writes
// what it likes into the header, so this address is trusted only if it is named, and never as part of a range.
var workers = netip.MustParseAddr("2a06:98c0:3600::103")

// maxHops bounds the work on a header that lists nothing but trusted addresses.
const maxHops = 32

// Resolver knows which proxies to trust. The zero value trusts none.
type Resolver struct {
	v4, v6 []netip.Prefix
}

// Parse reads the trusted-proxies setting: the words private and cloudflare,
// ranges and addresses, or the word none alone.
func Parse(trusted []string) (*Resolver, error) {
	r := &Resolver{}
	for _, entry := range trusted {
		entry = strings.TrimSpace(entry)
		texts := []string{entry}
		switch strings.ToLower(entry) {
		case "":
			continue
		case "none":
			if len(trusted) > 1 {
				return nil, errors.New("trusted-proxies: none cannot be combined with other entries")
			}
			continue
		case "private":
			texts = private
		case "cloudflare":
			texts = ranges.Cloudflare
		}
		for _, text := range texts {
			switch prefix := parseRange(text); {
			case !prefix.IsValid():
				return nil, fmt.Errorf("trusted-proxies: %q is not private, cloudflare, none, an address or a range such as 10.0.0.0/8", text)
			case prefix.Addr().Is4():
				r.v4 = append(r.v4, prefix)
			default:
				r.v6 = append(r.v6, prefix)
			}
		}
	}
	return r, nil
}

// Ranges is some addresses.
type Ranges []netip.Prefix

// ParseRanges reads addresses and ranges.
func ParseRanges(texts []string) (ranges Ranges, err error) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		prefix := parseRange(text)
		if !prefix.IsValid() {
			return nil, fmt.Errorf("%q is not an address or a range such as 203.0.113.0/24", text)
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}

// Contains reports whether one of the ranges holds addr.
func (r Ranges) Contains(addr netip.Addr) bool {
	return slices.ContainsFunc(r, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// Address returns the rightmost untrusted address of the chain that ends in
// the peer. Where the chain runs out or turns unreadable first, it returns the
// last proxy. It is the zero Addr only if the peer has no IP address.
// forwarding says that the address claims to speak for another, and was not believed.
func (r *Resolver) Address(request *http.Request) (client netip.Addr, forwarding bool) {
	client = Read(request.RemoteAddr)
	hops := 0
	for _, line := range slices.Backward(request.Header["X-Forwarded-For"]) {
		for line != "" {
			if hops++; hops > maxHops || !r.trusts(client) {
				return client, hops <= maxHops
			}
			comma := strings.LastIndexByte(line, ',')
			hop := strings.TrimSpace(line[comma+1:])
			line = line[:max(comma, 0)]
			if hop == "" {
				continue
			}
			addr := Read(hop)
			if !addr.IsValid() {
				return client, false
			}
			client = addr
		}
	}
	return client, false
}

// Network returns what one subscriber controls: an IPv4 address, or an IPv6 /64.
func Network(addr netip.Addr) netip.Addr { return masked(addr, 64) }

// Site returns the most that one customer is given: an IPv4 address, or an IPv6 /48.
func Site(addr netip.Addr) netip.Addr { return masked(addr, 48) }

func masked(addr netip.Addr, bits int) netip.Addr {
	if addr = addr.Unmap(); addr.Is6() {
		return netip.PrefixFrom(addr, bits).Masked().Addr()
	}
	return addr
}

// Public reports an address that is routed on the internet.
func Public(addr netip.Addr) bool { return addr.IsValid() && !privateRanges.trusts(addr) }

func (r *Resolver) trusts(addr netip.Addr) bool {
	prefixes := r.v6
	if addr.Is4() {
		prefixes = r.v4
	}
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) && (addr != workers || p.IsSingleIP()) })
}

// parseRange returns an invalid prefix for text that is neither a range nor an address.
func parseRange(text string) netip.Prefix {
	prefix, _ := netip.ParsePrefix(text)
	if addr, err := netip.ParseAddr(text); err == nil {
		prefix = netip.PrefixFrom(addr, addr.BitLen())
	}
	if prefix.Addr().Is4In6() {
		return netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
	}
	return prefix
}

// Read reads an address with or without brackets and a port. It returns the zero Addr for anything else.
func Read(text string) netip.Addr {
	if rest, ok := strings.CutPrefix(text, "["); ok {
		text, _, _ = strings.Cut(rest, "]")
	} else if host, port, _ := strings.Cut(text, ":"); !strings.Contains(port, ":") {
		text = host
	}
	addr, _ := netip.ParseAddr(text)
	return addr.Unmap().WithZone("")
}
