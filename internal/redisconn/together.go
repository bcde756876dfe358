package redisconn

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Invocation is a script with its KEYS and ARGV.
type Invocation struct {
	Script *redis.Script
	Keys   []string
	Args   []any
}

// Run runs the script in a round trip of its own.
func (i Invocation) Run(ctx context.Context, client redis.Scripter) *redis.Cmd {
	return i.Script.Run(ctx, client, i.Keys, i.Args...)
}

// Together runs two scripts of one hash tag in one round trip. They fail apart,
// and a script that Redis has yet to learn runs afterwards.
func Together(ctx context.Context, client redis.UniversalClient, first, second Invocation) (a, b *redis.Cmd) {
	pipe := client.Pipeline()
	a = first.Script.EvalSha(ctx, pipe, first.Keys, first.Args...)
	b = second.Script.EvalSha(ctx, pipe, second.Keys, second.Args...)
	_, _ = pipe.Exec(ctx) // Each command holds its own error.
	if err := a.Err(); err != nil && !isReply(err) {
		// A cluster client leaves an earlier attempt's error on b, which may say that it was never sent.
		b.SetErr(err)
	}
	if redis.HasErrorPrefix(a.Err(), "NOSCRIPT") {
		a = first.Run(ctx, client)
	}
	if redis.HasErrorPrefix(b.Err(), "NOSCRIPT") {
		b = second.Run(ctx, client)
	}
	return a, b
}
