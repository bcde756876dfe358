package auth

import (
	"context"
	"errors"
	"log/slog"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/problem"
)

const (
	maxClaimRunes = 255
	// clockSkew is how far the login service's clock may run ahead of ours.
	clockSkew = 30 * time.Second
)

var (
	secretAlgorithms = []string{"HS256"}
	publicAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

	errExpired  = problem.New(problem.Unauthenticated, "the token has expired")
	errAudience = problem.New(problem.Unauthenticated, "the token is not for this site: its aud, or without one its azp or client_id, must be in jwt-audience")
	errNoKeys   = problem.New(problem.Unavailable, "readers cannot sign in yet: the login service's keys could not be fetched")
)

// readers verifies JWTs.
type readers struct {
	parser    *jwt.Parser
	secret    []byte
	jwks      *jwks // nil where there is a secret
	clock     clockwork.Clock
	audiences []string // none where the secret alone binds a token to this site
}

func newReaders(ctx context.Context, config Config, clock clockwork.Clock, log *slog.Logger) *readers {
	r := &readers{
		secret:    []byte(config.JWTSecret),
		clock:     clock,
		audiences: config.audiences(),
	}
	algorithms := secretAlgorithms
	if config.JWKSURL != "" {
		algorithms = publicAlgorithms
		r.jwks = watchJWKS(ctx, config.JWKSURL, clock, log)
	}
	r.parser = jwt.NewParser(
		jwt.WithValidMethods(algorithms), jwt.WithExpirationRequired(), jwt.WithIssuer(config.Issuer),
		jwt.WithTimeFunc(clock.Now), jwt.WithLeeway(clockSkew),
	)
	return r
}

func (r *readers) authenticate(ctx context.Context, token string) (Caller, error) {
	c, err := r.verify(ctx, token)
	if err != nil {
		return Caller{}, err
	}
	if !r.clock.Now().Before(c.ExpiresAt.Time) { // the parser allows clockSkew past it
		return Caller{}, errExpired
	}
	return Caller{Role: Reader, Subject: string(c.Subject), Name: c.Name}, nil
}

func (r *readers) verify(ctx context.Context, token string) (*claims, error) {
	var c claims
	_, err := r.parser.ParseWithClaims(token, &c, func(t *jwt.Token) (any, error) {
		if r.jwks != nil {
			return r.jwks.key(ctx, t)
		}
		return r.secret, nil
	})
	switch {
	case errors.Is(err, errNoKeys):
		return nil, errNoKeys
	case errors.Is(err, jwt.ErrTokenExpired):
		return nil, errExpired
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		// The signature was good, and the library's text names the claim without quoting it.
		return nil, problem.New(problem.Unauthenticated, "%v", err)
	case err != nil:
		return nil, errWrongToken
	case len(r.audiences) > 0 && !c.isFor(r.audiences):
		return nil, errAudience
	case c.Subject == "" || utf8.RuneCountInString(string(c.Subject)) > maxClaimRunes:
		return nil, problem.New(problem.Unauthenticated, "the token's sub claim must be a whole number or a string, of 1 to %d characters", maxClaimRunes)
	case utf8.RuneCountInString(c.Name) > maxClaimRunes:
		return nil, problem.New(problem.Unauthenticated, "the token's name claim must be at most %d characters", maxClaimRunes)
	}
	return &c, nil
}
