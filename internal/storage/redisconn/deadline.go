package redisconn

import (
	"context"
	"time"
)

// defaultTimeout is how long an ordinary command or pipeline may take in all, unless the URL says otherwise.
const defaultTimeout = 400 * time.Millisecond

type (
	timeoutKey struct{}
	callKey    struct{}
)

// WithTimeout gives each call under the returned context d in place of the usual
// 400 ms. It is for blocking reads and background work, whose timeouts do not
// open the circuit breaker. Cancelling a context does not interrupt a read that has
// begun, so keep blocking reads short enough for a shutdown to wait for.
func WithTimeout(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, d)
}

// call is what the hooks know of a command or pipeline. It travels in the context,
// because go-redis re-enters them for each cluster node and each new connection.
type call struct {
	// strict says that the deadline is the usual one, so missing it is Redis's fault.
	strict bool
	// admitted says that a breaker has let the call through.
	admitted bool
}

func callOf(ctx context.Context) (call, bool) {
	c, ok := ctx.Value(callKey{}).(call)
	return c, ok
}

func (c call) into(ctx context.Context) context.Context {
	return context.WithValue(ctx, callKey{}, c)
}

// startCall sets the deadline of a new call.
func startCall(ctx context.Context, usual time.Duration) (context.Context, call, context.CancelFunc) {
	timeout, chosen := ctx.Value(timeoutKey{}).(time.Duration)
	if !chosen || usual > defaultTimeout {
		timeout = max(timeout, usual)
	}
	deadline := time.Now().Add(timeout)
	callers, bounded := ctx.Deadline()
	ctx, cancel := context.WithDeadline(ctx, deadline)
	return ctx, call{strict: !chosen && (!bounded || callers.After(deadline))}, cancel
}
