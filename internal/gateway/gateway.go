// Package gateway serves GraphQL over HTTP.
//
// Every request is charged to the rate limit before anything runs, also when its
// token or its document is wrong. Identical anonymous queries share one execution,
// and join only one that has not started, so no answer is older than its request.
package gateway

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/graph/limit"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/auth"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/telemetry"
)

// Timeouts of one operation. The admin's is longer because an edit may wait for a flush or an import.
const (
	operationTimeout = 10 * time.Second
	adminTimeout     = time.Minute
)

// Config holds what a Gateway needs.
type Config struct {
	Schema    graphql.ExecutableSchema
	Gate      *access.Gate
	Presenter graph.Presenter
	Tracing   *telemetry.Tracing
}

// Gateway is the handler of /graphql.
type Gateway struct {
	exec   *executor.Executor
	guard  *limit.Guard
	gate   *access.Gate
	shared sharing
}

// New returns a Gateway.
func New(config Config) *Gateway {
	g := &Gateway{exec: executor.New(config.Schema), guard: limit.New(config.Schema.Schema()), gate: config.Gate}
	g.exec.SetErrorPresenter(config.Presenter.Present)
	g.exec.SetRecoverFunc(config.Presenter.Recover)
	g.exec.SetQueryCache(g.guard)
	g.exec.Use(extension.Introspection{})
	g.exec.Use(extension.AutomaticPersistedQuery{Cache: newPersistedQueries()})
	g.exec.Use(g.guard)
	config.Tracing.TraceGraphQL(g.exec)
	g.shared.execute = g.execute
	return g
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client, denied := g.gate.Identify(r)
	// A reader who leaves the page at once is still counted, so a closed connection cancels nothing.
	ctx := graphql.StartOperationTrace(access.With(context.WithoutCancel(r.Context()), client))
	g.answer(ctx, w, r, client, denied).write(w, r)
}

func (g *Gateway) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, client *access.Client, denied error) *reply {
	var (
		request request
		op      *graphql.OperationContext
		invalid gqlerror.List
		unread  *refusal
	)
	if denied == nil {
		if request, unread = readRequest(w, r, client.Trusted()); unread == nil {
			op, invalid = g.exec.CreateOperationContext(ctx, &request.params)
		}
	}
	if err := cmp.Or(g.gate.Charge(ctx, client, g.guard.Charge(op), w.Header()), denied); err != nil {
		return g.refuse(ctx, problem.CodeOf(err).Status(), err)
	}
	switch {
	case unread != nil:
		return g.refuse(ctx, unread.status, unread.err)
	case invalid != nil:
		return newReply(statusOfInvalid, g.exec.DispatchError(graphql.WithOperationContext(ctx, op), limit.CutErrors(invalid)))
	case op.Operation.Operation == ast.Subscription:
		return g.refuse(ctx, http.StatusBadRequest, problem.New(problem.BadInput, "a subscription needs a WebSocket, or Accept: text/event-stream"))
	case op.Operation.Operation == ast.Mutation && r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST")
		return g.refuse(ctx, http.StatusMethodNotAllowed, problem.New(problem.BadInput, "a mutation needs POST"))
	case op.Operation.Operation == ast.Query && (client.Role == auth.Anonymous || client.Role == auth.Server):
		return g.shared.do(ctx, request.raw, op)
	}
	return g.execute(ctx, op)
}

func (g *Gateway) execute(ctx context.Context, op *graphql.OperationContext) *reply {
	timeout := operationTimeout
	if access.From(ctx).Role == auth.Admin {
		timeout = adminTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	respond, ctx := g.exec.DispatchOperation(ctx, op)
	response := respond(ctx)
	if response == nil {
		return g.refuse(ctx, http.StatusServiceUnavailable, problem.New(problem.Unavailable, "the operation timed out"))
	}
	return newReply(http.StatusOK, response)
}

func (g *Gateway) refuse(ctx context.Context, status int, err error) *reply {
	return newReply(status, g.exec.DispatchError(ctx, gqlerror.List{gqlerror.Wrap(err)}))
}
