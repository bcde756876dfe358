package telemetry

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// TraceRedis gives a span to each command and pipeline that is part of a trace.
// Call it before the client is in use.
func (t *Tracing) TraceRedis(client redis.UniversalClient) {
	if t.Enabled() {
		client.AddHook(redisSpans{t.tracer})
	}
}

type redisSpans struct{ tracer trace.Tracer }

func (redisSpans) DialHook(next redis.DialHook) redis.DialHook { return next }

func (r redisSpans) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return r.call(ctx, cmd.Name(), func() error { return next(ctx, cmd) })
	}
}

func (r redisSpans) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return r.call(ctx, "pipeline", func() error { return next(ctx, cmds) })
	}
}

func (r redisSpans) call(ctx context.Context, name string, send func() error) error {
	if !trace.SpanContextFromContext(ctx).IsSampled() {
		return send()
	}
	name = strings.ToUpper(name)
	_, span := r.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("db.system.name", "redis"),
		attribute.String("db.operation.name", name),
	))
	defer span.End()
	err := send()
	if err != nil && !errors.Is(err, redis.Nil) {
		description := err.Error()
		if _, isReply := errors.AsType[redis.Error](err); isReply {
			// Past its first word, a reply may quote the arguments.
			description, _, _ = strings.Cut(description, " ")
		}
		span.SetStatus(codes.Error, description)
	}
	return err
}
