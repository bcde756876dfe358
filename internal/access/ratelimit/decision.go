package ratelimit

import (
	"net/http"
	"strconv"
	"time"
)

// Decision is the answer to a Take. With the limit off, only Allowed is set.
type Decision struct {
	Allowed          bool
	Limit, Remaining int
	// Reset is the time until the whole limit is back; RetryAfter, until a refused cost would pass.
	Reset, RetryAfter time.Duration
}

// stricter returns the decision that leaves the client less.
func stricter(a, b Decision) Decision {
	a.Allowed, a.Remaining = a.Allowed && b.Allowed, min(a.Remaining, b.Remaining)
	a.Reset, a.RetryAfter = max(a.Reset, b.Reset), max(a.RetryAfter, b.RetryAfter)
	return a
}

// SetHeaders sets RateLimit-Limit, RateLimit-Remaining and RateLimit-Reset, and Retry-After on a refusal.
func (d Decision) SetHeaders(h http.Header) {
	if d.Limit == 0 {
		return
	}
	values := []string{strconv.Itoa(d.Limit), strconv.Itoa(d.Remaining), seconds(d.Reset)}
	h["Ratelimit-Limit"], h["Ratelimit-Remaining"], h["Ratelimit-Reset"] = values[0:1:1], values[1:2:2], values[2:]
	if !d.Allowed {
		h.Set("Retry-After", seconds(max(d.RetryAfter, time.Second)))
	}
}

// seconds rounds up, so that a client that waits as told is not refused again.
func seconds(d time.Duration) string { return strconv.Itoa(int((d + time.Second - 1) / time.Second)) }
