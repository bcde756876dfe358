package gateway_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

// patience bounds a wait that only a fault makes long.
const patience = 30 * time.Second

// event is a message of either stream. As text it is its data, the code of its error, or its type.
type event struct {
	Type    string          `json:"type"`
	ID      string          `json:"id,omitempty"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

func (e event) String() string {
	var response viewranktest.Response
	switch e.Type {
	case "error":
		_ = json.Unmarshal(e.Payload, &response.Errors)
	case "next":
		_ = json.Unmarshal(e.Payload, &response)
	default:
		return e.Type
	}
	if response.Code() != "" {
		return response.Code()
	}
	return string(response.Data)
}

// stream is the client's end of either transport. Its last event has the type "closed".
type stream struct {
	t      *testing.T
	events chan event
	drop   func()
	conn   *websocket.Conn
	err    error // why it closed
}

func (s *stream) nextEvent() event {
	s.t.Helper()
	select {
	case e := <-s.events:
		return e
	case <-time.After(patience):
		require.FailNow(s.t, "no event came")
		return event{}
	}
}

func (s *stream) next() string {
	s.t.Helper()
	return s.nextEvent().String()
}

// closeCode waits for a WebSocket to close.
func (s *stream) closeCode() int {
	s.t.Helper()
	require.Equal(s.t, "closed", s.next())
	return int(websocket.CloseStatus(s.err))
}

func (s *stream) send(text string) {
	s.t.Helper()
	require.NoError(s.t, s.conn.Write(s.t.Context(), websocket.MessageText, []byte(text)))
}

func (s *stream) subscribe(id, query string) {
	s.t.Helper()
	require.NoError(s.t, wsjson.Write(s.t.Context(), s.conn, event{"subscribe", id, json.RawMessage(body(query))}))
}

func body(query string) string {
	text, _ := json.Marshal(map[string]string{"query": query})
	return string(text)
}

func dial(t *testing.T, s *viewranktest.Server, header http.Header, subprotocol string) (*stream, int) {
	t.Helper()
	conn, response, err := websocket.Dial(t.Context(), s.URL+"/graphql", //nolint:bodyclose // Dial owns it.
		&websocket.DialOptions{HTTPHeader: header, Subprotocols: []string{subprotocol}})
	if err != nil {
		require.NotNil(t, response, err)
		return nil, response.StatusCode
	}
	c := &stream{t: t, events: make(chan event, 64), conn: conn, drop: func() { _ = conn.CloseNow() }}
	t.Cleanup(c.drop)
	go func() {
		for c.err == nil {
			var e event
			if c.err = wsjson.Read(context.Background(), conn, &e); c.err != nil {
				e.Type = "closed"
			}
			c.events <- e
		}
	}()
	return c, response.StatusCode
}

func openSocket(t *testing.T, s *viewranktest.Server, header http.Header) *stream {
	t.Helper()
	c, status := dial(t, s, header, "graphql-transport-ws")
	require.Equal(t, http.StatusSwitchingProtocols, status)
	return c
}

func openSession(t *testing.T, s *viewranktest.Server, header http.Header) *stream {
	t.Helper()
	c := openSocket(t, s, header)
	c.send(`{"type":"connection_init"}`)
	require.Equal(t, "connection_ack", c.next())
	return c
}

// transport starts an operation on a new stream.
type transport func(t *testing.T, s *viewranktest.Server, header http.Header, query string) *stream

func overSocket(t *testing.T, s *viewranktest.Server, header http.Header, query string) *stream {
	t.Helper()
	c := openSession(t, s, header)
	c.subscribe("1", query)
	return c
}

func overEvents(t *testing.T, s *viewranktest.Server, header http.Header, query string) *stream {
	t.Helper()
	return readEvents(t, post(t, s, header, body(query)))
}

func overEventsByGet(t *testing.T, s *viewranktest.Server, header http.Header, query string) *stream {
	t.Helper()
	return readEvents(t, get(t, s, header, url.Values{"query": {query}}))
}

func newRequest(t *testing.T, method, target string, header http.Header, body string) *http.Request {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	for name, values := range header {
		request.Header[name] = values
	}
	request.Close = true
	return request
}

func post(t *testing.T, s *viewranktest.Server, header http.Header, body string) *http.Request {
	t.Helper()
	return newRequest(t, http.MethodPost, s.URL+"/graphql", header, body)
}

func get(t *testing.T, s *viewranktest.Server, header http.Header, values url.Values) *http.Request {
	t.Helper()
	return newRequest(t, http.MethodGet, s.URL+"/graphql?"+values.Encode(), header, "")
}

// readEvents gives a refusal by HTTP status as one event, and a comment as "keep-alive".
func readEvents(t *testing.T, request *http.Request) *stream {
	t.Helper()
	request.Header.Set("Accept", "text/event-stream")
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // drop does.
	require.NoError(t, err)
	c := &stream{t: t, events: make(chan event, 64), drop: func() { _ = response.Body.Close() }}
	t.Cleanup(c.drop)
	go func() {
		if response.StatusCode != http.StatusOK {
			refusal, _ := io.ReadAll(response.Body)
			c.events <- event{Type: "next", Payload: refusal}
		}
		var kind string
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			switch name, value, _ := strings.Cut(lines.Text(), ":"); {
			case lines.Text() == ":":
				c.events <- event{Type: "keep-alive"}
			case name == "event":
				kind = strings.TrimSpace(value)
			case name == "data":
				c.events <- event{Type: kind, Payload: json.RawMessage(value)}
			}
		}
		c.events <- event{Type: "closed"}
	}()
	return c
}

func onEachTransport(t *testing.T, test func(t *testing.T, open transport)) {
	t.Helper()
	for name, open := range map[string]transport{"WebSocket": overSocket, "SSE": overEvents} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open)
		})
	}
}
