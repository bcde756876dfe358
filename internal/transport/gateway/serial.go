package gateway

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
)

// stopAtFailure skips the mutations after one whose failure makes the whole answer null, as graphql-js does.
// gqlgen would run them, and their caller would never learn what they did.
func stopAtFailure(op *graphql.OperationContext) {
	run, failed := op.RootResolverMiddleware, false
	op.RootResolverMiddleware = func(ctx context.Context, field graphql.RootResolver) graphql.Marshaler {
		if failed {
			return graphql.Null
		}
		value := run(ctx, field)
		failed = value == graphql.Null && graphql.GetRootFieldContext(ctx).Field.Definition.Type.NonNull
		return value
	}
}
