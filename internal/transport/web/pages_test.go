package web_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

// links returns the URLs that a page loads or leads to.
func links(page string) (urls []string) {
	for _, match := range regexp.MustCompile(`<(?:link|script|img|a)\b[^>]*? (?:src|href)="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		urls = append(urls, match[1])
	}
	return urls
}

func TestDashboardLoadsOnlyItsOwnFilesByRelativeURLs(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	page := get(s, "/")
	assert.Contains(t, page.Header().Get("Content-Security-Policy"), "default-src 'none'")
	urls := links(page.Body.String())
	require.NotEmpty(t, urls)
	for _, url := range urls {
		assert.Equal(t, http.StatusOK, get(s, "/"+url).Code, url)
	}
	assert.Equal(t, http.StatusNotModified, get(s, "/", "If-None-Match", page.Header().Get("ETag")).Code)
	assert.Equal(t, http.StatusNotFound, get(s, "/elsewhere").Code)
}

func TestPlaygroundExamplesWorkOnTheDemoAndOnAnEmptyStore(t *testing.T) {
	t.Parallel()
	empty, demo := viewranktest.New(t), viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--demo"))
	var examples []string
	list := regexp.MustCompile(`const examples = (.*);`).FindStringSubmatch(get(empty, "/playground").Body.String())
	require.NotNil(t, list)
	require.NoError(t, json.Unmarshal([]byte(list[1]), &examples))
	require.Len(t, examples, 6)

	for _, example := range examples {
		if strings.Contains(example, "mutation MakePost") {
			assert.Contains(t, firstResult(t, empty, example), "UNAUTHENTICATED")
			assert.Contains(t, empty.Admin().Must(example, nil, nil), `"slug":"hello"`)
			continue
		}
		assert.NotContains(t, firstResult(t, empty, example), `"errors"`, example)
		assert.NotRegexp(t, `"errors"|null|\[\]`, firstResult(t, demo, example), example)
	}
}

// firstResult sends any kind of operation as a stream, and returns its first result.
func firstResult(t *testing.T, s *viewranktest.Server, query string) string {
	t.Helper()
	body, err := json.Marshal(map[string]string{"query": query})
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/graphql", bytes.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	for lines := bufio.NewScanner(reply.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), "{") {
			return lines.Text()
		}
	}
	require.Fail(t, "no result", query)
	return ""
}

func TestPlaygroundLoadsOnlyItsOwnFiles(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	urls := links(get(s, "/playground").Body.String())
	require.Len(t, urls, 4)
	for _, url := range urls[1:] { // the first is the icon
		plain, packed := get(s, "/"+url), get(s, "/"+url, "Accept-Encoding", "gzip, br")
		require.Equal(t, http.StatusOK, plain.Code, url)
		assert.Empty(t, plain.Header().Get("Content-Encoding"))
		assert.Equal(t, "gzip", packed.Header().Get("Content-Encoding"))
		reader, err := gzip.NewReader(packed.Body)
		require.NoError(t, err)
		unpacked, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(unpacked, plain.Body.Bytes()), url)
	}
	assert.Equal(t, "../playground", get(s, "/playground/").Header().Get("Location"))
}
