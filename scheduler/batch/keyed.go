package batch

import (
	"context"
	"math"
	"sync"
)

// Groups holds a Group for each key, while it has callers. The zero value is ready to use.
type Groups[Key comparable, Item, Result any] struct {
	mu     sync.Mutex
	active map[Key]*keyedGroup[Item, Result]
}

type keyedGroup[Item, Result any] struct {
	Group[Item, Result]
	callers int
}

// Do is Group.Do on the key's Group. limit and run are as for New, and the same for all callers of a key.
func (g *Groups[Key, Item, Result]) Do(
	ctx context.Context, key Key, limit int, run func(context.Context, []Item) (Result, error), items ...Item,
) (result Result, at int, err error) {
	g.mu.Lock()
	group := g.active[key]
	if group == nil {
		if g.active == nil {
			g.active = map[Key]*keyedGroup[Item, Result]{}
		}
		group = &keyedGroup[Item, Result]{Group: Group[Item, Result]{limit: limit, run: run}}
		g.active[key] = group
	}
	group.callers++
	g.mu.Unlock()

	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if group.callers--; group.callers == 0 {
			delete(g.active, key)
		}
	}()
	return group.Do(ctx, items...)
}

// Keyed lets callers with the same key share a call. Calls for different keys
// run side by side. The zero value is ready to use.
type Keyed[Key comparable, Result any] struct {
	groups Groups[Key, func(context.Context) (Result, error), Result]
}

// Do returns the result of run, or of another caller's run for the same key that
// began after this call did. The result is shared: callers must not change it.
func (k *Keyed[Key, Result]) Do(ctx context.Context, key Key, run func(context.Context) (Result, error)) (Result, error) {
	result, _, err := k.groups.Do(ctx, key, math.MaxInt, runFirst, run)
	return result, err
}

func runFirst[Result any](ctx context.Context, runs []func(context.Context) (Result, error)) (Result, error) {
	return runs[0](ctx)
}
