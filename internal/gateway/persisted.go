package gateway

import (
	"context"

	"github.com/maypok86/otter/v2"
)

const persistedBytes = 8 << 20

// persistedQueries keeps the texts of automatic persisted queries by their hash.
// Each server has its own: a client sends the text again when it is not found.
type persistedQueries struct{ texts *otter.Cache[string, string] }

func newPersistedQueries() persistedQueries {
	return persistedQueries{otter.Must(&otter.Options[string, string]{
		MaximumWeight: persistedBytes,
		Weigher:       func(hash, text string) uint32 { return uint32(128 + len(hash) + len(text)) }, //nolint:gosec // A body is bounded.
	})}
}

func (p persistedQueries) Get(_ context.Context, hash string) (string, bool) {
	return p.texts.GetIfPresent(hash)
}

func (p persistedQueries) Add(_ context.Context, hash, text string) { p.texts.Set(hash, text) }
