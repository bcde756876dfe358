package model

import (
	"sync"

	"github.com/viewrank/viewrank/internal/post"
)

// Family is the posts of one list. The first to be asked for a field loads it
// for all of them, so a list costs one query per field and not one per row.
type Family struct {
	ids []int64

	mu    sync.Mutex
	loads map[Load]any // each a func() ([]V, error)
}

// Load names a field with its arguments.
type Load struct {
	Field   string
	Numbers [2]int64
	Text    string
	Want    post.Want // of a field that is a post
}

// Sibling is one post of a Family.
type Sibling struct {
	family *Family
	index  int
}

// Add puts a post in the family. All are added before any field is loaded.
func (f *Family) Add(id int64) Sibling {
	f.ids = append(f.ids, id)
	return Sibling{f, len(f.ids) - 1}
}

// Shared returns the sibling's value of a field. For each Load, load is called once, with all of the family's ids.
func Shared[V any](s Sibling, name Load, load func(ids []int64) ([]V, error)) (value V, err error) {
	f := s.family
	f.mu.Lock()
	once, started := f.loads[name].(func() ([]V, error))
	if !started {
		if f.loads == nil {
			f.loads = map[Load]any{}
		}
		once = sync.OnceValues(func() ([]V, error) { return load(f.ids) })
		f.loads[name] = once
	}
	f.mu.Unlock()
	values, err := once()
	if err != nil {
		return value, err
	}
	return values[s.index], nil
}
