// Package auth tells who sent a request, from its Authorization header.
//
// A caller with no header, or with a proxy's login in it, is anonymous. Any other
// header proves a role: a wrong token never falls back to anonymous. Fixed tokens
// are compared in constant time, and no token reaches a log or an error.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/problem"
)

// Role is what a caller has proved to be. Roles are not ranks: a Server is not a Reader.
type Role int

// The roles. The zero value is Anonymous.
const (
	Anonymous Role = iota
	Reader
	Server
	Stats
	Admin
)

// Caller is the sender of a request. Only a Reader has a Subject, and perhaps a Name.
type Caller struct {
	Role          Role
	Subject, Name string
}

const maxTokenBytes = 8 << 10

// browserSchemes are what a browser sends by itself to a proxy that asked for a login.
var browserSchemes = []string{"basic", "digest", "negotiate", "ntlm"}

var (
	errNotBearer  = problem.New(problem.Unauthenticated, `the Authorization header must read "Bearer <token>"`)
	errTooLong    = problem.New(problem.Unauthenticated, "the token is longer than %d bytes", maxTokenBytes)
	errWrongToken = problem.New(problem.Unauthenticated, "the token is not valid")
)

// digest stands in for a token, so that a comparison does not show its length.
type digest [sha256.Size]byte

func digestOf(token string) digest {
	var stack [1024]byte // spares all but unusually long tokens an allocation
	return sha256.Sum256(append(stack[:0], token...))
}

func (d digest) equal(other digest) bool { return subtle.ConstantTimeCompare(d[:], other[:]) == 1 }

// Authenticator checks Authorization headers. It is safe for concurrent use.
type Authenticator struct {
	admin, server, stats digest   // an unset token is the empty one, which no header can carry
	readers              *readers // nil where readers cannot sign in
}

// New checks the settings and returns an Authenticator. It does not wait for
// the JWKS, which is fetched in the background until ctx ends.
func New(ctx context.Context, config Config, clock clockwork.Clock, log *slog.Logger) (*Authenticator, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	a := &Authenticator{admin: digestOf(config.AdminToken), server: digestOf(config.ServerToken), stats: digestOf(config.StatsToken)}
	if config.JWTSecret != "" || config.JWKSURL != "" {
		a.readers = newReaders(ctx, config, clock, log)
	}
	return a, nil
}

// Authenticate returns the caller that the header proves. Its error is
// problem.Unauthenticated, or problem.Unavailable for a reader's token while
// the JWKS has never been fetched.
func (a *Authenticator) Authenticate(ctx context.Context, header string) (Caller, error) {
	if header == "" {
		return Caller{}, nil
	}
	scheme, token, _ := strings.Cut(header, " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		if slices.Contains(browserSchemes, strings.ToLower(scheme)) {
			return Caller{}, nil
		}
		return Caller{}, errNotBearer
	}
	if len(token) > maxTokenBytes {
		return Caller{}, errTooLong
	}
	switch d := digestOf(token); {
	case d.equal(a.admin):
		return Caller{Role: Admin}, nil
	case d.equal(a.server):
		return Caller{Role: Server}, nil
	case d.equal(a.stats):
		return Caller{Role: Stats}, nil
	case a.readers != nil:
		return a.readers.authenticate(ctx, token)
	default:
		return Caller{}, errWrongToken
	}
}
