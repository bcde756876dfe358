package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

const (
	addComment    = `mutation($id: ID!, $body: String!) { addComment(postId: $id, body: $body) { id body author { name } } }`
	deleteComment = `mutation($id: ID!) { deleteComment(id: $id) }`
)

func TestCommentsArePagedPerPost(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	for i := range 3 {
		s.CreatePost(fmt.Sprint(i))
	}
	for i, post := range []int{1, 2, 1, 1} {
		s.Reader("one", "First").Must(addComment, vars{"id": post, "body": fmt.Sprint("<i>", i)}, nil)
	}
	assert.JSONEq(t, `{"posts": {"nodes": [
		{"comments": {"totalCount": 0, "nodes": [], "pageInfo": {"hasNextPage": false}}},
		{"comments": {"totalCount": 1, "nodes": [{"body": "<i>1"}], "pageInfo": {"hasNextPage": false}}},
		{"comments": {"totalCount": 3, "nodes": [{"body": "<i>0"}, {"body": "<i>2"}], "pageInfo": {"hasNextPage": true}}}]}}`,
		ask(s, `{ posts { nodes { comments(first: 2) { totalCount nodes { body } pageInfo { hasNextPage } } } } }`))

	var data struct {
		Post struct {
			Comments struct{ Edges []struct{ Cursor string } }
		}
	}
	s.Visitor("a").Must(`{ post(id: 1) { comments { edges { cursor } } } }`, nil, &data)
	assert.JSONEq(t, `{"post": {"comments": {"nodes": [{"id": "4", "createdAt": "2027-01-15T12:00:00Z"}]}}}`,
		ask(s, `{ post(id: 1) { comments(after: "`+data.Post.Comments.Edges[1].Cursor+`") { nodes { id createdAt } } } }`))
}

func TestCommentsBelongToTheirWriter(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := create(s, vars{"title": "a", "author": "Desk", "authorSubject": "author"}).ID
	for _, c := range [][3]string{{"secret-subject", "", "Reader"}, {"secret-subject", "Named", "Named"}, {"author", "Other", "Desk"}} {
		assert.Contains(t, s.Reader(c[0], c[1]).Must(addComment, vars{"id": id, "body": "hi"}, nil), `"name":"`+c[2]+`"`)
	}
	writer := s.Reader("secret-subject", "")
	assertRefused(t, writer.Do(addComment, vars{"id": id, "body": " "}), "BAD_USER_INPUT", "body", "1 to 5000")
	assertRefused(t, writer.Do(addComment, vars{"id": id, "body": strings.Repeat("x", 5001)}), "BAD_USER_INPUT", "body", "1 to 5000")
	assertRefused(t, writer.Do(addComment, vars{"id": 9, "body": "hi"}), "NOT_FOUND", "", "post 9")

	assertRefused(t, s.Reader("Secret-Subject", "").Do(deleteComment, vars{"id": 1}), "FORBIDDEN", "", "writer")
	writer.Must(deleteComment, vars{"id": 1}, nil)
	assertRefused(t, writer.Do(deleteComment, vars{"id": 1}), "NOT_FOUND", "", "comment 1")
	s.Admin().Must(deletePost, vars{"id": id}, nil)
	assertRefused(t, s.Admin().Do(deleteComment, vars{"id": 2}), "NOT_FOUND", "", "comment 2")
}
