// Package memo is a map in memory that stays within a size, by dropping what is used least.
//
// It is the only user of otter, and keeps otter's types behind an interface. Go
// compiles a generic type again in each package that can reach it, and otter is
// large enough for that to dominate the time of a build.
package memo

import (
	"hash/maphash"
	"math"
	"unsafe"

	"github.com/maypok86/otter/v2"
)

// indexBytes is what otter spends on an item: its node, hash slot and sketch.
const indexBytes = 96

// Map is safe for concurrent use, and starts no goroutine.
type Map[K comparable, V any] struct {
	seed  maphash.Seed
	items store
}

// item keeps its key, so that two keys with one hash displace each other and are never confused.
type item[K comparable, V any] struct {
	key   K
	value V
	bytes uint32
}

func (i *item[K, V]) weight() uint32 { return i.bytes }

type weighed interface{ weight() uint32 }

type store interface {
	GetIfPresent(hash uint64) (weighed, bool)
	Set(hash uint64, item weighed) (weighed, bool)
	EstimatedSize() int
}

//go:noinline
func newStore(maxBytes int) store {
	return otter.Must(&otter.Options[uint64, weighed]{
		MaximumWeight: uint64(maxBytes), //nolint:gosec // It is positive.
		Weigher:       func(_ uint64, item weighed) uint32 { return item.weight() },
		// By default otter starts a goroutine for its upkeep every few reads.
		Executor: func(upkeep func()) { upkeep() },
	})
}

// New returns an empty Map of at most maxBytes.
func New[K comparable, V any](maxBytes int) *Map[K, V] {
	return &Map[K, V]{maphash.MakeSeed(), newStore(maxBytes)}
}

// Get returns the value of key.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	found, _ := m.items.GetIfPresent(maphash.Comparable(m.seed, key))
	if held, ok := found.(*item[K, V]); ok && held.key == key {
		return held.value, true
	}
	return value, false
}

// Set stores a value. bytes is the memory that the key and the value point to.
func (m *Map[K, V]) Set(key K, value V, bytes int) {
	held := &item[K, V]{key: key, value: value}
	held.bytes = uint32(min(int64(bytes)+indexBytes+int64(unsafe.Sizeof(*held)), math.MaxUint32)) //nolint:gosec // It is capped.
	m.items.Set(maphash.Comparable(m.seed, key), held)
}

// Len returns about how many values the Map holds.
func (m *Map[K, V]) Len() int { return m.items.EstimatedSize() }
