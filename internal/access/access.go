// Package access identifies the client of a request and charges its rate limit.
// Every endpoint goes through it, so all have the same tokens and limits.
package access

import (
	"context"
	"math"
	"net/http"
	"net/netip"

	"github.com/viewrank/viewrank/internal/auth"
	"github.com/viewrank/viewrank/internal/bot"
	"github.com/viewrank/viewrank/internal/clientip"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/ratelimit"
)

// Client is who sent a request.
type Client struct {
	auth.Caller
	Network   netip.Addr // its address, or for IPv6 its /64
	UserAgent string
	Prefetch  bool
	// Ticket is set within Gate.During, while the request may yet be refused.
	Ticket *ratelimit.Ticket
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
}

// Identify returns the request's client. After a wrong token that client is
// anonymous, and must be charged before it is told of the error.
func (g *Gate) Identify(r *http.Request) (*Client, error) {
	caller, err := g.Auth.Authenticate(r.Context(), r.Header.Get("Authorization"))
	return &Client{
		Caller:    caller,
		Network:   clientip.Network(g.Proxies.Address(r)),
		UserAgent: r.UserAgent(),
		Prefetch:  bot.Prefetch(r.Header),
	}, err
}

// Charge takes operations from the client's rate limit. It reports the limit in
// header, unless that is nil.
func (g *Gate) Charge(ctx context.Context, client *Client, operations int, header http.Header) error {
	if client.Trusted() {
		return nil
	}
	return report(g.Limiter.Take(ctx, client.Network, operations), operations, header)
}

// During is Charge of one operation, with the request's work done meanwhile where that saves a round
// trip. The work may change nothing but by counting a view. After an error, its result is void.
func (g *Gate) During(ctx context.Context, client *Client, header http.Header, work func()) error {
	if client.Trusted() {
		work()
		return nil
	}
	return report(g.Limiter.During(ctx, client.Network, func(ticket *ratelimit.Ticket) {
		client.Ticket = ticket
		work()
	}), 1, header)
}

func report(decision ratelimit.Decision, operations int, header http.Header) error {
	if header != nil {
		decision.SetHeaders(header)
	}
	switch {
	case decision.Allowed:
		return nil
	case operations > decision.Limit:
		return problem.New(problem.RateLimited, "%d operations in one request are more than the rate limit of %d", operations, decision.Limit)
	default:
		return problem.New(problem.RateLimited, "too many requests; try again in %.0f s", math.Ceil(decision.RetryAfter.Seconds()))
	}
}
