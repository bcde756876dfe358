package redisconn

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Gate is asked before each command or pipeline. If it returns an error, nothing
// is sent, the circuit breaker hears nothing, and Unsent is true of the failure.
type Gate func(context.Context) error

// gateHook must be a client's first hook, which go-redis runs outermost.
type gateHook struct{ gate Gate }

func addGate(client redis.UniversalClient, gate Gate) {
	if gate != nil {
		client.AddHook(gateHook{gate})
	}
}

func (gateHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h gateHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if err := h.ask(ctx); err != nil {
			return err
		}
		return next(ctx, cmd)
	}
}

func (h gateHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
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

func (h gateHook) ask(ctx context.Context) error {
	if _, started := callOf(ctx); started {
		return nil // a probe or a handshake, for a call that has passed
	}
	if err := h.gate(ctx); err != nil {
		return &unsentError{err}
	}
	return nil
}
