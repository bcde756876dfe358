// Package httpbody reads the body of a request, up to a limit.
package httpbody

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/viewrank/viewrank/internal/access/fair"
)

// believedLength is the most memory that a request gets before it has sent as much.
const believedLength = 32 << 10

// ErrTooLarge refuses a body past the limit.
var ErrTooLarge = errors.New("the body is too large")

// Read returns a body of at most limit bytes. After ErrTooLarge the connection is closed, unread.
// A large body is held on the context's fair.Tab, which may refuse it.
func Read(ctx context.Context, w http.ResponseWriter, r *http.Request, limit int64) (body []byte, err error) {
	switch {
	case r.ContentLength > limit:
	case r.ContentLength >= 0 && r.ContentLength <= believedLength:
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	default:
		body, err = io.ReadAll(fair.Holding(ctx, http.MaxBytesReader(w, r.Body, limit)))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > limit {
		w.Header().Set("Connection", "close")
		return nil, ErrTooLarge
	}
	return body, err
}
