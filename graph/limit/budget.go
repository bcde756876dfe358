package limit

import (
	"context"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/internal/problem"
)

// Limits that only running an operation can check. They hold for each answer.
const (
	// MaxTextBytes bounds the bodies and the lists of tags, whose size no document shows.
	MaxTextBytes = 16 << 20
	// MaxRankLookups bounds the boards on which posts' places are looked up, once for each list of posts.
	MaxRankLookups = 20
)

type budget struct {
	context.Context //nolint:containedctx // It is the context that carries itself, which saves an allocation.
	text, lookups   atomic.Int64
}

type budgetKey struct{}

func (b *budget) Value(key any) any {
	if key == (budgetKey{}) {
		return b
	}
	return b.Context.Value(key)
}

// InterceptResponse gives each answer its budget.
func (*Guard) InterceptResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	return next(&budget{Context: ctx})
}

// SpendText refuses text that would take the answer past MaxTextBytes.
func SpendText(ctx context.Context, bytes int) error {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok && b.text.Add(int64(bytes)) > MaxTextBytes {
		return problem.New(problem.BadInput, "the answer would hold over %d bytes of text: ask for shorter lists or fewer fields", MaxTextBytes)
	}
	return nil
}

// SpendRankLookup refuses a look-up past MaxRankLookups.
func SpendRankLookup(ctx context.Context) error {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok && b.lookups.Add(1) > MaxRankLookups {
		return problem.New(problem.BadInput, "ranking is asked for in over %d ways: put the posts in one list, as with postsBySlug", MaxRankLookups)
	}
	return nil
}
