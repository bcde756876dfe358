package gateway_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

// unread is a client that takes no answer until it is released.
type unread struct {
	*httptest.ResponseRecorder
	began   func()
	release <-chan struct{}
}

func (u unread) Write(p []byte) (int, error) {
	u.began()
	<-u.release
	return len(p), nil
}

func TestAnswersThatNobodyReadsHoldBoundedMemory(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	s.Admin().Must(`mutation($b: String) { createPost(input: {title: "A", body: $b}) { id } }`, viewranktest.Vars{"b": strings.Repeat("x", 100_000)}, nil)
	query := body("{ post(id: 1) {" + numbered(100, "b#: body") + "} }")
	release, held := make(chan struct{}), 0
	var clients sync.WaitGroup
	for i := range 20 {
		request := post(t, s, s.Visitor(string(rune('a'+i))).Header, query)
		request.RemoteAddr = "127.0.0.1:1234"
		began := make(chan struct{})
		w := unread{httptest.NewRecorder(), sync.OnceFunc(func() { close(began) }), release}
		clients.Go(func() { s.Handler().ServeHTTP(w, request) })
		if <-began; len(w.Header().Get("Content-Length")) == len("10000000") {
			held++
		}
	}
	assert.Equal(t, 5, held, "answers of 10 MB")
	assert.Equal(t, http.StatusOK, do(t, post(t, s, nil, body("{ post(id: 1) { title } }"))).Status)
	close(release)
	clients.Wait()
	assert.Empty(t, do(t, post(t, s, nil, query)).Errors)
}

func TestABodyOfTinyValuesIsRefusedUndecoded(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	request := `{"query": "{ __typename }", "variables": {"v": [` + strings.Repeat("{},", 15_000) + `{}]}}`
	refused := do(t, post(t, s, nil, request))
	assert.Equal(t, http.StatusRequestEntityTooLarge, refused.Status)
	assert.Contains(t, refused.body, "30000 names and values")
	assert.Empty(t, do(t, post(t, s, s.Admin().Header, request)).Errors)
}
