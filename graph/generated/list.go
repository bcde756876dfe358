package generated

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
)

// marshalInOrder stands in for graphql.MarshalSliceConcurrently. That starts a
// goroutine per element, which costs more than the element itself and gains
// nothing here: the first one loads for all its siblings.
func marshalInOrder(ctx context.Context, length int, _ int64, _ bool, marshal func(context.Context, int) graphql.Marshaler) graphql.Array {
	type element struct {
		field graphql.FieldContext
		index int
	}
	list, elements := make(graphql.Array, length), make([]element, length)
	for i := range elements {
		e := &elements[i]
		e.index, e.field.Index = i, &e.index
		list[i] = marshal(graphql.WithFieldContext(ctx, &e.field), i)
	}
	return list
}
