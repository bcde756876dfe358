package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
)

// conn is a keep-alive connection to a Go HTTP server. net/http's client would
// take about as much of the shared cores as the server that it measures.
type conn struct {
	socket net.Conn
	reader *bufio.Reader
	body   []byte
	detach func() bool
}

// dial returns a connection that is closed when ctx ends.
func dial(ctx context.Context, addr string) (*conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	detach := context.AfterFunc(ctx, func() { _ = socket.Close() })
	return &conn{socket: socket, reader: bufio.NewReaderSize(socket, 16<<10), detach: detach}, nil
}

func (c *conn) close() {
	c.detach()
	_ = c.socket.Close()
}

// roundTrip returns a body that is valid until the next call.
func (c *conn) roundTrip(request []byte) (status int, body []byte, err error) {
	if _, err := c.socket.Write(request); err != nil {
		return 0, nil, err
	}
	status, length, err := c.readHead()
	if err != nil {
		return 0, nil, err
	}
	c.body = c.body[:0]
	if length >= 0 {
		err = c.read(length)
	} else {
		err = c.readChunks()
	}
	return status, c.body, err
}

// readHead returns a negative length if the response states none.
func (c *conn) readHead() (status, length int, err error) {
	line, err := c.readLine()
	if err != nil {
		return 0, 0, err
	}
	rest, ok := bytes.CutPrefix(line, []byte("HTTP/1.1 "))
	if !ok || len(rest) < 3 {
		return 0, 0, fmt.Errorf("%.40q is not an HTTP status line", line)
	}
	status, err = strconv.Atoi(string(rest[:3]))
	for length = -1; err == nil && len(line) > 0; {
		line, err = c.readLine()
		if value, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok && err == nil {
			length, err = strconv.Atoi(string(value))
		}
	}
	return status, length, err
}

func (c *conn) readChunks() error {
	for {
		line, err := c.readLine()
		if err != nil {
			return err
		}
		size, err := strconv.ParseUint(string(line), 16, 30)
		if err != nil {
			return err
		}
		if err := c.read(int(size)); err != nil {
			return err
		}
		if line, err = c.readLine(); len(line) > 0 {
			return errors.New("a chunk is longer than it says")
		} else if err != nil || size == 0 {
			return err
		}
	}
}

func (c *conn) readLine() ([]byte, error) {
	line, err := c.reader.ReadSlice('\n')
	return bytes.TrimSuffix(line, []byte("\r\n")), err
}

func (c *conn) read(n int) error {
	from := len(c.body)
	c.body = slices.Grow(c.body, n)[:from+n]
	_, err := io.ReadFull(c.reader, c.body[from:])
	return err
}
