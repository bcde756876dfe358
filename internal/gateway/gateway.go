// Package gateway serves GraphQL over HTTP, server-sent events and WebSockets.
//
// Every operation is charged to the rate limit before it changes anything or is answered,
// also when its token or its document is wrong. Identical anonymous queries share one execution,
// and join only one that has not started, so no answer is older than its request.
// Identical anonymous subscriptions share the execution of each event after their first.
package gateway

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/jonboulle/clockwork"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/viewrank/viewrank/graph"
	"github.com/viewrank/viewrank/graph/limit"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/auth"
	"github.com/viewrank/viewrank/internal/batch"
	"github.com/viewrank/viewrank/internal/deadline"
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
	Clock     clockwork.Clock
	// Life ends every stream when it ends.
	Life context.Context
	// OriginAllowed says whether a page of another origin may open a WebSocket.
	OriginAllowed func(*http.Request) bool
	// MaxOpen bounds the subscriptions of a client address, and also its WebSockets. 0 does not.
	MaxOpen int
}

// Gateway is the handler of /graphql.
type Gateway struct {
	exec   *executor.Executor
	guard  *limit.Guard
	gate   *access.Gate
	shared batch.Keyed[string, *reply] // by the request as it was sent

	timeout, adminTimeout *deadline.Timeout

	clock                  clockwork.Clock
	life                   context.Context
	originAllowed          func(*http.Request) bool
	subscriptions, sockets *quota
	streams                sync.WaitGroup
}

// New returns a Gateway.
func New(config Config) *Gateway {
	g := &Gateway{
		exec: executor.New(config.Schema), guard: limit.New(config.Schema.Schema()), gate: config.Gate,
		timeout: deadline.New(operationTimeout), adminTimeout: deadline.New(adminTimeout),
		clock: config.Clock, life: config.Life, originAllowed: config.OriginAllowed,
		subscriptions: newQuota("subscriptions", config.MaxOpen), sockets: newQuota("WebSockets", config.MaxOpen),
	}
	g.exec.SetErrorPresenter(config.Presenter.Present)
	g.exec.SetRecoverFunc(config.Presenter.Recover)
	g.exec.SetQueryCache(g.guard)
	g.exec.Use(extension.Introspection{})
	g.exec.Use(extension.AutomaticPersistedQuery{Cache: newPersistedQueries()})
	g.exec.Use(g.guard)
	config.Tracing.TraceGraphQL(g.exec)
	return g
}

// Wait returns once every stream has closed, which they do when Life ends, or when ctx ends.
// An http.Server does not wait for them.
func (g *Gateway) Wait(ctx context.Context) {
	ctx, closed := context.WithCancel(ctx)
	go func() {
		g.streams.Wait()
		closed()
	}()
	<-ctx.Done()
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client, denied := g.gate.Identify(r)
	// A reader who leaves the page at once is still counted, so a closed connection cancels nothing.
	ctx := graphql.StartOperationTrace(access.With(context.WithoutCancel(r.Context()), client))
	var answer *reply
	switch {
	case denied != nil:
		answer = g.refuseProblem(ctx, cmp.Or(g.gate.Charge(ctx, client, 1, w.Header()), denied))
	case r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		answer = g.upgrade(ctx, w, r, client)
	default:
		answer = g.answer(ctx, w, r, client)
	}
	if answer != nil {
		answer.write(w, r)
	}
}

// answer returns nil if it has answered with a stream.
func (g *Gateway) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, client *access.Client) *reply {
	request, unread := readRequest(w, r, client.Trusted())
	op, invalid := g.prepare(ctx, &request, unread)
	if invalid == nil && g.mayRunAhead(op, r.Method) {
		return g.runAhead(ctx, request.raw, op, w.Header())
	}
	switch refused := g.admit(ctx, op, invalid, w.Header()); {
	case refused != nil:
		return refused
	case op.Operation.Operation == ast.Mutation && r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST")
		return g.refuse(ctx, http.StatusMethodNotAllowed, problem.New(problem.BadInput, "a mutation needs POST"))
	case op.Operation.Operation != ast.Subscription:
		return g.run(ctx, request.raw, op)
	case !acceptsEvents(r):
		return g.refuseProblem(ctx, problem.New(problem.BadInput, "a subscription needs a WebSocket, or Accept: text/event-stream"))
	}
	return g.streamEvents(ctx, w, op, len(request.raw))
}

