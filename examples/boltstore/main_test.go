package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/server/config"
)

const adminToken = "a-token-for-this-test-alone"

type site struct {
	t    *testing.T
	url  string
	stop func()
}

func start(t *testing.T, dir string) site {
	settings := config.Default()
	settings.DataDir, settings.AdminToken = dir, adminToken
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() {
		defer listener.Close()
		stopped <- serve(ctx, listener, settings)
	}()
	return site{t, "http://" + listener.Addr().String(), func() {
		cancel()
		require.NoError(t, <-stopped)
	}}
}

func (s site) send(method, path, token string, body []byte) string {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, bytes.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return string(text)
}

func (s site) ask(token, query string) string {
	body, err := json.Marshal(map[string]string{"query": query})
	require.NoError(s.t, err)
	return s.send(http.MethodPost, "/viewrank/graphql", token, body)
}

func TestCountsAndRanksBesideItsOwnPage(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	assert.Equal(t, home, s.send(http.MethodGet, "/", "", nil))
	s.ask(adminToken, `mutation { a: createPost(input: {title: "A", tags: ["go"], author: "Ann"}) { id } b: createPost(input: {title: "B"}) { id } }`)
	assert.JSONEq(t, `{"data": {"a": {"status": "COUNTED"}, "b": {"status": "COUNTED"}, "c": {"viewCount": 2}, "d": {"status": "DUPLICATE"}}}`,
		s.ask("", `mutation {
			a: recordView(slug: "a", visitor: "1") { status }
			b: recordView(slug: "b", visitor: "1") { status }
			c: recordView(slug: "b", visitor: "2") { viewCount }
			d: recordView(slug: "b", visitor: "2") { status }
		}`))
	s.stop()

	s = start(t, dir)
	assert.JSONEq(t, `{"data": {
			"post": {"viewCount": 2}, "site": {"viewCount": 3},
			"authorRankings": [{"views": 1, "author": {"name": "Ann"}}], "tagRankings": [{"views": 1}],
			"kept": [{"views": 1}], "rest": [{"views": 2}], "later": [],
			"all": [{"views": 2, "post": {"title": "B"}}, {"views": 1, "post": {"title": "A"}}],
			"tagged": [{"views": 1, "post": {"title": "A"}}]}}`,
		s.ask("", `{
			post(id: 2) { viewCount } site { viewCount }
			authorRankings(period: ALL_TIME) { views author { name } } tagRankings(period: LAST_7_DAYS) { views }
			kept: rankings(period: ALL_TIME, filter: {anyTag: ["go"], authorId: 1, publishedSince: "2020-01-01T00:00:00Z"}) { views }
			rest: rankings(period: ALL_TIME, filter: {withoutTags: ["go"]}) { views }
			later: rankings(period: ALL_TIME, filter: {publishedSince: "2999-01-01T00:00:00Z"}) { views }
			all: rankings(period: ALL_TIME) { views post { title } }
			tagged: rankings(period: LAST_7_DAYS, tag: "go") { views post { title } }
		}`))
	refusal := s.ask("", `{ trending { rank } }`)
	assert.Contains(t, refusal, "trending needs a store that implements ranking.Trender")
	assert.Contains(t, refusal, `"code":"UNSUPPORTED"`)
	s.stop()

	require.NoError(t, os.Remove(filepath.Join(dir, "views.bolt")))
	s = start(t, dir)
	assert.JSONEq(t, `{"data": {"post": {"viewCount": 0}}}`, s.ask("", `{ post(id: 2) { viewCount } }`), "the views were in that file alone")
	s.stop()
}
