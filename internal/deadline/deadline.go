// Package deadline gives requests a timeout without a timer for each: those that
// start within a hundredth of the timeout share one.
package deadline

import (
	"context"
	"sync/atomic"
	"time"
)

// Timeout is safe for concurrent use.
type Timeout struct {
	length time.Duration
	latest atomic.Pointer[timer]
}

type timer struct {
	context.Context //nolint:containedctx // It is the deadline that is shared.
	started         time.Time
	cancel          context.CancelFunc // never called: it has no last user, and frees itself when it fires
}

// New returns a Timeout of the given length.
func New(length time.Duration) *Timeout { return &Timeout{length: length} }

// Bound returns a context with the values of ctx. It ends after the timeout, or up to a hundredth sooner, and not with ctx.
func (t *Timeout) Bound(ctx context.Context) context.Context {
	shared := t.latest.Load()
	if shared == nil || time.Since(shared.started) > t.length/100 {
		shared = &timer{started: time.Now()}
		shared.Context, shared.cancel = context.WithTimeout(context.Background(), t.length)
		t.latest.Store(shared)
	}
	return &bound{shared.Context, ctx}
}

type bound struct {
	context.Context                 //nolint:containedctx // It is a context.
	values          context.Context //nolint:containedctx // As above.
}

// Value asks the timer first, which is how package context finds what a child must end with.
func (b *bound) Value(key any) any {
	if value := b.Context.Value(key); value != nil {
		return value
	}
	return b.values.Value(key)
}
