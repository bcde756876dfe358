package graph_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

// aliases repeats a field, whose %d is its number.
func aliases(n int, field string) (selection string) {
	for i := range n {
		selection += fmt.Sprintf(" a%d: %s", i, strings.ReplaceAll(field, "%d", fmt.Sprint(1980+i)))
	}
	return "{" + selection + " }"
}

func TestASmallQueryCannotAskForMuch(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--rate-limit=100/1h"))
	id := create(s, vars{"title": "a", "body": strings.Repeat("x", 100_000)}).ID
	s.Reader("a", "").Must(addComment, vars{"id": id, "body": strings.Repeat("x", 5000)}, nil)
	for query, cause := range map[string]string{
		`postsBySlug(slugs: $slugs) ` + aliases(2, "body"):                                        "bytes of text",
		`postsBySlug(slugs: $slugs) { comments(first: 1) { nodes ` + aliases(40, "body") + ` } }`: "bytes of text",
	} {
		response := s.Visitor(query).Do(`query($slugs: [String!]!) { `+query+` }`, vars{"slugs": slices.Repeat([]string{"a"}, 100)})
		assertRefused(t, response, "BAD_USER_INPUT", "", cause)
	}
	large := s.Visitor("b").Do(aliases(60, `posts(first: 100) { nodes { id title slug } }`), nil)
	assert.Equal(t, "96", large.Header.Get("RateLimit-Remaining"))
}

// allocated returns the bytes that the process allocates during do. Its test must not be parallel.
func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryFollowsWhatIsAnswered(t *testing.T) {
	s := viewranktest.New(t, viewranktest.SQLAlone())
	id, reader := s.CreatePost("a"), s.Reader("a", "")
	for range 101 {
		reader.Must(addComment, vars{"id": id, "body": strings.Repeat("读", 5000)}, nil)
	}
	query := aliases(100, `post(id: 1) { comments(first: 100) { pageInfo { hasNextPage } } }`)
	bytes := allocated(func() { assert.Equal(t, 100, strings.Count(ask(s, query), `"hasNextPage":true`)) })
	assert.Less(t, bytes, uint64(30<<20), "the bodies, which nobody asked for, are 150 MB")
}

func TestANullVariableWithADefaultIsBadInput(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	for _, query := range []string{
		`query($x: Boolean = true) { site { today @include(if: $x) } }`,
		`query($x: Boolean = true) { ...F @skip(if: $x) } fragment F on Query { __typename }`,
		`query($x: Int = 3) { rankings(period: DAY, limit: $x) { rank } }`,
		`query($x: String = "a") { postsBySlug(slugs: [$x]) { id } }`,
	} {
		assertRefused(t, s.Visitor("a").Do(query, vars{"x": nil}), "BAD_USER_INPUT", "x", "must not be null")
		assert.Empty(t, s.Visitor("a").Do(query, nil).Errors, query)
	}
}
