package auth

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const (
	minTokenBytes  = 16
	minSecretBytes = 32 // RFC 7518 asks for a key as long as HS256's hash
)

// Config holds the settings. An empty one turns its way of signing in off.
type Config struct {
	AdminToken, ServerToken, StatsToken string
	JWTSecret, JWKSURL                  string
	Issuer, Audience                    string
}

func (c Config) validate() error {
	if err := errors.Join(checkToken("admin-token", c.AdminToken), checkToken("server-token", c.ServerToken), checkToken("stats-token", c.StatsToken)); err != nil {
		return err
	}
	switch {
	case c.ServerToken != "" && c.ServerToken == c.AdminToken:
		return errors.New("server-token must differ from admin-token")
	case c.StatsToken != "" && (c.StatsToken == c.AdminToken || c.StatsToken == c.ServerToken):
		return errors.New("stats-token must differ from admin-token and server-token")
	case slices.Contains(c.audiences(), ""):
		return errors.New("jwt-audience must be a name, or several with commas between")
	case c.JWTSecret != "" && c.JWKSURL != "":
		return errors.New("set either jwt-secret or jwks-url, not both")
	case c.JWTSecret != "":
		return c.checkSecret()
	case c.JWKSURL != "":
		return c.checkJWKS()
	case c.Issuer != "" || c.Audience != "":
		return errors.New("jwt-issuer and jwt-audience need jwt-secret or jwks-url")
	}
	return nil
}

func (c Config) audiences() (names []string) {
	if c.Audience != "" {
		for name := range strings.SplitSeq(c.Audience, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

func checkToken(setting, token string) error {
	switch {
	case token == "":
		return nil
	case len(token) < minTokenBytes || len(token) > maxTokenBytes:
		return fmt.Errorf("%s must be %d to %d characters long: `openssl rand -hex 32` makes one", setting, minTokenBytes, maxTokenBytes)
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fmt.Errorf("%s must be printable ASCII without spaces, to fit in a header", setting)
	}
	return nil
}

func (c Config) checkSecret() error {
	switch {
	case len(c.JWTSecret) < minSecretBytes:
		return fmt.Errorf("jwt-secret must be at least %d bytes long", minSecretBytes)
	case c.JWTSecret == c.AdminToken || c.JWTSecret == c.ServerToken || c.JWTSecret == c.StatsToken:
		return errors.New("jwt-secret must differ from admin-token, server-token and stats-token")
	}
	return nil
}

func (c Config) checkJWKS() error {
	u, err := url.Parse(c.JWKSURL)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http"):
		return errors.New("jwks-url must be a URL such as https://example.com/.well-known/jwks.json")
	case !safeForKeys(u):
		return errors.New("jwks-url must use https, unless its host is on a private network")
	case c.Issuer == "":
		return errors.New("jwt-issuer is required with jwks-url")
	case c.Audience == "":
		return errors.New("jwt-audience is required with jwks-url")
	}
	return nil
}

// safeForKeys reports whether keys fetched from u stay off the open internet or are encrypted on it.
func safeForKeys(u *url.URL) bool {
	if u.Scheme == "https" {
		return true
	}
	host := u.Hostname()
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsPrivate()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}
