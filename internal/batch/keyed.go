package batch

import (
	"context"
	"math"
	"sync"
)

// Keyed lets callers with the same key share a call. Calls for different keys
// run side by side. The zero value is ready to use.
type Keyed[Key comparable, Result any] struct {
	mu     sync.Mutex
	active map[Key]*keyedGroup[Result]
}

type keyedGroup[Result any] struct {
	Group[func(context.Context) (Result, error), Result]
	callers int
}

// Do returns the result of run, or of another caller's run for the same key that
// began after this call did. The result is shared: callers must not change it.
func (k *Keyed[Key, Result]) Do(ctx context.Context, key Key, run func(context.Context) (Result, error)) (Result, error) {
	group := k.join(key)
	defer k.leave(key, group)
	result, _, err := group.Do(ctx, run)
	return result, err
}

func (k *Keyed[Key, Result]) join(key Key) *keyedGroup[Result] {
	k.mu.Lock()
	defer k.mu.Unlock()
	group := k.active[key]
	if group == nil {
		if k.active == nil {
			k.active = map[Key]*keyedGroup[Result]{}
		}
		group = &keyedGroup[Result]{}
		group.limit, group.run = math.MaxInt, runFirst
		k.active[key] = group
	}
	group.callers++
	return group
}

func (k *Keyed[Key, Result]) leave(key Key, group *keyedGroup[Result]) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if group.callers--; group.callers == 0 {
		delete(k.active, key)
	}
}

func runFirst[Result any](ctx context.Context, runs []func(context.Context) (Result, error)) (Result, error) {
	return runs[0](ctx)
}
