package testserver

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// ProxyOptions configures a Proxy.
type ProxyOptions struct {
	// Target is the host:port of the server behind the proxy.
	Target string
	// Seed decides which replies are dropped.
	Seed uint64
}

// Proxy is a faulty TCP link to a server whose clients wait for each reply.
// It starts out faultless, and is safe for concurrent use.
type Proxy struct {
	target   string
	listener net.Listener
	links    sync.WaitGroup
	delay    atomic.Int64
	dropped  atomic.Int64

	mu       sync.Mutex
	random   *rand.Rand
	dropRate float64
	dropOnly []byte
	up       context.Context // done while the link is cut
	cut      context.CancelFunc
}

// StartProxy starts a Proxy.
func StartProxy(ctx context.Context, options ProxyOptions) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(0))
	if err != nil {
		return nil, err
	}
	p := &Proxy{target: options.Target, listener: listener, random: rand.New(rand.NewPCG(options.Seed, 0))}
	p.Restore()
	p.links.Go(p.accept)
	return p, nil
}

// NewProxy is StartProxy for a test.
func NewProxy(tb testing.TB, options ProxyOptions) *Proxy {
	tb.Helper()
	return forTest(tb, StartProxy, options)
}

// Addr is the proxy's host:port.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Reroute turns a URL of the target into one that goes through the proxy.
func (p *Proxy) Reroute(url string) string { return strings.Replace(url, p.target, p.Addr(), 1) }

// DropReplies loses the replies to a share (0 to 1) of the requests that contain the
// text, which may be empty. The server runs the request; the client sees a closed connection.
func (p *Proxy) DropReplies(rate float64, containing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropRate, p.dropOnly = rate, []byte(containing)
}

// Dropped is the number of replies lost so far.
func (p *Proxy) Dropped() int { return int(p.dropped.Load()) }

// Delay holds back each reply for d.
func (p *Proxy) Delay(d time.Duration) { p.delay.Store(int64(d)) }

// Cut closes every connection, and each new one until Restore.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
}

// Restore undoes Cut.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.up == nil || p.up.Err() != nil {
		p.up, p.cut = context.WithCancel(context.Background())
	}
}

// Close stops the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Cut()
	p.links.Wait()
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		up := p.up
		p.mu.Unlock()
		p.links.Go(func() { p.link(up, client) })
	}
}

func (p *Proxy) link(ctx context.Context, client net.Conn) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()

	var doomed atomic.Bool
	p.links.Go(func() {
		defer hangUp()
		relay(server, client, func(request []byte) bool {
			if p.shouldDrop(request) {
				doomed.Store(true)
			}
			return ctx.Err() == nil
		})
	})
	p.links.Go(func() {
		defer hangUp()
		relay(client, server, func([]byte) bool {
			if doomed.Load() {
				p.dropped.Add(1)
				finish(server)
				return false
			}
			select {
			case <-time.After(time.Duration(p.delay.Load())):
				return true
			case <-ctx.Done():
				return false
			}
		})
	})
	<-ctx.Done()
}

func (p *Proxy) shouldDrop(request []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dropRate > 0 && bytes.Contains(request, p.dropOnly) && p.random.Float64() < p.dropRate
}

// finish waits until the server has run all that it was sent. A pipeline's first reply may come before its last command has run.
func finish(server net.Conn) {
	if conn, ok := server.(*net.TCPConn); ok && conn.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

// relay copies until either side fails or pass refuses what was read.
func relay(to, from net.Conn, pass func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
