package generated

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// NoMiddleware tells an operation that its executor has no field middleware, which lets resolveField do less.
func NoMiddleware(op *graphql.OperationContext) { op.ResolverMiddleware = direct }

func direct(ctx context.Context, next graphql.Resolver) (any, error) { return next(ctx) }

func hasMiddleware(op *graphql.OperationContext) bool {
	return reflect.ValueOf(op.ResolverMiddleware).Pointer() != reflect.ValueOf(direct).Pointer()
}

// resolveField stands in for graphql.ResolveField, and leaves to it each field that has a directive or
// middleware. Any other plain value gets a context of its own only if it fails.
func resolveField[T any](
	ctx context.Context, op *graphql.OperationContext, field graphql.CollectedField,
	describe func(context.Context, graphql.CollectedField) (*graphql.FieldContext, error),
	resolve func(context.Context) (any, error),
	directives func(context.Context, graphql.Resolver) graphql.Resolver,
	marshal func(context.Context, ast.SelectionSet, T) graphql.Marshaler,
	recovers, nonNull bool,
) (result graphql.Marshaler) {
	if directives != nil || hasMiddleware(op) {
		return graphql.ResolveField(ctx, op, field, describe, resolve, directives, marshal, recovers, nonNull)
	}
	entered := false
	// enter puts the field's path and arguments in ctx. describe reports its own errors.
	enter := func() bool {
		if entered {
			return true
		}
		entered = true
		described, err := describe(ctx, field)
		ctx = graphql.WithFieldContext(ctx, described)
		return err == nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			enter()
			op.Error(ctx, op.Recover(ctx, cause))
			result = graphql.Null
		}
	}()
	if (len(field.Selections) > 0 || len(field.Definition.Arguments) > 0) && !enter() {
		return graphql.Null
	}
	switch value, err := resolve(ctx); {
	case err != nil:
		enter()
		op.Error(ctx, graphql.AddFieldLocationToError(ctx, err))
	case value != nil:
		return marshal(ctx, field.Selections, value.(T)) //nolint:forcetypeassert // Generated together with resolve.
	case nonNull:
		enter()
		graphql.AddInvalidNullError(ctx, "")
	}
	return graphql.Null
}
