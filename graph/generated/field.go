package generated

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// resolveField stands in for graphql.ResolveField. A plain value gets a context of its own only if it fails.
func resolveField[T any](
	ctx context.Context, op *graphql.OperationContext, field graphql.CollectedField,
	describe func(context.Context, graphql.CollectedField) (*graphql.FieldContext, error),
	resolve func(context.Context) (any, error),
	_ *noMiddleware,
	marshal func(context.Context, ast.SelectionSet, T) graphql.Marshaler,
	_, nonNull bool,
) (result graphql.Marshaler) {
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

// noMiddleware takes only nil, so a schema that gains a directive stops compiling rather than ignore it.
type noMiddleware struct{}
