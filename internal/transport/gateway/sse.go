package gateway

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

func acceptsEvents(r *http.Request) bool {
	return r.Method != http.MethodHead && strings.Contains(r.Header.Get("Accept"), EventStream)
}

// wantsEvents reports whether even a single answer must be sent as an event. urql, for one, accepts both.
func wantsEvents(r *http.Request) bool {
	return acceptsEvents(r) && !strings.Contains(r.Header.Get("Accept"), "json")
}

func setEventHeaders(header http.Header) {
	header.Set("Content-Type", EventStream+"; charset=utf-8")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no") // or nginx would hold events back
}

// event returns the reply as the distinct-connections mode of graphql-sse has it.
func (p *reply) event() []byte {
	return slices.Concat([]byte("event: next\ndata: "), p.body, []byte("\n\n"))
}

// lastEvent also says "complete", without which a client connects again.
func (p *reply) lastEvent() []byte { return append(p.event(), "event: complete\ndata:\n\n"...) }

// streamEvents starts a subscription's stream, or returns why not. size is that of its request.
//
// Where it can, it takes the connection from net/http, whose buffers and stack would be most of a subscriber's memory.
func (g *Gateway) streamEvents(ctx context.Context, w http.ResponseWriter, r *http.Request, op *graphql.OperationContext, size int) *reply {
	release, err := g.hold(ctx, op, size)
	if err != nil {
		return g.refuseProblem(ctx, err)
	}
	g.streams.Add(1) // before the hijack, while the HTTP server still waits for this request
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		defer g.streams.Done()
		defer release()
		g.respondWithEvents(ctx, w, r, op)
		return nil
	}
	setEventHeaders(w.Header())
	w.Header().Set("Connection", "close")
	head := bytes.NewBufferString("HTTP/1.1 200 OK\r\n")
	_ = w.Header().Write(head)
	head.WriteString("\r\n")
	go func() {
		defer g.streams.Done()
		defer conn.Close()
		defer release()
		if writeWithin(conn, head.Bytes()) == nil {
			g.sendEvents(ctx, conn, op)
		}
	}()
	return nil
}

// sendEvents returns when the subscription ends, its client leaves or the server stops.
func (g *Gateway) sendEvents(ctx context.Context, conn net.Conn, op *graphql.OperationContext) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.life, func() { _ = conn.Close() })()
	go func() {
		defer cancel()
		var ignored [64]byte
		for err := error(nil); err == nil; {
			_, err = conn.Read(ignored[:])
		}
	}()
	g.writeEvents(ctx, op, cancel, func(text []byte) error { return writeWithin(conn, text) })
}

// respondWithEvents is sendEvents for a connection that cannot be taken over, as with HTTP/2.
func (g *Gateway) respondWithEvents(ctx context.Context, w http.ResponseWriter, r *http.Request, op *graphql.OperationContext) {
	var writing sync.Mutex // a ping comes from another goroutine, and must not outlast the handler
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		writing.Lock()
		defer writing.Unlock()
		cancel()
	}()
	defer context.AfterFunc(g.life, cancel)()
	defer context.AfterFunc(r.Context(), cancel)()
	setEventHeaders(w.Header())
	control := http.NewResponseController(w)
	g.writeEvents(ctx, op, cancel, func(text []byte) error {
		writing.Lock()
		defer writing.Unlock()
		if err := ctx.Err(); err != nil {
			return err
		}
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
		_, err := w.Write(text)
		return cmp.Or(err, control.Flush())
	})
}

func (g *Gateway) writeEvents(ctx context.Context, op *graphql.OperationContext, drop func(), write func([]byte) error) {
	g.keepAlive(ctx, drop, func() error { return write([]byte(":\n\n")) })
	if last := g.follow(ctx, op, func(p *reply) error { return write(p.event()) }); last != nil {
		_ = write(last.lastEvent())
	}
}

func writeWithin(conn net.Conn, text []byte) error {
	if err := conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	_, err := conn.Write(text)
	return err
}
