package redisconn

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// sendOnce stops a cluster client from repeating a command after a lost reply,
// which it does whatever MaxRetries says. It still follows MOVED and ASK.
type sendOnce struct{ redis.Cmder }

func (*sendOnce) NoRetry() bool { return true }

// clusterHook marks every command sendOnce, and makes its redirects share one deadline.
type clusterHook struct{ timeout time.Duration }

func (clusterHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h clusterHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		ctx, c, cancel := startCall(ctx, h.timeout)
		defer cancel()
		return next(c.into(ctx), &sendOnce{cmd})
	}
}

func (h clusterHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		ctx, c, cancel := startCall(ctx, h.timeout)
		defer cancel()
		marked := make([]redis.Cmder, len(cmds))
		for i, cmd := range cmds {
			marked[i] = &sendOnce{cmd}
		}
		return next(c.into(ctx), marked)
	}
}
