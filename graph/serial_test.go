package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestAFailedMutationStopsTheRest(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	response := s.Admin().Do(`mutation {
		a: createPost(input: {title: "First"}) { id }
		b: deletePost(id: 99)
		... on Mutation { c: createPost(input: {title: "Third"}) { id } }
	}`, nil)
	assert.Len(t, response.Errors, 1)
	assert.Equal(t, "NOT_FOUND", response.Code())
	assert.JSONEq(t, "null", string(response.Data))
	assert.JSONEq(t, `{"posts": {"nodes": [{"title": "First"}]}}`, ask(s, `{ posts { nodes { title } } }`))
}

func TestAViewThatIsNotCountedStopsNothing(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	s.CreatePost("First")
	assert.JSONEq(t, `{"a": {"status": "UNKNOWN_POST"}, "b": {"status": "COUNTED"}}`,
		ask(s, `mutation { a: recordView(postId: 99) { status } b: recordView(postId: 1) { status } }`))
}
