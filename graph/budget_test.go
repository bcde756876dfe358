package graph_test

import (
	"fmt"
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
		`postsBySlug(slugs: $slugs) ` + aliases(2, "body"):                                                                         "bytes of text",
		`postsBySlug(slugs: $slugs) { comments(first: 1) { nodes ` + aliases(40, "body") + ` } }`:                                  "bytes of text",
		`postsBySlug(slugs: $slugs) { id } post(id: 1) ` + aliases(21, `ranking(period: LAST_30_DAYS, date: "%d-01-01") { rank }`): "over 20 ways",
	} {
		response := s.Visitor(query).Do(`query($slugs: [String!]!) { `+query+` }`, vars{"slugs": slices.Repeat([]string{"a"}, 100)})
		assertRefused(t, response, "BAD_USER_INPUT", "", cause)
	}
	costly := s.Visitor("b").Do(aliases(19, `rankingsBetween(from: "%d-01-01", to: "2027-01-01") { rank }`), nil)
	assert.Equal(t, "90", costly.Header.Get("RateLimit-Remaining"))
}
