package gateway_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

type answer struct {
	viewranktest.Response
	body string
}

func do(t *testing.T, request *http.Request) answer {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	a := answer{viewranktest.Response{Status: response.StatusCode, Header: response.Header}, string(text)}
	_ = json.Unmarshal(text, &a.Response) // some answers have no body, or a compressed one
	return a
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	modern := http.Header{"Accept": {"application/graphql-response+json"}}
	large := `{"query":"{ __typename }","variables":{"a":"` + strings.Repeat("a", 1<<20) + `"}}`
	chunked := post(t, s, nil, large)
	chunked.ContentLength = -1
	for _, c := range []struct {
		request *http.Request
		status  int
		cause   string
	}{
		{newRequest(t, http.MethodPut, s.URL+"/graphql", nil, ""), 405, "use GET or POST"},
		{post(t, s, http.Header{"Content-Type": {"text/plain"}}, body("{ __typename }")), 415, "application/json"},
		{post(t, s, nil, `{`), 400, "not JSON"},
		{post(t, s, nil, `[{"query":"{ __typename }"}]`), 400, "one JSON object"},
		{post(t, s, nil, `{"query":7}`), 400, "wrong type at /query"},
		{post(t, s, nil, `{}`), 400, "query is missing"},
		{chunked, 413, "larger than 1048576 bytes"},
		{post(t, s, nil, body("{ nothing }")), 200, "nothing"},
		{post(t, s, modern, body("{ nothing }")), 400, "nothing"},
		{post(t, s, modern, body("{ site { ... @defer { today } } }")), 400, "@defer"},
		{post(t, s, nil, body(watchPost)), 400, "text/event-stream"},
		{get(t, s, nil, url.Values{"query": {"{ __typename }"}, "variables": {"{"}}), 400, "variables is not JSON"},
		{get(t, s, nil, url.Values{"query": {"mutation { deletePost(id: 1) }"}}), 405, "needs POST"},
		{get(t, s, http.Header{"Accept": {"text/event-stream"}}, url.Values{"query": {"mutation { deletePost(id: 1) }"}}), 405, "needs POST"},
	} {
		a := do(t, c.request)
		assert.Equal(t, c.status, a.Status, c.cause)
		assert.Equal(t, "BAD_USER_INPUT", a.Code(), c.cause)
		assert.Contains(t, a.body, c.cause)
		assert.Nil(t, a.Data, c.cause)
	}
	assert.Equal(t, http.StatusOK, do(t, post(t, s, s.Admin().Header, large)).Status, "the admin may send more")
}

func TestAClientThatAcceptsBothGetsEventsOnlyForASubscription(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	both := http.Header{"Accept": {"application/json, text/event-stream"}}
	assert.JSONEq(t, `{"data":{"__typename":"Query"}}`, do(t, post(t, s, both, body("{ __typename }"))).body)
	assert.Contains(t, do(t, post(t, s, both, body(watchPost))).body, "event: next\n")
}

func TestETags(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := s.CreatePost("A")
	query := url.Values{"query": {"{ post(id: 1) { viewCount } }"}}
	first := do(t, get(t, s, nil, query))
	assert.Equal(t, "no-cache", first.Header.Get("Cache-Control"))
	assert.Contains(t, first.Header.Values("Vary"), "Accept, Authorization")

	cached := http.Header{"If-None-Match": {`"other", ` + first.Header.Get("ETag")}}
	again := do(t, get(t, s, cached, query))
	assert.Equal(t, http.StatusNotModified, again.Status)
	assert.Equal(t, first.Header.Get("ETag"), again.Header.Get("ETag"))

	s.Visitor("a").RecordView(id)
	assert.JSONEq(t, `{"data":{"post":{"viewCount":1}}}`, do(t, get(t, s, cached, query)).body)
	assert.Equal(t, "private, no-cache", do(t, get(t, s, s.Admin().Header, query)).Header.Get("Cache-Control"))

	failed := do(t, get(t, s, nil, url.Values{"query": {"{ post { id } }"}}))
	assert.Equal(t, "no-store", failed.Header.Get("Cache-Control"))
	assert.Empty(t, failed.Header.Get("ETag"))
}

func TestPersistedQueries(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	ask := func(hashed, sent string) answer {
		extension := fmt.Sprintf(`{"persistedQuery":{"version":1,"sha256Hash":"%x"}}`, sha256.Sum256([]byte(hashed)))
		byPost := do(t, post(t, s, nil, fmt.Sprintf(`{"query":%q,"extensions":%s}`, sent, extension)))
		byGet := do(t, get(t, s, nil, url.Values{"query": {sent}, "extensions": {extension}}))
		assert.Equal(t, byPost.Data, byGet.Data)
		return byGet
	}
	const query = "{ __typename }"
	assert.Contains(t, ask(query, "{ a: __typename }").body, "hash does not match")
	unknown := ask(query, "")
	assert.Equal(t, "PERSISTED_QUERY_NOT_FOUND", unknown.Code())
	assert.Equal(t, "no-store", unknown.Header.Get("Cache-Control"))
	ask(query, query)
	assert.JSONEq(t, `{"data":{"__typename":"Query"}}`, ask(query, "").body)

	repeats := "{" + strings.Repeat("__typename ", 100) + "}"
	ask(repeats, repeats)
	assert.Contains(t, ask(repeats, "").body, `"limit":"repeats"`, "a hash is no way around the limits")
}

func TestCORS(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--cors-origins=https://blog.example"))
	for origin, allowed := range map[string]string{"https://blog.example": "https://blog.example", "https://other.example": ""} {
		preflight := do(t, newRequest(t, http.MethodOptions, s.URL+"/graphql", http.Header{
			"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization,content-type"},
		}, ""))
		assert.Equal(t, allowed, preflight.Header.Get("Access-Control-Allow-Origin"))
		refused := do(t, post(t, s, http.Header{"Origin": {origin}, "Authorization": {"Bearer wrong"}}, body("{ __typename }")))
		assert.Equal(t, allowed, refused.Header.Get("Access-Control-Allow-Origin"), "a page may read a refusal")
		assert.Empty(t, refused.Header.Get("Access-Control-Allow-Credentials"))
	}
}

func TestLargeAnswersAreCompressed(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	introspection, err := os.ReadFile("../../../graph/limit/testdata/introspection.graphql")
	require.NoError(t, err)
	plain := do(t, post(t, s, http.Header{"Accept-Encoding": {"identity"}}, body(string(introspection))))
	require.Empty(t, plain.Errors)
	require.Contains(t, plain.body, `"subscriptionType":{"name":"Subscription"`)

	gzipped := http.Header{"Accept-Encoding": {"zstd, gzip"}}
	packed := do(t, post(t, s, gzipped, body(string(introspection))))
	assert.Equal(t, "gzip", packed.Header.Get("Content-Encoding"))
	assert.Contains(t, packed.Header.Values("Vary"), "Accept-Encoding")
	reader, err := gzip.NewReader(strings.NewReader(packed.body))
	require.NoError(t, err)
	unpacked, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, plain.body, string(unpacked))

	assert.Empty(t, do(t, post(t, s, gzipped, body("{ __typename }"))).Header.Get("Content-Encoding"))
}
