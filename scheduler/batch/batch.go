// Package batch lets concurrent callers share one call to a store.
//
// There is no timer: a lone caller runs at once, and those who arrive while a
// call is in flight share the next one. A caller only ever joins a call that
// has not started, so its answer is never older than its request.
//
// Each caller leaves when its own context ends. A call that all have left before
// it starts is dropped, so a store that hangs gathers no backlog.
package batch

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// Group merges the items of concurrent callers into calls of one function, which run one at a time.
type Group[Item, Result any] struct {
	limit int
	run   func(context.Context, []Item) (Result, error)

	crowded atomic.Bool // the last call had several callers

	mu      sync.Mutex
	queue   []*call[Item, Result] // not yet started
	running bool                  // some goroutine works through the queue
}

type call[Item, Result any] struct {
	first   context.Context //nolint:containedctx // Its first caller's, whose values the call runs with.
	items   []Item
	callers int
	done    chan struct{}
	result  Result
	err     error
}

// New returns a Group whose calls hold at most limit items, unless one caller
// alone brings more. No caller can cancel run, so it must bound its own time.
func New[Item, Result any](limit int, run func(context.Context, []Item) (Result, error)) *Group[Item, Result] {
	return &Group[Item, Result]{limit: limit, run: run}
}

// Do adds items to a call, and returns its result and the index at which the
// items stood in it. The result is shared: callers must not change it. After
// an error of ctx, the items may or may not have been passed on.
func (g *Group[Item, Result]) Do(ctx context.Context, items ...Item) (result Result, at int, err error) {
	c, at, idle := g.join(ctx, items)
	// A caller that cannot leave early may as well run its own call.
	if idle && (ctx.Done() != nil || g.runNext()) {
		go func() {
			for more := true; more; {
				more = g.runNext()
			}
		}()
	}
	select {
	case <-c.done:
		return c.result, at, c.err
	case <-ctx.Done():
		g.leave(c)
		return result, 0, ctx.Err()
	}
}

// join reports idle if its caller must see to it that the queue is run.
func (g *Group[Item, Result]) join(ctx context.Context, items []Item) (c *call[Item, Result], at int, idle bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if n := len(g.queue); n > 0 && len(g.queue[n-1].items)+len(items) <= g.limit {
		c = g.queue[n-1]
		at, c.items = len(c.items), append(c.items, items...)
	} else {
		c = &call[Item, Result]{first: ctx, items: slices.Clip(items), done: make(chan struct{})}
		g.queue = append(g.queue, c)
	}
	c.callers++
	idle, g.running = !g.running, true
	return c, at, idle
}

func (g *Group[Item, Result]) leave(c *call[Item, Result]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.callers--; c.callers == 0 {
		g.queue = slices.DeleteFunc(g.queue, func(queued *call[Item, Result]) bool { return queued == c })
	}
}

// runNext runs the first call of the queue, and reports whether more are waiting.
func (g *Group[Item, Result]) runNext() (more bool) {
	// Yielding lets the callers who are ready to run join. With none about, it would only wait behind other work.
	if g.crowded.Load() {
		runtime.Gosched()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.queue) > 0 {
		c := g.queue[0]
		g.queue = slices.Delete(g.queue, 0, 1)
		g.crowded.Store(c.callers > 1)
		g.mu.Unlock()
		g.finish(c)
		g.mu.Lock()
	}
	g.running = len(g.queue) > 0
	return g.running
}

func (g *Group[Item, Result]) finish(c *call[Item, Result]) {
	defer close(c.done)
	defer func() {
		if cause := recover(); cause != nil { // no request's recovery covers this goroutine
			c.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.result, c.err = g.run(context.WithoutCancel(c.first), c.items)
}
