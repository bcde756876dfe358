package gateway

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzhttp"

	"github.com/viewrank/viewrank/graph/limit"
	"github.com/viewrank/viewrank/internal/access/fair"
)

const (
	graphQLResponse = "application/graphql-response+json"
	// statusOfInvalid stands for 400 to a client that accepts graphQLResponse, and 200 to any other.
	statusOfInvalid = -1
	// minCompressed is the size below which compressing costs more than it saves.
	minCompressed = 4096
	longestWrite  = 2 * time.Minute
)

// compress offers gzip alone: some Node clients ask for zstd, and then cannot read it.
var compress, _ = gzhttp.NewWrapper(gzhttp.EnableZstd(false)) // it fails only on a bad level or size

// reply is a finished answer. Many requests may send the same one.
type reply struct {
	status  int
	body    []byte
	errors  []byte // the JSON list in body, if it has one
	hasData bool   // false if the operation did not run
	refused bool   // its caller was denied a turn or memory on the way, so it is not for others
}

// newReply takes over the memory of the response's data.
func newReply(status int, response *graphql.Response) *reply {
	head := append(make([]byte, 0, 16), '{')
	var errors []byte
	if len(response.Errors) > 0 {
		errors, _ = json.Marshal(limit.CutErrors(response.Errors)) //nolint:errchkjson // They hold only strings and numbers.
		head = append(append(append(head, `"errors":`...), errors...), ',')
	}
	if response.Data != nil {
		head = append(head, `"data":`...)
	} else {
		head = head[:len(head)-1]
	}
	body := append(slices.Insert(response.Data, 0, head...), '}')
	return &reply{status: status, body: body, errors: errors, hasData: response.Data != nil}
}

func (p *reply) write(w http.ResponseWriter, r *http.Request) {
	if (p.status == http.StatusOK || p.status == statusOfInvalid) && wantsEvents(r) {
		setEventHeaders(w.Header())
		writeSteadily(w, w, p.lastEvent())
		return
	}
	header, status := w.Header(), p.status
	modern := strings.Contains(r.Header.Get("Accept"), graphQLResponse)
	switch {
	case status == statusOfInvalid && modern:
		status = http.StatusBadRequest
	case status == statusOfInvalid:
		status = http.StatusOK
	case status == http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case status == http.StatusTooManyRequests && header.Get("Retry-After") == "":
		header.Set("Retry-After", "30") // a quota frees up whenever the client closes something
	}
	if modern {
		header["Content-Type"] = []string{graphQLResponse + "; charset=utf-8"}
	} else {
		header["Content-Type"] = []string{"application/json; charset=utf-8"}
	}
	if r.Method != http.MethodPost && p.unchanged(header, r) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	header["Content-Length"] = []string{strconv.Itoa(len(p.body))}
	send := func(through http.ResponseWriter, _ *http.Request) {
		through.WriteHeader(status)
		writeSteadily(w, through, p.body)
	}
	if len(p.body) < minCompressed {
		send(w, r)
	} else {
		compress(http.HandlerFunc(send))(w, r)
	}
}

// writeSteadily writes a body through a wrapper of w. A large one holds memory
// that others need, so its client is dropped if it stops reading, or takes too long in all.
func writeSteadily(w http.ResponseWriter, through io.Writer, body []byte) {
	if len(body) <= fair.FreeBytes {
		_, _ = through.Write(body)
		return
	}
	control, began := http.NewResponseController(w), time.Now()
	for part := range slices.Chunk(body, fair.FreeBytes) {
		_ = control.SetWriteDeadline(time.Now().Add(min(writeTimeout, longestWrite-time.Since(began))))
		if _, err := through.Write(part); err != nil {
			return
		}
	}
}

// unchanged sets the caching headers of a GET, and reports whether the client
// has this answer already. Counts are live, so a cache must always ask again.
func (p *reply) unchanged(header http.Header, r *http.Request) bool {
	header.Add("Vary", "Accept, Authorization")
	if p.errors != nil {
		header.Set("Cache-Control", "no-store")
		return false
	}
	header.Set("Cache-Control", "no-cache")
	if r.Header.Get("Authorization") != "" {
		header.Set("Cache-Control", "private, no-cache")
	}
	tag := `"` + strconv.FormatUint(xxhash.Sum64(p.body), 36) + `"`
	header.Set("ETag", "W/"+tag)
	return strings.Contains(r.Header.Get("If-None-Match"), tag)
}
