package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/problem"
)

const (
	subprotocol = "graphql-transport-ws"
	initTimeout = 10 * time.Second
	// maxInit is the largest message before a session is acknowledged: room for the longest token.
	maxInit = 16 << 10
	maxID   = 256
)

// The close codes of graphql-transport-ws.
const (
	closeBadRequest   websocket.StatusCode = 4400
	closeUnauthorized websocket.StatusCode = 4401
	closeForbidden    websocket.StatusCode = 4403
	closeSubprotocol  websocket.StatusCode = 4406
	closeInitTimeout  websocket.StatusCode = 4408
	closeDuplicateID  websocket.StatusCode = 4409
	closeSecondInit   websocket.StatusCode = 4429
)

// session speaks graphql-transport-ws on one socket. gqlgen's own transport would
// execute each subscriber's selection by itself, and charge no refused document.
type session struct {
	gateway *Gateway
	socket

	// Only handle uses these, for one message at a time.
	client       access.Client
	acknowledged bool

	mu         sync.Mutex
	operations map[string]*operation // by id
	draining   bool
	running    sync.WaitGroup
}

// operation is one that has been started on a session.
type operation struct {
	id     string
	cancel context.CancelFunc
}

type message struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Payload json.RawMessage `json:"payload"`
}

// violation is why a session is closed.
type violation struct {
	code   websocket.StatusCode
	reason string
}

func (s *session) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer s.drain()
	defer cancel()
	defer s.close(websocket.StatusNormalClosure, "")
	if s.conn.Subprotocol() != subprotocol {
		s.close(closeSubprotocol, "the subprotocol must be "+subprotocol)
		return
	}
	defer context.AfterFunc(s.gateway.life, func() {
		cancel()
		s.drain()
		s.close(websocket.StatusGoingAway, "the server is stopping")
	})()
	s.gateway.keepAlive(ctx, s.drop, s.ping)
	s.conn.SetReadLimit(maxInit)
	waiting := s.gateway.clock.AfterFunc(initTimeout, func() { s.close(closeInitTimeout, "connection_init did not come in time") })
	defer waiting.Stop()
	for open := true; open; {
		open = s.next(ctx, waiting.Stop)
	}
}

// next reads and handles one message, and reports whether the session goes on.
func (s *session) next(ctx context.Context, stopWaiting func() bool) bool {
	reading, tab := s.gateway.gate.Begin(ctx, &s.client)
	defer tab.Close()
	text, err := s.read(reading)
	var v *violation
	switch {
	case err == nil:
		v = aside(func() *violation { return s.handle(ctx, text, stopWaiting) })
	case tab.Refused():
		v = violationOf(err)
	}
	if v != nil {
		s.close(v.code, v.reason)
	}
	return err == nil && v == nil
}

// drain starts no more operations, and waits for those that run.
func (s *session) drain() {
	s.mu.Lock()
	s.draining = true
	s.mu.Unlock()
	s.running.Wait()
}

func (s *session) handle(ctx context.Context, text []byte, stopWaiting func() bool) *violation {
	var m message
	if json.Unmarshal(text, &m) != nil {
		return &violation{closeBadRequest, "a message must be a JSON object, with text as its type and id"}
	}
	switch m.Type {
	case "connection_init":
		stopWaiting()
		return s.initialise(ctx, m.Payload)
	case "subscribe":
		return s.subscribe(ctx, m)
	case "complete":
		s.mu.Lock()
		op := s.operations[m.ID]
		delete(s.operations, m.ID)
		s.mu.Unlock()
		if op != nil {
			op.cancel()
		}
	case "ping":
		_ = s.write([]byte(`{"type":"pong"}`))
	case "pong":
	default:
		return &violation{closeBadRequest, "unknown type of message"}
	}
	return nil
}

func (s *session) initialise(ctx context.Context, payload json.RawMessage) *violation {
	if s.acknowledged {
		return &violation{closeSecondInit, "connection_init was sent twice"}
	}
	// GraphiQL and some other clients put the token under "headers".
	var params struct {
		Authorization string `json:"authorization"`
		Headers       struct {
			Authorization string `json:"authorization"`
		} `json:"headers"`
	}
	if payload != nil && json.Unmarshal(payload, &params) != nil {
		return &violation{closeBadRequest, "the payload of connection_init must be an object, with text as its Authorization"}
	}
	if v := s.authenticate(ctx, cmp.Or(params.Authorization, params.Headers.Authorization)); v != nil {
		return v
	}
	s.acknowledged, s.operations = true, map[string]*operation{}
	s.conn.SetReadLimit(largestBody(s.client.Trusted()))
	_ = s.write([]byte(`{"type":"connection_ack"}`))
	return nil
}

