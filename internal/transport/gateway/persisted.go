package gateway

import (
	"context"
	"strings"

	"github.com/viewrank/viewrank/internal/memo"
)

const persistedBytes = 8 << 20

// persistedQueries keeps the texts of automatic persisted queries by their hash.
// Each server has its own: a client sends the text again when it is not found.
type persistedQueries struct{ texts *memo.Map[string, string] }

func newPersistedQueries() persistedQueries {
	return persistedQueries{memo.New[string, string](persistedBytes)}
}

func (p persistedQueries) Get(_ context.Context, hash string) (string, bool) {
	return p.texts.Get(hash)
}

func (p persistedQueries) Add(_ context.Context, hash, text string) {
	// The text may be a slice of a far longer URL.
	p.texts.Set(hash, strings.Clone(text), len(hash)+len(text))
}
