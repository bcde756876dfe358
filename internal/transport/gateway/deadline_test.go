package gateway_test

import (
	"bufio"
	"context"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/viewrank/viewrank/graph"
	posts "github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/subscription"
	"github.com/viewrank/viewrank/viewranktest"
)

// pipes is a listener whose connections have no buffer, and keep a synctest bubble's time.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return &net.TCPAddr{} }

// serveOverPipes returns a client of a server with short timeouts.
func serveOverPipes(t *testing.T, handler http.Handler) *http.Client {
	t.Helper()
	listener := make(pipes)
	server := &http.Server{Handler: handler, ReadTimeout: 5 * time.Second, WriteTimeout: 15 * time.Second}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		time.Sleep(time.Minute) // the bubble's clock stops when the test ends
	})
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener <- far
		return near, nil
	}}}
}

// livePost is a store of one post, and a schema on it that counts its executions.
type livePost struct {
	graphql.ExecutableSchema
	hub               *subscription.Hub
	views, executions atomic.Int64
}

func newLivePost() *livePost {
	p := &livePost{}
	p.hub = subscription.NewHub(p, nil, clockwork.NewRealClock(), slog.New(slog.DiscardHandler))
	p.ExecutableSchema = graph.NewSchema(graph.Services{Subscriptions: p.hub})
	return p
}

func (p *livePost) Read(context.Context, posts.Want, func() ([]int64, error)) ([]posts.Counted, error) {
	return []posts.Counted{{Post: &posts.Post{ID: 1}, Views: p.views.Load()}}, nil
}

func (p *livePost) Exec(ctx context.Context) graphql.ResponseHandler {
	p.executions.Add(1)
	return p.ExecutableSchema.Exec(ctx)
}

// reader starts an operation. Its client reads from the connection only during a call of the result.
type reader func(t *testing.T, client *http.Client, header http.Header, query string) func() string

func dialPipe(t *testing.T, client *http.Client, header http.Header) (*websocket.Conn, viewranktest.Response) {
	t.Helper()
	conn, response, _ := websocket.Dial(t.Context(), "http://pipe/graphql", //nolint:bodyclose // Dial owns it.
		&websocket.DialOptions{HTTPClient: client, HTTPHeader: header, Subprotocols: []string{"graphql-transport-ws"}})
	if conn != nil {
		t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, viewranktest.Response{Status: response.StatusCode, Header: response.Header}
}

func socketReader(t *testing.T, client *http.Client, header http.Header, query string) func() string {
	t.Helper()
	conn, _ := dialPipe(t, client, header)
	next := func() string {
		var e event
		require.NoError(t, wsjson.Read(t.Context(), conn, &e))
		return e.String()
	}
	require.NoError(t, wsjson.Write(t.Context(), conn, event{Type: "connection_init"}))
	next()
	require.NoError(t, wsjson.Write(t.Context(), conn, event{"subscribe", "1", []byte(body(query))}))
	return next
}

func eventReader(t *testing.T, client *http.Client, header http.Header, query string) func() string {
	t.Helper()
	request := newRequest(t, http.MethodPost, "http://pipe/graphql", header, body(query))
	request.Header.Set("Accept", "text/event-stream")
	response, err := client.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() string {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data:"); ok {
				return event{Type: "next", Payload: []byte(data)}.String()
			}
		}
		return "closed"
	}
}

func inBubbles(t *testing.T, test func(t *testing.T, open reader)) {
	t.Helper()
	for name, open := range map[string]reader{"WebSocket": socketReader, "SSE": eventReader} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { test(t, open) })
		})
	}
}

func TestAStalledClientIsDroppedAndHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	inBubbles(t, func(t *testing.T, open reader) {
		store := newLivePost()
		client := serveOverPipes(t, newGateway(t, store, 0))
		stalled, healthy := open(t, client, nil, watchPost), open(t, client, nil, watchPost)
		require.Equal(t, count(0), stalled())
		require.Equal(t, count(0), healthy())
		for n := 1; n <= 20; n++ {
			viewed := time.Now()
			store.views.Add(1)
			require.Equal(t, count(n), healthy())
			require.Less(t, time.Since(viewed), 2*time.Second, "on the bubble's clock")
		}
		assert.Equal(t, 1, store.hub.Subscriptions())
	})
}

