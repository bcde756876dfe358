package web_test

import (
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func badgeText(t *testing.T, reply *httptest.ResponseRecorder) []string {
	t.Helper()
	require.Equal(t, "image/svg+xml", reply.Header().Get("Content-Type"))
	var svg struct {
		Text []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(reply.Body.Bytes(), &svg))
	return svg.Text
}

func TestBadgeShowsTheLiveCountAndNeverAddsToIt(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := s.CreatePost("Hello")
	s.AddViews(id, s.Now(), 2_147_483_647)

	first := get(s, "/badge.svg?slug=/Hello/")
	assert.Equal(t, []string{"views", "2,147,483,647"}, badgeText(t, first))
	assert.Equal(t, "no-cache", first.Header().Get("Cache-Control"))
	etag := first.Header().Get("ETag")
	assert.Equal(t, http.StatusNotModified, get(s, "/badge.svg?postId="+id, "If-None-Match", etag).Code)

	s.Visitor("a").RecordView(id)
	assert.Equal(t, []string{"views", "2,147,483,648"}, badgeText(t, get(s, "/badge.svg?postId="+id, "If-None-Match", etag)))
}

func TestBadgeLabelStaysText(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	s.CreatePost("Hello")
	for label, want := range map[string]string{
		`</text><script>"&%d`: `</text><script>"&%d`,
		"阅读 🎨":                "阅读 🎨",
		"a\x00\xff":           "a\uFFFD\uFFFD",
	} {
		assert.Equal(t, []string{want, "0"}, badgeText(t, get(s, "/badge.svg?slug=hello&label="+url.QueryEscape(label))))
	}
}

func TestBadgeDrawsItsErrors(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	unpublish(s, s.CreatePost("Draft"))
	for query, want := range map[string]struct {
		status int
		text   string
	}{
		"slug=draft":   {404, "unknown post"},
		"slug=missing": {404, "unknown post"},
		"postId=-1":    {404, "unknown post"},
		"":             {400, "postId or slug or externalId must be given, and only one of them"},
		"slug=a&label=" + strings.Repeat("x", 41): {400, "label must be at most 40 characters"},
	} {
		reply := get(s, "/badge.svg?"+query, "Authorization", "Bearer "+viewranktest.AdminToken)
		assert.Equal(t, want.status, reply.Code, query)
		assert.Equal(t, want.text, badgeText(t, reply)[1], query)
		assert.Equal(t, "no-store", reply.Header().Get("Cache-Control"), query)
	}
}

func TestTheSitesTotals(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	s.Admin().Must(`mutation { createPost(input: {title: "A", externalId: "cms-1"}) { id } }`, nil, nil)
	s.AddViews(s.CreatePost("B"), s.Now(), 1200)
	s.Visitor("ann").RecordView("1")
	s.Flush()
	assert.JSONEq(t, `{"status":"COUNTED","viewCount":2,"siteViewCount":1202,"siteReaderCount":1}`, beacon(s, "externalId=cms-1").Body.String())
	for query, title := range map[string]string{
		"site=views": "views: 1,202", "site=readers": "readers: 1", "externalId=cms-1": "views: 2",
		"site=other": "views: site must be views or readers", "site=views&slug=a": "views: site must not be given with a post",
	} {
		reply := httptest.NewRecorder()
		s.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/badge.svg?"+query, nil))
		assert.Contains(t, reply.Body.String(), "<title>"+title+"</title>")
	}
}
