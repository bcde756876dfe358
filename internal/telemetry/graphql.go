package telemetry

import (
	"context"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Extensible is a gqlgen server or executor.
type Extensible interface {
	Use(extension graphql.HandlerExtension)
}

// TraceGraphQL gives each query and mutation a span. A subscription, which mostly
// waits, has only the span of its HTTP request.
func (t *Tracing) TraceGraphQL(server Extensible) {
	if t.Enabled() {
		server.Use(operationSpans{t.tracer})
	}
}

type operationSpans struct{ tracer trace.Tracer }

func (operationSpans) ExtensionName() string                   { return "Tracing" }
func (operationSpans) Validate(graphql.ExecutableSchema) error { return nil }

func (o operationSpans) InterceptResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	if !graphql.HasOperationContext(ctx) {
		return next(ctx)
	}
	operation := graphql.GetOperationContext(ctx).Operation
	if operation == nil || operation.Operation == ast.Subscription {
		return next(ctx)
	}
	kind := string(operation.Operation)
	ctx, span := o.tracer.Start(ctx, strings.TrimSpace(kind+" "+operation.Name), trace.WithAttributes(
		attribute.String("graphql.operation.type", kind),
		attribute.String("graphql.operation.name", operation.Name),
	))
	response := next(ctx)
	if response == nil {
		return nil // a stream asks once more after its last response; a span that never ends is not exported
	}
	if len(response.Errors) > 0 {
		// The message may quote the caller's input; the code does not.
		code, _ := response.Errors[0].Extensions["code"].(string)
		span.SetStatus(codes.Error, code)
	}
	span.End()
	return response
}
