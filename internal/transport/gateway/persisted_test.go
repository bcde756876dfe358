package gateway

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPersistedQueriesAreBoundedInBytes(t *testing.T) {
	t.Parallel()
	queries, text := newPersistedQueries(), strings.Repeat("a", 100_000)
	for i := range 1000 {
		queries.Add(t.Context(), fmt.Sprint(i), text)
	}
	assert.InDelta(t, persistedBytes/len(text), queries.texts.Len(), 5)
}
