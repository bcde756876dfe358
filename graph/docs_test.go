package graph_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestTheManualsOperationsRun(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/api.md")
	require.NoError(t, err)
	s := viewranktest.New(t)
	blocks := regexp.MustCompile("(?s)```graphql\n(.*?)```").FindAllSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	s.CreatePost("Original")
	s.CreatePost("Duplicate")
	for _, block := range blocks {
		assert.NotContains(t, s.Admin().Must(string(block[1]), nil, nil), `"post":null`, "%s", block[1])
	}
}