// authenticate is repeated for each operation, since a token may expire while its socket is open.
func (s *session) authenticate(ctx context.Context, authorization string) *violation {
	gate := s.gateway.gate
	if denied := gate.Authenticate(ctx, &s.client, authorization); denied != nil {
		return violationOf(cmp.Or(gate.Charge(ctx, &s.client, 1, nil), denied))
	}
	return nil
}

func violationOf(err error) *violation {
	code := websocket.StatusTryAgainLater
	if problem.CodeOf(err) == problem.Unauthenticated {
		code = closeForbidden
	}
	const maxReason = 123 // what a close frame holds
	reason := string(problem.CodeOf(err)) + ": " + err.Error()
	return &violation{code, strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "")}
}

func (s *session) subscribe(ctx context.Context, m message) *violation {
	switch {
	case !s.acknowledged:
		return &violation{closeUnauthorized, "send connection_init first"}
	case m.ID == "" || len(m.ID) > maxID:
		return &violation{closeBadRequest, "an id must be 1 to 256 bytes long"}
	}
	if v := s.authenticate(ctx, ""); v != nil {
		return v
	}
	ctx, cancel := context.WithCancel(graphql.StartOperationTrace(ctx))
	started := &operation{m.ID, cancel}

	s.mu.Lock()
	duplicate, draining := s.operations[m.ID] != nil, s.draining
	if !duplicate && !draining {
		s.operations[m.ID] = started
		s.running.Add(1)
	}
	s.mu.Unlock()
	switch {
	case duplicate:
		return &violation{closeDuplicateID, "an operation with this id is still running"}
	case !draining:
		s.start(ctx, started, m.Payload)
	}
	return nil
}

// start admits an operation before the next message is read, so a client that sends too fast has to wait.
func (s *session) start(ctx context.Context, started *operation, payload []byte) {
	g := s.gateway
	ctx, tab := g.gate.Begin(ctx, new(s.client))
	lasting := context.WithoutCancel(ctx)
	op, release, refused := s.admit(lasting, payload)
	if refused != nil {
		tab.Close()
		s.finish(started, refused)
		return
	}
	go func() {
		defer tab.Close()
		var last *reply
		if op.Operation.Operation == ast.Subscription {
			last = g.follow(ctx, op, func(event *reply) error { return s.send("next", started.id, event.body) })
		} else {
			last = g.run(lasting, payload, op)
		}
		if release(); last != nil && last.status == http.StatusUnauthorized {
			s.close(closeForbidden, "UNAUTHENTICATED: the token has expired") // so that the client comes back with a new one
		}
		s.finish(started, last)
	}()
}

// admit returns an operation and its share of the quota, or the reply that refuses it.
func (s *session) admit(ctx context.Context, payload []byte) (op *graphql.OperationContext, release func(), refused *reply) {
	g := s.gateway
	err := cmp.Or(g.gate.Check(ctx, access.From(ctx), nil), fair.Hold(ctx, len(payload)))
	if err == nil {
		if op, refused = g.admit(ctx, request{raw: payload}, nil); refused != nil {
			return nil, nil, refused
		}
		release, err = g.hold(ctx, op, len(payload))
	}
	if err != nil {
		return nil, nil, g.refuseProblem(ctx, err)
	}
	return op, release, nil
}

// finish frees an operation's id, and sends its last reply unless it has none or the client has completed it.
func (s *session) finish(op *operation, last *reply) {
	defer s.running.Done()
	defer op.cancel()
	s.mu.Lock()
	wanted := s.operations[op.id] == op
	if wanted {
		delete(s.operations, op.id)
	}
	s.mu.Unlock()
	switch {
	case !wanted || last == nil:
	case !last.hasData:
		_ = s.send("error", op.id, last.errors)
	case s.send("next", op.id, last.body) == nil:
		_ = s.send("complete", op.id, nil)
	}
}

// send does not go through json.Marshal, which would check a shared payload once for each subscriber.
func (s *session) send(kind, id string, payload []byte) error {
	text := make([]byte, 0, len(payload)+len(id)+48)
	text = append(append(append(text, `{"type":"`...), kind...), `","id":`...)
	quoted, _ := json.Marshal(id) //nolint:errchkjson // It is a string.
	text = append(text, quoted...)
	if payload != nil {
		text = append(append(text, `,"payload":`...), payload...)
	}
	return s.write(append(text, '}'))
}
