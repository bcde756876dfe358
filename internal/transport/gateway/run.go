package gateway

import (
	"context"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/viewrank/viewrank/graph/limit"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/problem"
)

// run answers a query or a mutation in its turn. The context's tab then holds the answer. ctx must not be cancellable.
func (g *Gateway) run(ctx context.Context, raw []byte, op *graphql.OperationContext) *reply {
	bounded, cancel := bound(ctx)
	defer cancel()
	tab := fair.From(ctx)
	leave, err := tab.Run(bounded, limit.Cost(op))
	if err != nil {
		return g.refuseProblem(ctx, err)
	}
	defer leave()

	var answer *reply
	isQuery := op.Operation.Operation == ast.Query
	if isQuery && isPublic(access.From(ctx)) && tab.Prompt() {
		// It runs by its first caller's deadline, which is the earliest, so no caller needs to leave.
		answer, _ = g.shared.Do(ctx, string(raw), func(context.Context) (*reply, error) { return g.execute(bounded, op), nil })
	}
	if answer == nil || answer.refused && !tab.Refused() {
		answer = g.execute(bounded, op)
	}
	// A mutation has been done, so its answer is sent even if there is no room for it.
	if err := tab.Keep(len(answer.body)); err != nil && isQuery {
		return g.refuseProblem(ctx, err)
	}
	return answer
}

// isPublic reports whether a client reads just what everyone may.
func isPublic(client *access.Client) bool {
	return client.Role == auth.Anonymous || client.Role == auth.Server
}

// bound gives work the deadline of one operation, in place of any end that ctx has.
func bound(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := operationTimeout
	if access.From(ctx).Role == auth.Admin {
		timeout = adminTimeout
	}
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}

// execute recovers, since on a stream it runs where net/http would not.
func (g *Gateway) execute(ctx context.Context, op *graphql.OperationContext) (answer *reply) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = g.refuseProblem(ctx, g.exec.PresentRecoveredError(ctx, cause))
		}
		answer.refused = fair.From(ctx).Refused()
	}()
	respond, running := g.exec.DispatchOperation(ctx, op)
	response := respond(running)
	if response == nil {
		return g.refuse(ctx, http.StatusServiceUnavailable, problem.New(problem.Unavailable, "the operation timed out"))
	}
	return newReply(http.StatusOK, response)
}
