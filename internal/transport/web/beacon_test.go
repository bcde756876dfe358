package web_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestBeaconCountsAsTheAPIDoes(t *testing.T) {
	t.Parallel()
	for shape, options := range map[string][]viewranktest.Option{"redis": nil, "sql": {viewranktest.SQLAlone()}} {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			s := viewranktest.New(t, options...)
			id := s.CreatePost("读书")
			unpublish(s, s.CreatePost("Draft"))
			reader := s.Reader("7", "Reader")
			reader.RecordView(id)

			for _, step := range []struct {
				body   string
				header []string
				want   string
			}{
				{"slug=读书", []string{"Content-Type", "text/plain;charset=UTF-8"}, `{"status":"COUNTED","viewCount":2,"siteViewCount":2,"siteReaderCount":0}`},
				{"slug=%2F%25E8%25AF%25BB%25E4%25B9%25A6%2Findex.html", nil, `{"status":"DUPLICATE","viewCount":2,"siteViewCount":2,"siteReaderCount":0}`},
				{"postId=00" + id + "&visitor=a", []string{"Content-Type", "application/x-www-form-urlencoded"}, `{"status":"COUNTED","viewCount":3,"siteViewCount":3,"siteReaderCount":0}`},
				{"postId=" + id + "&visitor=b", []string{"Authorization", reader.Header.Get("Authorization")}, `{"status":"DUPLICATE","viewCount":3,"siteViewCount":3,"siteReaderCount":0}`},
				{"postId=" + id + "&visitor=c", []string{"User-Agent", "Googlebot/2.1"}, `{"status":"BOT","viewCount":3,"siteViewCount":3,"siteReaderCount":0}`},
				{"postId=" + id + "&visitor=d", []string{"Sec-Purpose", "prefetch"}, `{"status":"BOT","viewCount":3,"siteViewCount":3,"siteReaderCount":0}`},
				{"slug=draft", nil, `{"status":"UNKNOWN_POST","viewCount":null,"siteViewCount":3,"siteReaderCount":0}`},
				{"externalId=none", nil, `{"status":"UNKNOWN_POST","viewCount":null,"siteViewCount":3,"siteReaderCount":0}`},
			} {
				reply := beacon(s, step.body, step.header...)
				assert.Equal(t, http.StatusOK, reply.Code, step.body)
				assert.Equal(t, step.want, reply.Body.String(), step.body)
			}
			s.Flush()
			assert.EqualValues(t, 3, s.StoredViews(id))
		})
	}
}

func TestBeaconRefusals(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--cors-origins=https://blog.example"))
	id := s.CreatePost("Hello")
	for _, c := range []struct {
		body        string
		header      []string
		status      int
		code, cause string
	}{
		{"", nil, 400, "BAD_USER_INPUT", "postId or slug"},
		{`{"slug":"hello"}`, nil, 400, "BAD_USER_INPUT", "postId or slug"},
		{"slug=hello&postId=1", nil, 400, "BAD_USER_INPUT", "only one of them"},
		{"postId=one", nil, 400, "BAD_USER_INPUT", "whole number"},
		{"slug=100%", nil, 400, "BAD_USER_INPUT", "not URL-encoded"},
		{"slug=hello&visitor=" + strings.Repeat("v", 1025), nil, 400, "BAD_USER_INPUT", "visitor must be at most"},
		{"slug=hello&more=" + strings.Repeat("v", 16<<10), nil, 400, "BAD_USER_INPUT", "larger than"},
		{"slug=hello", []string{"Authorization", "Bearer wrong"}, 401, "UNAUTHENTICATED", "token"},
		{"slug=hello", []string{"Origin", "https://other.example"}, 403, "FORBIDDEN", "cors-origins"},
	} {
		reply := beacon(s, c.body, c.header...)
		var answer viewranktest.Response
		require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &answer))
		assert.Equal(t, c.status, reply.Code, c.cause)
		require.Equal(t, c.code, answer.Code(), c.cause)
		assert.Contains(t, answer.Errors[0].Message, c.cause)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, get(s, "/beacon?slug=hello").Code)
	s.Flush()
	assert.Zero(t, s.StoredViews(id))
}

func TestBeaconTakesListedOriginsAndItsOwn(t *testing.T) {
	t.Parallel()
	const blog = "https://blog.example"
	s := viewranktest.New(t, viewranktest.Flags("--cors-origins="+blog))
	s.CreatePost("Hello")

	reply := beacon(s, "slug=hello&visitor=a", "Origin", blog, "Sec-Fetch-Site", "cross-site")
	assert.Contains(t, reply.Body.String(), "COUNTED")
	assert.Equal(t, blog, reply.Header().Get("Access-Control-Allow-Origin"))
	assert.Contains(t, beacon(s, "slug=hello&visitor=b", "Origin", "https://own.example", "Sec-Fetch-Site", "same-origin").Body.String(), "COUNTED")

	preflight := send(s, http.MethodOptions, "/beacon", "",
		"Origin", blog, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization")
	assert.Equal(t, http.StatusNoContent, preflight.Code)
	assert.Equal(t, "authorization", preflight.Header().Get("Access-Control-Allow-Headers"))
}

func TestBeaconAndBadgeShareOneRateLimit(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--rate-limit=3/1m"))
	s.CreatePost("Hello")
	assert.Equal(t, http.StatusOK, beacon(s, "slug=hello").Code)
	assert.Equal(t, http.StatusOK, get(s, "/badge.svg?slug=hello").Code)
	assert.Equal(t, http.StatusUnauthorized, beacon(s, "slug=hello", "Authorization", "Bearer wrong").Code)

	reply := beacon(s, "slug=hello")
	assert.Equal(t, http.StatusTooManyRequests, reply.Code)
	assert.NotEmpty(t, reply.Header().Get("Retry-After"))
	assert.Equal(t, http.StatusTooManyRequests, get(s, "/badge.svg?slug=hello").Code)
}

func TestBeaconOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	id := s.CreatePost("Hello")
	ctx, hangUp := context.WithCancel(t.Context())
	hangUp()
	reply := httptest.NewRecorder()
	s.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodPost, "/beacon", strings.NewReader("slug=hello")))
	assert.Contains(t, reply.Body.String(), "COUNTED")
	assert.EqualValues(t, 1, s.StoredViews(id))
}

func TestBeaconQueuesWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	s.CreatePost("Hello")
	s.Redis.Close()
	assert.JSONEq(t, `{"status":"QUEUED","viewCount":0,"siteViewCount":0,"siteReaderCount":0}`, beacon(s, "slug=hello").Body.String())
}
