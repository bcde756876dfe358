// Package gateway serves GraphQL over HTTP, server-sent events and WebSockets.
//
// Every operation is charged to the rate limit before it runs, also when its token or its
// document is wrong, and takes its turn and its memory from package fair. Identical anonymous queries share one execution,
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
	"github.com/viewrank/viewrank/graph/generated"
	"github.com/viewrank/viewrank/graph/limit"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/scheduler/batch"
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
	gate   *access.Gate
	shared batch.Keyed[string, *reply] // by the request as it was sent

	fieldMiddleware bool // an extension has some

	clock                  clockwork.Clock
	life                   context.Context
	originAllowed          func(*http.Request) bool
	subscriptions, sockets *quota
	streams                sync.WaitGroup
}

// New returns a Gateway.
func New(config Config) *Gateway {
	g := &Gateway{
		exec: executor.New(config.Schema), gate: config.Gate,
		clock: config.Clock, life: config.Life, originAllowed: config.OriginAllowed,
		subscriptions: newQuota("subscriptions", config.MaxOpen), sockets: newQuota("WebSockets", config.MaxOpen),
	}
	guard := limit.New(config.Schema.Schema())
	g.exec.SetErrorPresenter(config.Presenter.Present)
	g.exec.SetRecoverFunc(config.Presenter.Recover)
	g.exec.SetQueryCache(guard)
	g.Use(extension.Introspection{})
	g.Use(extension.AutomaticPersistedQuery{Cache: newPersistedQueries()})
	g.Use(guard)
	g.Use(graph.Privacy{})
	return g
}

// Use adds a gqlgen extension, before the first request. Identical anonymous queries share one execution, and so one call of it.
func (g *Gateway) Use(extension graphql.HandlerExtension) {
	_, intercepts := extension.(graphql.FieldInterceptor)
	g.fieldMiddleware = g.fieldMiddleware || intercepts
	g.exec.Use(extension)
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
	ctx, tab := g.gate.Begin(graphql.StartOperationTrace(context.WithoutCancel(r.Context())), client)
	defer tab.Close()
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
	if err := g.gate.Check(ctx, client, w.Header()); err != nil {
		return g.refuseProblem(ctx, err)
	}
	request := readRequest(ctx, w, r, client.Trusted())
	op, refused := g.admit(ctx, request, w.Header())
	switch {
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
	return g.streamEvents(ctx, w, r, op, len(request.raw))
}

// admit prepares and charges a request, whatever its transport. It returns its operation, or the reply that refuses it.
func (g *Gateway) admit(ctx context.Context, request request, header http.Header) (*graphql.OperationContext, *reply) {
	op, invalid := g.prepare(ctx, request)
	if err := g.gate.Charge(ctx, access.From(ctx), limit.Charge(op), header); err != nil {
		return nil, g.refuseProblem(ctx, err)
	}
	return op, invalid
}

// prepare returns a request's operation, or the reply that says what is wrong with it. The operation may then be nil.
func (g *Gateway) prepare(ctx context.Context, request request) (op *graphql.OperationContext, invalid *reply) {
	bounded, cancel := bound(ctx)
	defer cancel()
	leave, err := fair.From(ctx).Run(bounded, len(request.raw))
	if err != nil {
		return nil, g.refuseProblem(ctx, err)
	}
	defer leave()
	params, unread := request.decode(access.From(ctx).Trusted())
	if unread != nil {
		return nil, g.refuse(ctx, unread.status, unread.err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			op, invalid = nil, g.refuse(ctx, statusOfInvalid, g.exec.PresentRecoveredError(ctx, cause))
		}
	}()
	op, errs := g.exec.CreateOperationContext(ctx, &params)
	if !g.fieldMiddleware {
		generated.NoMiddleware(op)
	}
	if op.Extensions = nil; errs == nil { // a subscription would keep them in memory
		if op.Operation.Operation == ast.Mutation {
			stopAtFailure(op)
		}
		return op, nil
	}
	status := statusOfInvalid
	if problem.CodeOf(errs[0]) == problem.Unauthenticated {
		status = http.StatusUnauthorized
	}
	return op, newReply(status, g.exec.DispatchError(graphql.WithOperationContext(ctx, op), limit.CutErrors(errs)))
}

func (g *Gateway) refuse(ctx context.Context, status int, err error) *reply {
	return newReply(status, g.exec.DispatchError(ctx, gqlerror.List{gqlerror.Wrap(err)}))
}

func (g *Gateway) refuseProblem(ctx context.Context, err error) *reply {
	return g.refuse(ctx, problem.CodeOf(err).Status(), err)
}
