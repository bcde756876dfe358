package gateway

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/problem"
)

const (
	// keepAliveInterval is under the 30 s after which some proxies drop a silent connection.
	keepAliveInterval = 25 * time.Second
	// writeTimeout is how long a stream's client may leave one message unread once its buffers are full.
	writeTimeout = 10 * time.Second
	// A subscription's request stays in memory, so it counts once more towards the quota for each of these.
	bytesPerShare = 4096
)

// hold takes the share of its client's quota that an operation on a stream needs. size is that of its request.
func (g *Gateway) hold(ctx context.Context, op *graphql.OperationContext, size int) (release func(), err error) {
	client := access.From(ctx)
	if op.Operation.Operation != ast.Subscription {
		return g.subscriptions.take(client, 1)
	}
	if len(graphql.CollectFields(op, op.Operation.SelectionSet, []string{"Subscription"})) != 1 {
		return nil, problem.New(problem.BadInput, "a subscription must select exactly one field")
	}
	return g.subscriptions.take(client, 1+max(size, len(op.RawQuery))/bytesPerShare)
}

// keepAlive calls ping now and then until ctx ends, and drop if it fails. It holds no goroutine meanwhile.
func (g *Gateway) keepAlive(ctx context.Context, drop func(), ping func() error) {
	wait, fired := context.WithCancel(ctx)
	timer := g.clock.AfterFunc(keepAliveInterval, fired)
	context.AfterFunc(wait, func() {
		timer.Stop()
		switch {
		case ctx.Err() != nil:
		case ping() != nil:
			drop()
		default:
			g.keepAlive(ctx, drop, ping)
		}
	})
}

// aside calls work on a stack of its own. Parsing and executing need a deep one,
// which thousands of waiting goroutines would otherwise keep.
func aside[T any](work func() T) T {
	result := make(chan T)
	go func() { result <- work() }()
	return <-result
}
