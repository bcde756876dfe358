// Package access identifies the client of a request and charges its rate limit.
// Every endpoint goes through it, so all have the same tokens and limits.
package access

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"net/http"
	"net/netip"
	"sync/atomic"

	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/bot"
	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/access/ratelimit"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/server/config"
)

// Client is who sent a request.
type Client struct {
	auth.Caller
	Sees      config.Figures
	Address   netip.Addr
	Network   netip.Addr // its address, or for IPv6 its /64
	UserAgent string
	Automatic bool // its headers say that no reader is behind it
	Foreign   bool // it comes from a page that is not the site's

	authorization string
	suspect       *slog.Logger // set if it sends X-Forwarded-For without being trusted to
}

// Limited is called when the client is capped or rate-limited. If it is a proxy, so are all the readers behind it.
func (c *Client) Limited(ctx context.Context) {
	if c.suspect != nil {
		c.suspect.WarnContext(ctx, "an address that sends X-Forwarded-For was capped or rate-limited; it is probably a proxy, "+
			"whose readers then share one limit: if it is yours, add its address or range to trusted-proxies", "address", c.Address)
	}
}

// MaySee refuses a client that may not see so much. what names the thing that was asked for.
func (c *Client) MaySee(what string, needed config.Figures) error {
	if c.Sees >= needed {
		return nil
	}
	return problem.New(problem.Unauthenticated, "%s needs the admin token or the stats token, since the setting public is %s", what, c.Sees)
}

// Trusted reports whether the client has the admin or the server token.
func (c *Client) Trusted() bool { return c.Role == auth.Admin || c.Role == auth.Server }

// Require refuses a client that has none of the roles. who names them, as in "the admin token".
func (c *Client) Require(who string, roles ...auth.Role) error {
	for _, role := range roles {
		if c.Role == role {
			return nil
		}
	}
	if c.Role == auth.Anonymous {
		return problem.New(problem.Unauthenticated, "this needs %s, sent as Authorization: Bearer", who)
	}
	return problem.New(problem.Forbidden, "this needs %s", who)
}

type clientKey struct{}

// With returns a context that carries the client.
func With(ctx context.Context, client *Client) context.Context {
	return context.WithValue(ctx, clientKey{}, client)
}

// From returns the context's client, or an anonymous one.
func From(ctx context.Context) *Client {
	if client, ok := ctx.Value(clientKey{}).(*Client); ok {
		return client
	}
	return &Client{}
}

// Gate admits requests.
type Gate struct {
	Auth    *auth.Authenticator
	Proxies *clientip.Resolver
	Limiter *ratelimit.Limiter
	Arbiter *fair.Arbiter
	Public  config.Figures // what needs no token
	Log     *slog.Logger
	// Foreign, if set, tells a request from a page that is not the site's.
	Foreign func(*http.Request) bool

	suspect atomic.Pointer[netip.Addr]
}

// Suspect returns the last address that sent X-Forwarded-For without being trusted to, or nil.
func (g *Gate) Suspect() *string {
	if address := g.suspect.Load(); address != nil {
		return new(address.String())
	}
	return nil
}

// Identify returns the request's client. After a wrong token that client is
// anonymous, and must be charged before it is told of the error.
func (g *Gate) Identify(r *http.Request) (*Client, error) {
	address, forwarding := g.Proxies.Address(r)
	client := &Client{Address: address, Network: clientip.Network(address), UserAgent: r.UserAgent(), Automatic: bot.Headers(r.Header)}
	client.Foreign = g.Foreign != nil && g.Foreign(r)
	if forwarding {
		client.suspect = g.Log
		g.suspect.Store(new(address))
	}
	return client, g.Authenticate(r.Context(), client, r.Header.Get("Authorization"))
}

// Authenticate gives a client the role that an Authorization header proves. Given
// no header, it checks the client's last one again, since a token may expire.
func (g *Gate) Authenticate(ctx context.Context, client *Client, authorization string) (err error) {
	client.authorization = cmp.Or(authorization, client.authorization)
	client.Caller, err = g.Auth.Authenticate(ctx, client.authorization)
	if client.Sees = g.Public; client.Role == auth.Admin || client.Role == auth.Stats {
		client.Sees = config.SeeAll
	}
	return err
}

// Begin returns a context that carries the client and a Tab for its work, which the caller must Close.
func (g *Gate) Begin(ctx context.Context, client *Client) (context.Context, *fair.Tab) {
	return g.Arbiter.Open(With(ctx, client), client.Network, client.Trusted())
}

// Check refuses a client that is known to have nothing left of its rate limit, so that its request need not be read.
func (g *Gate) Check(ctx context.Context, client *Client, header http.Header) error {
	if client.Trusted() {
		return nil
	}
	if decision := g.Limiter.Peek(client.Network, 1); !decision.Allowed {
		return report(ctx, client, decision, 1, header)
	}
	return nil
}

// Charge takes operations from the client's rate limit. It reports the limit in
// header, unless that is nil.
func (g *Gate) Charge(ctx context.Context, client *Client, operations int, header http.Header) error {
	if client.Trusted() {
		return nil
	}
	return report(ctx, client, g.Limiter.Take(ctx, client.Network, operations), operations, header)
}

func report(ctx context.Context, client *Client, decision ratelimit.Decision, operations int, header http.Header) error {
	if header != nil {
		decision.SetHeaders(header)
	}
	if decision.Allowed {
		return nil
	}
	client.Limited(ctx)
	if operations > decision.Limit {
		return problem.New(problem.RateLimited, "%d operations in one request are more than the rate limit of %d", operations, decision.Limit)
	}
	return problem.New(problem.RateLimited, "too many requests; try again in %.0f s", math.Ceil(decision.RetryAfter.Seconds()))
}
