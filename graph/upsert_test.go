package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestUpsertKeepsTheBodyAndStatusThatItLeavesOut(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		create(s, vars{"title": "Draft", "externalId": "1", "body": "Kept", "status": "DRAFT"})
		create(s, vars{"title": "Soon", "externalId": "2", "publishedAt": s.Now().Add(week)})
		inputs := []vars{{"title": "A", "externalId": "1"}, {"title": "B", "externalId": "2"}, {"title": "C", "externalId": "3"}}
		assert.JSONEq(t, `{"upsertPosts": [{"body": "Kept", "status": "DRAFT"}, {"body": "", "status": "SCHEDULED"}, {"body": "", "status": "PUBLISHED"}]}`,
			s.Admin().Must(`mutation($inputs: [CreatePostInput!]!) { upsertPosts(inputs: $inputs) { body status } }`, vars{"inputs": inputs}, nil))

		for _, field := range []string{"body", "status"} {
			input := vars{"title": "A", "externalId": "1", field: nil}
			assertRefused(t, s.Admin().Do(upsertPosts, vars{"inputs": input}), "BAD_USER_INPUT", field, "null")
			assertRefused(t, s.Admin().Do(createPost, vars{"input": input}), "BAD_USER_INPUT", field, "null")
		}
	})
}
