package gateway_test

import (
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

// remaining returns what was left of the rate limit before it asked.
func remaining(t *testing.T, s *viewranktest.Server) int {
	t.Helper()
	n, err := strconv.Atoi(do(t, post(t, s, nil, body("{ __typename }"))).Header.Get("RateLimit-Remaining"))
	require.NoError(t, err)
	return n + 1
}

func overPost(t *testing.T, s *viewranktest.Server, header http.Header, query string) *stream {
	t.Helper()
	c := &stream{t: t, events: make(chan event, 1)}
	c.events <- event{Type: "next", Payload: []byte(do(t, post(t, s, header, body(query))).body)}
	return c
}

func TestEveryOperationIsCharged(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]transport{"POST": overPost, "SSE": overEvents, "WebSocket": overSocket} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := viewranktest.New(t, viewranktest.Flags("--rate-limit=150/1m", "--dedupe-window=0"))
			s.CreatePost("A")
			views := "mutation {" + numbered(100, "v#: recordView(postId: 1) { viewCount }") + "}"
			assert.Contains(t, open(t, s, nil, views).next(), `"v99":{"viewCount":100}`)
			assert.Equal(t, 50, remaining(t, s))

			assert.Equal(t, "RATE_LIMITED", open(t, s, nil, views).next())
			assert.JSONEq(t, `{"post":{"viewCount":100}}`, s.Admin().Must("{ post(id: 1) { viewCount } }", nil, nil))

			for _, query := range []string{"{ __typename }", watchPost, "{", ""} {
				open(t, s, nil, query).next()
			}
			assert.Equal(t, 45, remaining(t, s))
			assert.Contains(t, open(t, s, s.Admin().Header, views).next(), `"v99":{"viewCount":200}`, "the admin is exempt")
		})
	}
}

// Under 32, a limit has no part that a server may allow by itself.
func TestALimitUsedUpOnOneServerHoldsOnAnother(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--rate-limit=30/1m", "--dedupe-window=0"))
	id, peer := s.CreatePost("A"), s.Peer(t)
	requests := map[string]func(http.Header) *http.Request{
		"query": func(h http.Header) *http.Request { return post(t, peer, h, body("{ post(id: 1) { title } }")) },
		"recordView": func(h http.Header) *http.Request {
			return post(t, peer, h, body("mutation { recordView(postId: 1) { status } }"))
		},
		"unknown": func(h http.Header) *http.Request {
			return post(t, peer, h, body("mutation { recordView(postId: 9) { status } }"))
		},
		"beacon": func(h http.Header) *http.Request {
			return newRequest(t, http.MethodPost, peer.URL+"/beacon", h, "postId=1")
		},
		"badge": func(h http.Header) *http.Request {
			return newRequest(t, http.MethodGet, peer.URL+"/badge.svg?postId=1", h, "")
		},
		"comment": func(h http.Header) *http.Request {
			h.Set("Authorization", s.Reader("7", "Reader").Header.Get("Authorization"))
			return post(t, peer, h, body(`mutation { recordView: addComment(postId: 1, body: "Hello") { id } }`))
		},
	}
	for name := range requests {
		s.Visitor(name).Must("mutation {"+numbered(30, "v#: recordView(postId: 9) { status }")+"}", nil, nil)
	}
	var wg sync.WaitGroup
	for name, request := range requests {
		for visitor, want := range map[string]int{name: http.StatusTooManyRequests, "another " + name: http.StatusOK} {
			r := request(s.Visitor(visitor).Header)
			wg.Go(func() {
				a := do(t, r)
				assert.Equal(t, want, a.Status, visitor)
				assert.Equal(t, want == http.StatusOK, a.Header.Get("RateLimit-Remaining") == "29", visitor)
			})
		}
	}
	wg.Wait()
	s.Flush()
	assert.EqualValues(t, 2, s.StoredViews(id))
	assert.JSONEq(t, `{"post":{"comments":{"totalCount":1}}}`, s.Admin().Must("{ post(id: 1) { comments { totalCount } } }", nil, nil))
}

func TestWrongTokensAreCharged(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--rate-limit=4/1m"))
	wrong := s.WithToken("wrong").Header
	inInit := func() int {
		c := openSocket(t, s, nil)
		c.send(`{"type":"connection_init","payload":{"Authorization":"Bearer wrong"}}`)
		return c.closeCode()
	}

	a := do(t, post(t, s, wrong, body("{ __typename }")))
	assert.Equal(t, http.StatusUnauthorized, a.Status)
	assert.Equal(t, "UNAUTHENTICATED", a.Code())
	assert.Equal(t, "Bearer", a.Header.Get("WWW-Authenticate"))
	assert.Equal(t, "3", a.Header.Get("RateLimit-Remaining"))
	assert.Equal(t, "UNAUTHENTICATED", overEvents(t, s, wrong, watchBoard).next())
	_, status := dial(t, s, wrong, "graphql-transport-ws")
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Equal(t, 4403, inInit())

	a = do(t, post(t, s, wrong, body("{ __typename }")))
	assert.Equal(t, http.StatusTooManyRequests, a.Status)
	assert.Equal(t, "RATE_LIMITED", a.Code())
	assert.Equal(t, "15", a.Header.Get("Retry-After"))
	assert.Equal(t, "4", a.Header.Get("RateLimit-Limit"))
	assert.Equal(t, 1013, inInit())
}
