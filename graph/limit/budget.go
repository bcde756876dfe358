package limit

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/problem"
)

// MaxTextBytes bounds an answer's bodies and lists of tags, whose size no document shows.
const MaxTextBytes = 16 << 20

var errTooMuchText = problem.New(problem.BadInput, "the answer would hold over %d bytes of text: ask for shorter lists or fewer fields", MaxTextBytes)

// budget is what one answer has used.
type budget struct {
	text    atomic.Int64 // asked for
	granted atomic.Int64
	root    sync.Mutex // held by the root field that runs, in a large operation
}

type budgetKey struct{}

// InterceptResponse gives each answer its budget.
func (*Guard) InterceptResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	return next(context.WithValue(ctx, budgetKey{}, &budget{}))
}

// InterceptRootField runs a large query's root fields one by one, so that it takes one
// core and one connection, and loads nothing more once it has too much text.
func (*Guard) InterceptRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	op := graphql.GetOperationContext(ctx)
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok && op.Operation.Operation == ast.Query && Cost(op) > fair.Large {
		b.root.Lock()
		defer b.root.Unlock()
		if err := cmp.Or(ctx.Err(), CheckText(ctx, 0)); err != nil {
			graphql.AddError(ctx, &gqlerror.Error{Err: err, Path: ast.Path{ast.PathName(graphql.GetRootFieldContext(ctx).Field.Alias)}})
			return graphql.Null
		}
	}
	return next(ctx)
}

// TextBytes returns how much text SpendText has let into the answer.
func TextBytes(ctx context.Context) int {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok {
		return int(b.granted.Load())
	}
	return 0
}

// CheckText refuses text that SpendText would, so that it need not be loaded first. After a refusal, so does it all other text.
func CheckText(ctx context.Context, bytes int) error {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok && b.text.Load()+int64(bytes) > MaxTextBytes {
		b.text.Add(MaxTextBytes)
		return errTooMuchText
	}
	return nil
}

// SpendText refuses text that would take the answer past MaxTextBytes, or for which the server has no room.
func SpendText(ctx context.Context, bytes int) error {
	b, ok := ctx.Value(budgetKey{}).(*budget)
	if ok && b.text.Add(int64(bytes)) > MaxTextBytes {
		return errTooMuchText
	}
	err := fair.Hold(ctx, bytes)
	if ok && err == nil {
		b.granted.Add(int64(bytes))
	}
	return err
}

// SpendString is SpendText for text as JSON writes it, where a control character takes up to six bytes.
func SpendString(ctx context.Context, text string) error {
	bytes := len(text)
	for i := range len(text) {
		if text[i] < ' ' && text[i] != '\n' {
			bytes += len(`u0000`)
		}
	}
	return SpendText(ctx, bytes)
}