// prepare returns a request's operation, or the reply that says what is wrong with it. The
// operation may then be nil. Like execute it recovers, since on a stream it runs where net/http would not.
func (g *Gateway) prepare(ctx context.Context, request *request, unread *refusal) (op *graphql.OperationContext, invalid *reply) {
	if unread != nil {
		return nil, g.refuse(ctx, unread.status, unread.err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			op, invalid = nil, g.refuse(ctx, statusOfInvalid, g.exec.PresentRecoveredError(ctx, cause))
		}
	}()
	op, errs := g.exec.CreateOperationContext(ctx, &request.params)
	if errs != nil {
		invalid = newReply(statusOfInvalid, g.exec.DispatchError(graphql.WithOperationContext(ctx, op), limit.CutErrors(errs)))
	}
	return op, invalid
}

// admit charges a prepared request, whatever its transport, and returns the reply that refuses it, if any.
func (g *Gateway) admit(ctx context.Context, op *graphql.OperationContext, invalid *reply, header http.Header) *reply {
	if err := g.gate.Charge(ctx, access.From(ctx), g.guard.Charge(op), header); err != nil {
		return g.refuseProblem(ctx, err)
	}
	return invalid
}

// mayRunAhead reports an operation that costs one, and changes nothing but by counting a view.
func (g *Gateway) mayRunAhead(op *graphql.OperationContext, method string) bool {
	if op.Operation.Operation == ast.Mutation {
		return method == http.MethodPost && g.guard.OnlyField(op) == "recordView"
	}
	return op.Operation.Operation == ast.Query && g.guard.Charge(op) == 1
}

// runAhead is admit and run at once, so that both can share a round trip to Redis.
func (g *Gateway) runAhead(ctx context.Context, raw []byte, op *graphql.OperationContext, header http.Header) (answer *reply) {
	client := access.From(ctx)
	err := g.gate.During(ctx, client, header, func() {
		if op.Operation.Operation == ast.Query {
			client.Ticket.Queue()
		}
		answer = g.run(ctx, raw, op)
	})
	if err != nil {
		return g.refuseProblem(ctx, err)
	}
	return answer
}

// run answers a query or a mutation. ctx must not be cancellable.
func (g *Gateway) run(ctx context.Context, raw []byte, op *graphql.OperationContext) *reply {
	if op.Operation.Operation != ast.Query || !isPublic(access.From(ctx)) {
		return g.execute(ctx, op)
	}
	answer, err := g.shared.Do(ctx, string(raw), func(ctx context.Context) (*reply, error) { return g.execute(ctx, op), nil })
	if err != nil {
		return g.refuseProblem(ctx, problem.New(problem.Internal, "internal server error")) // it panicked for its first caller
	}
	return answer
}

// isPublic reports whether a client reads just what everyone may.
func isPublic(client *access.Client) bool {
	return client.Role == auth.Anonymous || client.Role == auth.Server
}

func (g *Gateway) execute(ctx context.Context, op *graphql.OperationContext) (answer *reply) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = g.refuseProblem(ctx, g.exec.PresentRecoveredError(ctx, cause))
		}
	}()
	timeout := g.timeout
	if access.From(ctx).Role == auth.Admin {
		timeout = g.adminTimeout
	}
	respond, ctx := g.exec.DispatchOperation(timeout.Bound(ctx), op)
	response := respond(ctx)
	if response == nil {
		return g.refuse(ctx, http.StatusServiceUnavailable, problem.New(problem.Unavailable, "the operation timed out"))
	}
	return newReply(http.StatusOK, response)
}

func (g *Gateway) refuse(ctx context.Context, status int, err error) *reply {
	return newReply(status, g.exec.DispatchError(ctx, gqlerror.List{gqlerror.Wrap(err)}))
}

func (g *Gateway) refuseProblem(ctx context.Context, err error) *reply {
	return g.refuse(ctx, problem.CodeOf(err).Status(), err)
}
