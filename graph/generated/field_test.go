package generated

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/vektah/gqlparser/v2/ast"
)

func TestADirectiveRunsWithItsFieldsContext(t *testing.T) {
	t.Parallel()
	op := &graphql.OperationContext{}
	NoMiddleware(op)
	shout := func(_ context.Context, next graphql.Resolver) graphql.Resolver {
		return func(ctx context.Context) (any, error) {
			value, err := next(ctx)
			return strings.ToUpper(value.(string)) + " from " + graphql.GetFieldContext(ctx).Field.Name, err
		}
	}
	var out bytes.Buffer
	resolveField(t.Context(), op, graphql.CollectedField{Field: &ast.Field{Name: "title", Definition: &ast.FieldDefinition{}}},
		func(_ context.Context, field graphql.CollectedField) (*graphql.FieldContext, error) {
			return &graphql.FieldContext{Field: field}, nil
		},
		func(context.Context) (any, error) { return "hello", nil },
		shout,
		func(_ context.Context, _ ast.SelectionSet, text string) graphql.Marshaler {
			return graphql.MarshalString(text)
		},
		true, true,
	).MarshalGQL(&out)
	assert.Equal(t, `"HELLO from title"`, out.String())
}
