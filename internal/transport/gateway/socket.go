package gateway

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/fair"
)

const (
	// messageTimeout is how long one message may take to arrive, as an HTTP request may.
	messageTimeout = 30 * time.Second
	// closeTimeout is how long a client gets to answer a close frame.
	closeTimeout = 500 * time.Millisecond
)

// socket is a WebSocket on which no call waits long for the client, except for its next message.
type socket struct {
	conn    *websocket.Conn
	raw     net.Conn
	closing sync.Once
}

// hijackSpy keeps the connection that websocket.Accept takes over.
type hijackSpy struct {
	http.ResponseWriter
	raw net.Conn
}

func (h *hijackSpy) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	h.raw, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	if err == nil && buffers.Reader.Buffered() == 0 {
		// net/http's 8 KiB would be half of an idle socket's memory. Larger messages bypass these.
		buffers = bufio.NewReadWriter(bufio.NewReaderSize(h.raw, 256), bufio.NewWriterSize(h.raw, 512))
	}
	return h.raw, buffers, err
}

// upgrade starts a session on a WebSocket, or returns why not.
func (g *Gateway) upgrade(ctx context.Context, w http.ResponseWriter, r *http.Request, client *access.Client) *reply {
	release, err := g.sockets.take(client, 1)
	if err != nil {
		return g.refuseProblem(ctx, err)
	}
	g.streams.Add(1) // before the hijack, while the HTTP server still waits for this request
	spy := &hijackSpy{ResponseWriter: w}
	// Where the check is not skipped, Accept lets in only the server's own origin, and clients that name none.
	conn, err := websocket.Accept(spy, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, InsecureSkipVerify: g.originAllowed(r)})
	s := &session{gateway: g, socket: socket{conn: conn, raw: spy.raw}, client: *client}
	go func() { // so that the request and its stack are freed
		defer g.streams.Done()
		defer release()
		if err == nil { // else Accept has answered
			s.run(ctx)
		}
	}()
	return nil
}

// read returns the next message, which the context's tab holds.
func (s *socket) read(ctx context.Context) ([]byte, error) {
	_, message, err := s.conn.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	defer time.AfterFunc(messageTimeout, s.drop).Stop()
	return io.ReadAll(fair.Holding(ctx, message))
}

func (s *socket) write(message []byte) error {
	defer time.AfterFunc(writeTimeout, s.drop).Stop()
	err := s.conn.Write(context.Background(), websocket.MessageText, message)
	if err != nil {
		s.drop()
	}
	return err
}

// ping waits for the pong, which browsers send by themselves.
func (s *socket) ping() error {
	ctx, cancel := context.WithTimeout(context.Background(), keepAliveInterval)
	defer cancel()
	return s.conn.Ping(ctx)
}

func (s *socket) drop() { _ = s.raw.Close() }

// close tells the client why, if it is the first call.
func (s *socket) close(code websocket.StatusCode, reason string) {
	s.closing.Do(func() {
		defer time.AfterFunc(closeTimeout, s.drop).Stop()
		_ = s.conn.Close(code, reason)
	})
}
