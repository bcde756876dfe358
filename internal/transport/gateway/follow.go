package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/cespare/xxhash/v2"

	"github.com/viewrank/viewrank/graph/limit"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/subscription"
	"github.com/viewrank/viewrank/server/config"
)

// refusedPause is how long an event waits after it was denied a turn.
const refusedPause = time.Second

// follow sends a subscription's events until ctx ends or send fails. If the
// subscription itself ends, follow returns the reply that says why.
func (g *Gateway) follow(ctx context.Context, op *graphql.OperationContext, send func(*reply) error) *reply {
	// Others may wait for this subscriber's execution, so its leaving must not cancel that.
	lasting, events := subscription.Begin(context.WithoutCancel(ctx))
	defer events.Close()
	f := &follower{Gateway: g, client: access.From(ctx), op: op, events: events, send: send}
	if isPublic(f.client) {
		variables, _ := json.Marshal(op.Variables) //nolint:errchkjson // They were read from JSON.
		f.key = fmt.Sprintf("%s %s %s", op.Operation.Name, variables, op.RawQuery)
	}
	for first := true; ; first = false {
		last, err := f.sendEvent(lasting, first)
		switch {
		case last == nil && err == nil:
			if !events.Next(ctx) {
				return nil
			}
		case last == nil || first || !last.refused:
			return last
		default: // its address is past its share, so the event comes later
			select {
			case <-g.clock.After(refusedPause):
				events.Skip()
			case <-ctx.Done():
				return nil
			}
		}
	}
}

// follower sends the events of one subscription.
type follower struct {
	*Gateway
	client *access.Client
	op     *graphql.OperationContext
	events *subscription.Subscription
	key    string // the same for those that may share each execution; else empty
	send   func(*reply) error
	sent   uint64 // a hash of the latest event, where counts are hidden
}

// sendEvent returns the reply that stands in the event's way, or send's error.
func (f *follower) sendEvent(ctx context.Context, first bool) (*reply, error) {
	if f.client.Role == auth.Reader {
		if err := f.gate.Authenticate(ctx, new(*f.client), ""); problem.CodeOf(err) == problem.Unauthenticated {
			return f.refuseProblem(ctx, err), nil
		}
	}
	ctx, tab := fair.From(ctx).Next(ctx)
	defer tab.Close()
	execute := func() *reply { return aside(func() *reply { return f.execute(ctx, first) }) }
	var event *reply
	if !first && f.key != "" && tab.Prompt() {
		event = subscription.Render(f.events, f.key, execute)
	}
	if event == nil || event.refused && !tab.Refused() {
		event = execute()
	}
	if !event.hasData || event.refused && !first {
		return event, nil
	}
	if err := tab.Keep(len(event.body)); err != nil {
		return f.refuseTurn(ctx, err), nil
	}
	if f.client.Sees < config.SeeCounts {
		// An event that repeats the one before would tell that a hidden count has moved.
		before := f.sent
		if f.sent = xxhash.Sum64(event.body); f.sent == before {
			return nil, nil //nolint:nilnil // Nothing is in the way.
		}
	}
	return nil, f.send(event)
}

// execute makes an event. The request has paid for the first.
func (f *follower) execute(ctx context.Context, first bool) *reply {
	ctx, cancel := bound(ctx)
	defer cancel()
	turn := fair.From(ctx).Repeat
	if first {
		turn = fair.From(ctx).Run
	}
	leave, err := turn(ctx, limit.Cost(f.op))
	if err != nil {
		return f.refuseTurn(ctx, err)
	}
	defer leave()
	return f.Gateway.execute(ctx, f.op)
}

func (f *follower) refuseTurn(ctx context.Context, err error) *reply {
	answer := f.refuseProblem(ctx, err)
	answer.refused = true
	return answer
}
