package redisconn

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Permit is asked before each command or pipeline. If it returns an error, nothing
// is sent, the circuit breaker hears nothing, and Unsent is true of the failure.
type Permit func(context.Context) error

// permitHook must be a client's first hook, which go-redis runs outermost.
type permitHook struct{ permit Permit }

func addPermit(client redis.UniversalClient, permit Permit) {
	if permit != nil {
		client.AddHook(permitHook{permit})
	}
}

func (permitHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h permitHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if err := h.ask(ctx); err != nil {
			return err
		}
		return next(ctx, cmd)
	}
}

func (h permitHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := h.ask(ctx)
		if err == nil {
			return next(ctx, cmds)
		}
		for _, cmd := range cmds {
			cmd.SetErr(err)
		}
		return err
	}
}

func (h permitHook) ask(ctx context.Context) error {
	if _, started := callOf(ctx); started {
		return nil // a probe or a handshake, for a call that has passed
	}
	if err := h.permit(ctx); err != nil {
		return &unsentError{err}
	}
	return nil
}
