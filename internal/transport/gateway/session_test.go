package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestProtocolViolationsCloseTheSocket(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	const hello = `{"type":"connection_init"}`
	subscribe := `{"type":"subscribe","id":"1","payload":` + body(watchBoard) + `}`
	for _, c := range []struct {
		code     websocket.StatusCode
		messages []string
	}{
		{4400, []string{"not JSON"}},
		{4400, []string{`{"type":"start"}`}},
		{4400, []string{`{"type":"connection_init","payload":{"authorization":7}}`}},
		{4400, []string{hello, `{"type":"subscribe","payload":{}}`}},
		{4401, []string{subscribe}},
		{4409, []string{hello, subscribe, subscribe}},
		{4429, []string{hello, hello}},
		{1009, []string{strings.Repeat(" ", 16<<10) + hello}},
		{1009, []string{hello, strings.Repeat(" ", 1<<20) + subscribe}},
	} {
		socket := openSocket(t, s, nil)
		for _, text := range c.messages {
			socket.send(text)
		}
		for socket.next() != "closed" { //nolint:revive // It skips what came before.
		}
		assert.Equal(t, c.code, websocket.CloseStatus(socket.err), "%.200v", c.messages)
	}
	legacy, _ := dial(t, s, nil, "graphql-ws")
	assert.Equal(t, 4406, legacy.closeCode())
}

func TestOnlyASocketWithoutInitTimesOut(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	silent, greeted := openSocket(t, s, nil), openSession(t, s, nil)
	silent.send(`{"type":"ping"}`)
	require.Equal(t, "pong", silent.next())
	s.Advance(10 * time.Second)
	assert.Equal(t, 4408, silent.closeCode())
	greeted.send(`{"type":"ping"}`)
	assert.Equal(t, "pong", greeted.next())
}

func TestSocketsCheckTheOrigin(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--cors-origins=https://*.blog.example"))
	for origin, want := range map[string]int{"https://www.blog.example": 101, s.URL: 101, "https://other.example": 403, "null": 403} {
		_, status := dial(t, s, http.Header{"Origin": {origin}}, "graphql-transport-ws")
		assert.Equal(t, want, status, origin)
	}
}

func TestTokenInConnectionInit(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	for _, payload := range []string{`{"Authorization":%q}`, `{"authorization":%q,"other":1}`, `{"headers":{"Authorization":%q}}`} {
		c := openSocket(t, s, nil)
		c.send(`{"type":"connection_init","payload":` + fmt.Sprintf(payload, "Bearer "+viewranktest.AdminToken) + `}`)
		require.Equal(t, "connection_ack", c.next())
		c.subscribe("1", "{ posts(status: DRAFT) { totalCount } }")
		assert.JSONEq(t, `{"posts":{"totalCount":0}}`, c.next(), payload)
	}
}

func TestASocketBehindBasicAuthenticationTakesAToken(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	basic := http.Header{"Authorization": {"Basic dXNlcjpwYXNz"}}
	assert.Equal(t, http.StatusOK, do(t, post(t, s, basic, body("{ posts { totalCount } }"))).Status)

	c := openSocket(t, s, basic)
	c.send(`{"type":"connection_init","payload":{"Authorization":"Bearer ` + viewranktest.AdminToken + `"}}`)
	require.Equal(t, "connection_ack", c.next())
	c.subscribe("1", "{ posts(status: DRAFT) { totalCount } }")
	assert.JSONEq(t, `{"posts":{"totalCount":0}}`, c.next())
}

func TestAnExpiredTokenStartsNothingOnAnOpenSocket(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	c := openSession(t, s, s.Reader("ann", "Ann").Header)
	s.Advance(11 * 365 * 24 * time.Hour)
	c.subscribe("1", "{ __typename }")
	assert.Equal(t, 4403, c.closeCode())
}

func TestOneSocketCarriesManyOperations(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := s.CreatePost("A")
	c := openSession(t, s, nil)
	const odd = "\"quoted\"\n"
	for _, name := range []string{"dropped", odd} {
		c.subscribe(name, watchPost)
		require.Equal(t, name, c.nextEvent().ID)
	}
	c.send(`{"type":"complete","id":"dropped"}`)
	c.subscribe("dropped", "{ __typename }")
	assert.Equal(t, []string{`{"__typename":"Query"}`, "complete"}, []string{c.next(), c.next()}, "an id is free once it is completed")
	for n := 1; n <= 2; n++ {
		s.Visitor(fmt.Sprint(n)).RecordView(id)
		s.Advance(time.Second)
		e := c.nextEvent()
		assert.Equal(t, []string{odd, count(n)}, []string{e.ID, e.String()})
	}
}
