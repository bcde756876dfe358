package site

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

// Server is one running viewrank.
type Server struct {
	*testserver.Process
	tb         testing.TB
	metricsURL string
}

// Anonymous returns a client with no token.
func (s *Server) Anonymous() *Client { return &Client{URL: s.URL(), Header: http.Header{}} }

// Admin returns a client with the admin token, which may also call recordViews.
func (s *Server) Admin() *Client {
	return &Client{URL: s.URL(), Header: http.Header{"Authorization": {"Bearer " + viewranktest.AdminToken}}}
}

// CreatePosts publishes the posts post-0, post-1 and so on, each with an author and two tags, and returns their ids.
func (s *Server) CreatePosts(n int) []string {
	s.tb.Helper()
	inputs := make([]Vars, n)
	for i := range inputs {
		inputs[i] = Vars{
			"title": fmt.Sprint("Post ", i), "author": fmt.Sprint("Author ", i%100),
			"tags": []string{fmt.Sprint("topic-", i%50), fmt.Sprint("series-", i%7)},
		}
	}
	ids := make([]string, 0, n)
	for chunk := range slices.Chunk(inputs, 1000) {
		var data struct{ UpsertPosts []struct{ ID string } }
		s.Admin().Must(s.tb, `mutation($inputs: [CreatePostInput!]!) { upsertPosts(inputs: $inputs) { id } }`, Vars{"inputs": chunk}, &data)
		for _, post := range data.UpsertPosts {
			ids = append(ids, post.ID)
		}
	}
	return ids
}

// Get returns the status and the body of a path, such as /readyz.
func (s *Server) Get(path string) (status int, body string) {
	s.tb.Helper()
	return s.get(s.URL() + path)
}

// Metrics returns the value of every series, by its name and labels as Prometheus's text format writes them.
func (s *Server) Metrics() map[string]float64 {
	s.tb.Helper()
	_, text := s.get(s.metricsURL)
	series := map[string]float64{}
	for line := range strings.Lines(text) {
		if space := strings.LastIndexByte(line, ' '); line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			require.NoError(s.tb, err)
			series[line[:space]] = value
		}
	}
	return series
}

func (s *Server) get(url string) (status int, body string) {
	s.tb.Helper()
	request, err := http.NewRequestWithContext(s.tb.Context(), http.MethodGet, url, nil)
	require.NoError(s.tb, err)
	response, text, err := send(request)
	require.NoError(s.tb, err)
	return response.Status, string(text)
}
