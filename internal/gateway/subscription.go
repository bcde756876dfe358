package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/watch"
)

const (
	// keepAliveInterval is under the 30 s after which some proxies drop a silent connection.
	keepAliveInterval = 25 * time.Second
	// writeTimeout is how long a stream's client may leave one message unread once its buffers are full.
	writeTimeout = 10 * time.Second
	// A subscription runs again each second without being charged, and its request stays
	// in memory. So it counts once more towards the quota for each of these.
	costPerShare, bytesPerShare = 2000, 4096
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
	return g.subscriptions.take(client, 1+g.guard.Cost(op)/costPerShare+max(size, len(op.RawQuery))/bytesPerShare)
}

// follow sends a subscription's events until ctx ends or send fails. If the
// subscription itself ends, follow returns the reply that says why.
func (g *Gateway) follow(ctx context.Context, op *graphql.OperationContext, send func(*reply) error) *reply {
	// Others may wait for this subscriber's execution, so its leaving must not cancel that.
	lasting, subscription := watch.Begin(context.WithoutCancel(ctx))
	defer subscription.Close()
	execute := func() *reply { return aside(func() *reply { return g.execute(lasting, op) }) }
	next := execute
	if isPublic(access.From(ctx)) {
		variables, _ := json.Marshal(op.Variables) //nolint:errchkjson // They were read from JSON.
		key := fmt.Sprintf("%s %s %s", op.Operation.Name, variables, op.RawQuery)
		next = func() *reply { return watch.Render(subscription, key, execute) }
	}
	for event := execute(); ; event = next() {
		if !event.hasData {
			return event
		}
		if send(event) != nil || !subscription.Next(ctx) {
			return nil
		}
	}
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
