package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// eventWriter speaks the distinct-connections mode of the graphql-sse protocol.
type eventWriter struct {
	mu sync.Mutex
	w  http.ResponseWriter // nil once closed
}

func acceptsEvents(r *http.Request) bool {
	return r.Method != http.MethodHead && strings.Contains(r.Header.Get("Accept"), EventStream)
}

// wantsEvents reports whether even a single answer must be sent as an event. urql, for one, accepts both.
func wantsEvents(r *http.Request) bool {
	return acceptsEvents(r) && !strings.Contains(r.Header.Get("Accept"), "json")
}

func newEventWriter(w http.ResponseWriter) *eventWriter {
	header := w.Header()
	header.Set("Content-Type", EventStream+"; charset=utf-8")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no") // or nginx would hold events back
	return &eventWriter{w: w}
}

// write replaces the server's deadline, which is for a whole answer, with one for these parts.
func (e *eventWriter) write(parts ...[]byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.w == nil {
		return http.ErrAbortHandler
	}
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a writer without deadlines still works
	var err error
	for _, part := range parts {
		if err == nil {
			_, err = e.w.Write(part)
		}
	}
	if err = errors.Join(err, control.Flush()); err == nil {
		_ = control.SetWriteDeadline(time.Time{})
	}
	return err
}

func (e *eventWriter) next(p *reply) error {
	return e.write([]byte("event: next\ndata: "), p.body, []byte("\n\n"))
}

// finish sends the last reply. Without "complete", a client connects again.
func (e *eventWriter) finish(p *reply) {
	if e.next(p) == nil {
		_ = e.write([]byte("event: complete\ndata:\n\n"))
	}
}

func (e *eventWriter) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = http.NewResponseController(e.w).SetWriteDeadline(time.Now().Add(writeTimeout))
	e.w = nil
}

// serveEvents streams a subscription until it ends, its client leaves or the server stops.
func (g *Gateway) serveEvents(ctx context.Context, w http.ResponseWriter, r *http.Request, op *graphql.OperationContext) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()
	defer context.AfterFunc(g.life, cancel)()

	events := newEventWriter(w)
	defer events.close()
	g.keepAlive(ctx, cancel, func() error { return events.write([]byte(":\n\n")) })
	if last := g.follow(ctx, op, events.next); last != nil {
		events.finish(last)
	}
}
