package gateway_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/access/ratelimit"
	"github.com/viewrank/viewrank/internal/transport/gateway"
	"github.com/viewrank/viewrank/server/config"
	"github.com/viewrank/viewrank/viewranktest"
)

// newGateway returns a gateway without stores, for a synctest bubble.
func newGateway(t *testing.T, schema graphql.ExecutableSchema, maxOpen int) *gateway.Gateway {
	t.Helper()
	clock, log := clockwork.NewRealClock(), slog.New(slog.DiscardHandler)
	tokens, err := auth.New(t.Context(), auth.Config{AdminToken: viewranktest.AdminToken, JWTSecret: viewranktest.JWTSecret}, clock, log)
	require.NoError(t, err)
	proxies, err := clientip.Parse([]string{"none"})
	require.NoError(t, err)
	limiter := ratelimit.New(ratelimit.Config{Clock: clock})
	arbiter := fair.New(fair.Config{Limiter: limiter, Reads: 1, Clock: clock})
	return gateway.New(gateway.Config{
		Schema: schema, Gate: &access.Gate{Auth: tokens, Proxies: proxies, Limiter: limiter, Arbiter: arbiter, Public: config.SeeCounts, Log: log},
		Presenter: graph.Presenter{Log: log, Unreachable: func(error) bool { return false }},
		Clock:     clock, Life: t.Context(), OriginAllowed: func(*http.Request) bool { return true }, MaxOpen: maxOpen,
	})
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func readerToken(t *testing.T) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(viewranktest.JWTSecret))
	require.NoError(t, err)
	return token
}

// slowSchema answers each execution with its number, after a time.
type slowSchema struct {
	graphql.ExecutableSchema
	takes      time.Duration
	executions atomic.Int64
}

func (s *slowSchema) Exec(context.Context) graphql.ResponseHandler {
	return func(ctx context.Context) *graphql.Response {
		n := s.executions.Add(1)
		select {
		case <-time.After(s.takes):
			return &graphql.Response{Data: fmt.Append(nil, n)}
		case <-ctx.Done():
			return nil
		}
	}
}

// begin starts a request and lets it get as far as it can. The result waits for its answer.
func begin(ctx context.Context, g *gateway.Gateway, header http.Header, query string) func() string {
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/graphql", strings.NewReader(body(query)))
	if header != nil {
		request.Header = header.Clone()
	}
	request.Header.Set("Content-Type", "application/json")
	answered := make(chan string, 1)
	go func() {
		w := httptest.NewRecorder()
		g.ServeHTTP(w, request)
		answered <- event{Type: "next", Payload: w.Body.Bytes()}.String()
	}()
	synctest.Wait()
	return func() string { return <-answered }
}

func TestIdenticalAnonymousQueriesShareTheNextExecution(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		g := newGateway(t, &slowSchema{ExecutableSchema: graph.NewSchema(graph.Services{}), takes: time.Second}, 0)
		const query = "{ __typename }"
		running := begin(t.Context(), g, nil, query)
		leaves, leave := context.WithCancel(t.Context())
		leader := begin(leaves, g, nil, query)
		joiners := []func() string{begin(t.Context(), g, nil, query), begin(t.Context(), g, nil, query)}
		leave()

		assert.Equal(t, "1", running())
		for _, joiner := range append(joiners, leader) {
			assert.Equal(t, "2", joiner(), "the execution under way began before this request")
		}
	})
}

func TestOtherOperationsNeverShare(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		schema := &slowSchema{ExecutableSchema: graph.NewSchema(graph.Services{}), takes: time.Second}
		g := newGateway(t, schema, 0)
		var answers []func() string
		for i := range 3 {
			answers = append(answers,
				begin(t.Context(), g, bearer(viewranktest.AdminToken), "{ __typename }"),
				begin(t.Context(), g, bearer(readerToken(t)), "{ __typename }"),
				begin(t.Context(), g, nil, "mutation { __typename }"),
				begin(t.Context(), g, nil, fmt.Sprintf("{ a%d: __typename }", i)))
		}
		for i, answer := range answers {
			assert.Equal(t, fmt.Sprint(i+1), answer())
		}
	})
}
