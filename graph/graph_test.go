package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

type vars = viewranktest.Vars

// onBothShapes runs a test on SQL alone and on SQL with Redis.
func onBothShapes(t *testing.T, test func(*testing.T, *viewranktest.Server), options ...viewranktest.Option) {
	t.Helper()
	t.Parallel()
	for name, shape := range map[string]viewranktest.Option{"sql": viewranktest.SQLAlone(), "redis": viewranktest.Flags()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, viewranktest.New(t, append([]viewranktest.Option{shape}, options...)...))
		})
	}
}

const (
	createPost  = `mutation($input: CreatePostInput!) { post: createPost(input: $input) { id slug } }`
	updatePost  = `mutation($id: ID!, $input: UpdatePostInput!) { post: updatePost(id: $id, input: $input) { id slug } }`
	upsertPosts = `mutation($inputs: [CreatePostInput!]!) { upsertPosts(inputs: $inputs) { id slug } }`
	deletePost  = `mutation($id: ID!) { deletePost(id: $id) }`
)

type named struct{ ID, Slug string }

func create(s *viewranktest.Server, input vars) named {
	var data struct{ Post named }
	s.Admin().Must(createPost, vars{"input": input}, &data)
	return data.Post
}

func update(s *viewranktest.Server, id string, input vars) {
	s.Admin().Must(updatePost, vars{"id": id, "input": input}, nil)
}

// ask returns a stranger's answer to a query.
func ask(s *viewranktest.Server, query string) string {
	return s.Visitor("stranger").Must(query, nil, nil)
}

// view records a view of the post by each visitor.
func view(s *viewranktest.Server, id string, visitors ...string) {
	for _, visitor := range visitors {
		s.Visitor(visitor).RecordView(id)
	}
}

func assertRefused(t *testing.T, response *viewranktest.Response, code, field, cause string) {
	t.Helper()
	if assert.NotEmpty(t, response.Errors, "want %s for %s", code, field) {
		first := response.Errors[0]
		assert.Equal(t, code, first.Extensions.Code, first.Message)
		assert.Equal(t, field, first.Extensions.Field, first.Message)
		assert.Contains(t, first.Message, cause)
	}
}
