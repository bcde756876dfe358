package generated

import (
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/graph/limit"
)

const maxScratch = 256 << 10

var scratches = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// object stands in for graphql.FieldSet. A query's root fields run side by side, and all others in order.
type object struct {
	Values   []graphql.Marshaler
	Invalids uint32 // fields that are null and may not be

	fields []graphql.CollectedField
	roots  sync.WaitGroup
	isRoot bool // of a query
	text   int  // bytes of text in the whole answer, if so
}

func newObject(fields []graphql.CollectedField) *object {
	return &object{fields: fields, Values: make([]graphql.Marshaler, len(fields))}
}

// ResolveInOrder is put in place of ResolveConcurrently.
func (o *object) ResolveInOrder(ctx context.Context, i int, nonNull bool, resolve func(context.Context) graphql.Marshaler) {
	if o.Values[i] = resolve(ctx); nonNull && o.Values[i] == graphql.Null || o.Values[i] == graphql.RequiredNull {
		atomic.AddUint32(&o.Invalids, 1)
	}
}

// ResolveRootConcurrently runs the last field on the caller's goroutine.
func (o *object) ResolveRootConcurrently(
	ctx context.Context, op *graphql.OperationContext, i int, _, nonNull bool, field func(context.Context) graphql.Marshaler,
) {
	o.isRoot = true
	resolve := func(ctx context.Context) graphql.Marshaler { return op.RootResolverMiddleware(ctx, field) }
	if i == len(o.fields)-1 {
		o.ResolveInOrder(ctx, i, nonNull, resolve)
	} else {
		o.roots.Go(func() { o.ResolveInOrder(ctx, i, nonNull, resolve) })
	}
}

// Dispatch returns once every field has its value.
func (o *object) Dispatch(ctx context.Context) {
	if o.roots.Wait(); o.isRoot {
		o.text = limit.TextBytes(ctx)
	}
}

// MarshalGQL writes the fields, whose names need no escapes.
func (o *object) MarshalGQL(w io.Writer) {
	out := w.(*bytes.Buffer) //nolint:forcetypeassert // The generated code has no other writer.
	if o.text > maxScratch {
		out.Grow(o.text + o.text/8) // doubling its way there would take up to four times as much
	}
	if out.Cap() > 0 {
		o.write(out)
		return
	}
	// This is a whole answer. Growing a new buffer step by step would allocate three times its size.
	scratch := scratches.Get().(*bytes.Buffer) //nolint:forcetypeassert // New makes nothing else.
	if o.write(scratch); scratch.Cap() > maxScratch {
		*out = *scratch
		return
	}
	out.Grow(scratch.Len() + len(`{"data":}`))
	_, _ = scratch.WriteTo(out)
	scratches.Put(scratch)
}

func (o *object) write(out *bytes.Buffer) {
	out.WriteByte('{')
	for i, value := range o.Values {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteByte('"')
		out.WriteString(o.fields[i].Alias)
		out.WriteString(`":`)
		value.MarshalGQL(out)
	}
	out.WriteByte('}')
}
