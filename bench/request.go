package main

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"strconv"
)

// request is one connection's current request. Its buffers are reused.
type request struct {
	side    *side
	random  *rand.Rand
	visitor int64 // has not been seen before
	posts   int   // how many of the most popular posts to pick from

	path, contentType, token string
	body                     []byte
	views                    int // how many it records
	claims                   bool
	get                      bool // the body is sent as the query string
	from                     netip.Addr
	accept                   string

	want  []byte // a right answer holds this,
	times int    // so many times

	wire []byte
}

func newRequest(s *side, seed uint64) *request {
	return &request{side: s, random: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // Repeatable on purpose.
}

// next has w make the next request, and returns its bytes.
func (r *request) next(w workload) []byte {
	*r = request{
		side: r.side, random: r.random, visitor: r.side.visitors.Add(1), posts: len(r.side.ids),
		accept: "*/*", path: "/graphql", contentType: "application/json",
		body: r.body[:0], want: r.want[:0], wire: r.wire,
	}
	r.from = address(r.visitor)
	w(r)
	b := appendAll(r.wire[:0], "POST ", r.path)
	if r.get {
		b, r.body = append(appendAll(b[:0], "GET ", r.path, "?"), r.body...), r.body[:0]
	}
	b = appendAll(b, " HTTP/1.1\r\nHost: ", r.side.addr,
		"\r\nAccept: ", r.accept, "\r\nAccept-Language: en\r\nContent-Type: ", r.contentType,
		"\r\nUser-Agent: ", r.side.crowd.userAgent(r.visitor), "\r\nX-Forwarded-For: ")
	b = r.from.AppendTo(b)
	if r.token != "" {
		b = appendAll(b, "\r\nAuthorization: Bearer ", r.token)
	}
	b = strconv.AppendInt(append(b, "\r\nContent-Length: "...), int64(len(r.body)), 10)
	r.wire = append(append(b, "\r\n\r\n"...), r.body...)
	return r.wire
}

func (r *request) answeredBy(status int, body []byte) bool {
	return status == http.StatusOK && bytes.Count(body, r.want) == r.times && !bytes.Contains(body, []byte(`"errors":`))
}

func appendAll(b []byte, parts ...string) []byte {
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}
