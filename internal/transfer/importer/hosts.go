package importer

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/viewrank/viewrank/internal/discovery/scope"
)

const (
	otherHost = "not a host of site-url"
	maxHosts  = 1000 // that are remembered
)

// hosts keeps the views of one host's /about from those of another's.
type hosts struct {
	scope   scope.Scope
	seen    map[string]*host
	ownRows bool
}

type host struct {
	own   bool
	views int64
}

// splitOrigin parts an address into its host, if it has one, and the rest.
func splitOrigin(address string) (host, path string) {
	if strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") {
		return "", address
	}
	host = origin.FindString(address)
	return host, address[len(host):]
}

// hostKey drops the scheme, the port and www.
func hostKey(text string) string {
	if _, after, found := strings.Cut(text, "//"); found {
		text = after
	}
	name := (&url.URL{Host: strings.TrimSuffix(text, "/")}).Hostname()
	return strings.TrimPrefix(strings.ToLower(name), "www.")
}

// admitsHost notes a row's host, and reports whether the row is to be read.
func (p *pass) admitsHost(r *record, n name, views int64) bool {
	if p.options.AllHosts || n.exact {
		return true
	}
	written, path := splitOrigin(n.slug)
	if written != "" && p.posts.slug(n.slug) != 0 { // The whole URL is a slug.
		return true
	}
	if written = cmp.Or(written, r.cell(fieldHost)); written == "" || placeholder.MatchString(written) {
		p.hosts.ownRows = p.hosts.ownRows || strings.HasPrefix(path, "/")
		return true
	}
	return p.hosts.admit(hostKey(written), views)
}

func (h *hosts) admit(name string, views int64) bool {
	known := h.seen[name]
	if known == nil {
		known = &host{own: slices.ContainsFunc(h.scope, func(base *url.URL) bool {
			return h.scope.HasOrigin(&url.URL{Scheme: base.Scheme, Host: net.JoinHostPort(name, base.Port())})
		})}
		if len(h.seen) < maxHosts {
			h.seen[strings.Clone(name[:min(len(name), 255)])] = known
		}
	}
	known.views = min(known.views+views, maxFileViews)
	h.ownRows = h.ownRows || known.own
	return known.own || len(h.scope) == 0
}

// moved reports whether the file is all about one host other than the site's, as after a change of domain.
func (h *hosts) moved() bool { return len(h.scope) > 0 && !h.ownRows && len(h.seen) == 1 }

// check refuses a file of several hosts, unless site-url has chosen among them.
func (h *hosts) check() error {
	if len(h.seen) < 2 || len(h.scope) > 0 && h.ownRows {
		return nil
	}
	names := slices.SortedFunc(maps.Keys(h.seen), func(a, b string) int {
		return cmp.Or(cmp.Compare(h.seen[b].views, h.seen[a].views), cmp.Compare(a, b))
	})
	return badFile("the file has rows of several hosts: %s; pass --site-url with this site's to read only its rows, or --all-hosts to add them up", quoteAll(names))
}

// hostAndAddress names a row apart from the site's own page of that path.
func (r *record) hostAndAddress(n name) string {
	if host, _ := splitOrigin(n.slug); host != "" {
		return n.slug
	}
	return r.cell(fieldHost) + n.String()
}
