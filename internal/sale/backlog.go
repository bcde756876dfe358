package sale

import (
	"maps"
	"slices"
	"sync"
)

// backlog is the length of each sale's stream, as this server last saw it.
type backlog struct {
	mu      sync.Mutex
	entries map[int64]int // never 0
}

func (b *backlog) set(id int64, entries int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if entries == 0 {
		delete(b.entries, id)
	} else {
		b.entries[id] = entries
	}
}

func (b *backlog) has(id int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.entries[id] > 0
}

func (b *backlog) sales() []int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.entries))
}

func (b *backlog) total() (total float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entries := range b.entries {
		total += float64(entries)
	}
	return total
}
