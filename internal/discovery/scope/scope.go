// Package scope says which URLs belong to the site. Every fetch and every redirect is checked here.
package scope

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// Scope is the URLs of the setting site-url. An empty one holds nothing.
type Scope []*url.URL

// Parse reads the setting.
func Parse(urls []string) (s Scope, err error) {
	for _, text := range urls {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" || !plain(u.Path) {
			return nil, errors.New("site-url: must be http or https URLs with no password or query, such as https://example.com/blog/")
		}
		u.Path, u.RawPath = strings.TrimRight(strings.TrimSuffix(u.Path, "index.html"), "/")+"/", ""
		s = append(s, u)
	}
	return s, nil
}

// Home returns the home page. The Scope must not be empty.
func (s Scope) Home() *url.URL { return new(*s[0]) }

// Root returns the home page's path.
func (s Scope) Root() string {
	if len(s) == 0 {
		return "/"
	}
	return s[0].Path
}

// HasOrigin reports whether u is on one of the site's origins, whatever its path.
func (s Scope) HasOrigin(u *url.URL) bool {
	return slices.ContainsFunc(s, func(base *url.URL) bool { return sameOrigin(base, u) })
}

// Holds reports whether u is a page of the site.
func (s Scope) Holds(u *url.URL) bool {
	return slices.ContainsFunc(s, func(base *url.URL) bool { return sameOrigin(base, u) && beneath(base, u) })
}

// Locate returns the page at a path that anyone may have written, or nil. The path has no say in the host.
func (s Scope) Locate(path, query string) *url.URL {
	// Browsers leave a % that starts no escape as it is.
	parsed, err := url.ParseRequestURI("/" + strings.TrimLeft(path, "/"))
	if err != nil {
		parsed = &url.URL{Path: "/" + strings.TrimLeft(path, "/")}
	}
	for _, base := range s {
		if u := (&url.URL{Scheme: base.Scheme, Host: base.Host, Path: parsed.Path, RawPath: parsed.RawPath, RawQuery: query}); beneath(base, u) {
			return u
		}
	}
	return nil
}

// sameOrigin lets a base stand for its twin with or without www, and for https where it says http.
func sameOrigin(base, u *url.URL) bool {
	return u.User == nil && (u.Scheme == base.Scheme || u.Scheme == "https") && hostOf(u) == hostOf(base) && portOf(u) == portOf(base)
}

func hostOf(u *url.URL) string {
	host := strings.ToLower(u.Hostname())
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	if bare := strings.TrimPrefix(host, "www."); net.ParseIP(bare) == nil {
		return bare
	}
	return host
}

// portOf is empty for the scheme's own port.
func portOf(u *url.URL) string {
	if port := u.Port(); port != "80" && u.Scheme == "http" || port != "443" && u.Scheme == "https" {
		return port
	}
	return ""
}

func beneath(base, u *url.URL) bool { return strings.HasPrefix(u.Path+"/", base.Path) && plain(u.Path) }

// upwards matches a decoded path that some server would read as leaving its folder.
var upwards = regexp.MustCompile(`(?i)(^|/)\.\.?[ ;]*(/|;|$)|\\|%(2e|2f|5c|25)|[[:cntrl:]]`)

func plain(path string) bool { return !upwards.MatchString(path) }