func TestASilentStreamOutlivesTheServersTimeouts(t *testing.T) {
	t.Parallel()
	inBubbles(t, func(t *testing.T, open reader) {
		store := newLivePost()
		next := open(t, serveOverPipes(t, newGateway(t, store, 0)), nil, watchPost)
		require.Equal(t, count(0), next())
		time.AfterFunc(10*time.Minute, func() { store.views.Add(1) })
		assert.Equal(t, count(1), next())
	})
}

func TestASocketThatAnswersNoPingIsDropped(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		store := newLivePost()
		require.Equal(t, count(0), socketReader(t, serveOverPipes(t, newGateway(t, store, 0)), nil, watchPost)())
		time.Sleep(time.Minute)
		assert.Zero(t, store.hub.Subscriptions())
	})
}

func TestAnonymousSubscribersShareEachExecution(t *testing.T) {
	t.Parallel()
	inBubbles(t, func(t *testing.T, open reader) {
		store := newLivePost()
		client := serveOverPipes(t, newGateway(t, store, 0))
		reader := bearer(readerToken(t))
		var subscribers []func() string
		for _, header := range []http.Header{nil, nil, nil, nil, reader, reader} {
			next := open(t, client, header, watchPost)
			next()
			subscribers = append(subscribers, next)
		}
		store.executions.Store(0)
		store.views.Add(1)
		for _, next := range subscribers {
			require.Equal(t, count(1), next())
		}
		assert.EqualValues(t, 1+2, store.executions.Load())
	})
}

func TestOperationsOnStreamsTimeOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		g := newGateway(t, &slowSchema{ExecutableSchema: graph.NewSchema(graph.Services{}), takes: time.Hour}, 0)
		client := serveOverPipes(t, g)
		for _, next := range []func() func() string{
			func() func() string { return begin(t.Context(), g, nil, "{ __typename }") },
			func() func() string { return socketReader(t, client, nil, "{ __typename }") },
			func() func() string { return socketReader(t, client, nil, watchPost) },
			func() func() string { return eventReader(t, client, nil, watchPost) },
		} {
			began := time.Now()
			assert.Equal(t, "UNAVAILABLE", next()())
			assert.Equal(t, 10*time.Second, time.Since(began))
		}
	})
}

// brokenSchema panics outside any resolver, when variables are checked or else when it is executed.
type brokenSchema struct {
	graphql.ExecutableSchema
	early atomic.Bool
}

func (s *brokenSchema) Schema() *ast.Schema {
	if s.early.Load() {
		panic("a secret")
	}
	return s.ExecutableSchema.Schema()
}

func (*brokenSchema) Exec(context.Context) graphql.ResponseHandler { panic("a secret") }

func TestAPanicEndsOnlyItsOperation(t *testing.T) {
	t.Parallel()
	inBubbles(t, func(t *testing.T, open reader) {
		schema := &brokenSchema{ExecutableSchema: graph.NewSchema(graph.Services{})}
		client := serveOverPipes(t, newGateway(t, schema, 0))
		for _, early := range []bool{false, true} {
			schema.early.Store(early)
			assert.Equal(t, "INTERNAL_SERVER_ERROR", open(t, client, nil, watchPost)())
		}
	})
}

func TestIdleSocketsAreBoundedByAddress(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		client := serveOverPipes(t, newGateway(t, newLivePost(), 2))
		first, _ := dialPipe(t, client, nil)
		dialPipe(t, client, nil)
		_, refusal := dialPipe(t, client, nil)
		assert.Equal(t, http.StatusTooManyRequests, refusal.Status)
		assert.NotEmpty(t, refusal.Header.Get("Retry-After"))

		require.NoError(t, first.CloseNow())
		synctest.Wait()
		another, _ := dialPipe(t, client, nil)
		assert.NotNil(t, another)
	})
}
