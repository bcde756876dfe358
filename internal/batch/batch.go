// Package batch lets concurrent callers share one call to a store.
//
// There is no timer: a lone caller runs at once, and those who arrive while a
// call is in flight share the next one. A caller only ever joins a call that
// has not started, so its answer is never older than its request.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

var errPanicked = errors.New("the shared call panicked")

// Group merges the items of concurrent callers into calls of one function.
type Group[Item, Result any] struct {
	limit int
	run   func(context.Context, []Item) (Result, error)

	mu   sync.Mutex
	last *call[Item, Result] // the newest call that has not finished
	busy bool                // the latest call has been joined
}

type call[Item, Result any] struct {
	items   []Item
	started bool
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
// items stood in it. The result is shared: callers must not change it.
func (g *Group[Item, Result]) Do(ctx context.Context, items ...Item) (result Result, at int, err error) {
	g.mu.Lock()
	previous := g.last
	if c := previous; c != nil && !c.started && len(c.items)+len(items) <= g.limit {
		at, g.busy = len(c.items), true
		c.items = append(c.items, items...)
		g.mu.Unlock()
		select {
		case <-c.done:
			return c.result, at, c.err
		case <-ctx.Done():
			return result, 0, ctx.Err()
		}
	}
	c := &call[Item, Result]{items: items[:len(items):len(items)], done: make(chan struct{}), err: errPanicked}
	busy := g.busy || previous != nil
	g.last, g.busy = c, false
	g.mu.Unlock()

	g.lead(ctx, c, previous, busy)
	return c.result, 0, c.err
}

// lead runs c on its first caller's goroutine, once previous has finished.
func (g *Group[Item, Result]) lead(ctx context.Context, c, previous *call[Item, Result], busy bool) {
	if previous != nil {
		<-previous.done
	}
	g.mu.Lock()
	if busy && g.last == c {
		g.mu.Unlock()
		runtime.Gosched() // lets callers that are ready to run join, but may wake an idle core
		g.mu.Lock()
	}
	c.started = true
	g.mu.Unlock()

	defer func() {
		g.mu.Lock()
		if g.last == c {
			g.last = nil
		}
		g.mu.Unlock()
		close(c.done)
	}()
	c.result, c.err = g.run(context.WithoutCancel(ctx), c.items)
}
