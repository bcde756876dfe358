package ratelimit

import (
	"time"

	"github.com/viewrank/viewrank/server/config"
)

// rule is the arithmetic of a limit, which take.lua repeats. It stays in whole
// numbers: an operation weighs span, and a client may carry count × span.
type rule struct {
	algorithm config.RateAlgorithm
	count     int64
	span      int64 // the window, in milliseconds
}

// moment is a time as a window's number and the milliseconds into it.
type moment struct{ window, elapsed int64 }

// usage is a client's number in this window and the one before; neither ever
// falls. It counts operations, or for a token bucket tells when it is full
// again, in milliseconds × count from that window's start.
type usage struct{ current, previous int64 }

func (r rule) at(t time.Time) moment { return moment{t.UnixMilli() / r.span, t.UnixMilli() % r.span} }

// notBefore moves m to the start of a window that another caller has already reached.
func (m moment) notBefore(window int64) moment {
	if m.window < window {
		return moment{window: window}
	}
	return m
}

// charge is operations that a client asks for, or with spent, that it has already caused.
type charge struct {
	id    clientID
	cost  int64
	spent bool
}

// take decides on a charge, and returns the usage that follows. What is spent is never
// refused, and is cut to what leaves the client one whole limit in debt.
func (r rule) take(u usage, elapsed int64, c charge) (usage, Decision) {
	d := Decision{Limit: int(r.count)}
	capacity, load, cost := r.count*r.span, r.load(u, elapsed), c.cost
	if c.spent {
		cost = min(cost, max(2*capacity-load, 0)/r.span)
	}
	switch {
	case !c.spent && cost > r.count:
		d.RetryAfter = time.Duration(r.span) * time.Millisecond
	case !c.spent && load+cost*r.span > capacity:
		d.RetryAfter = r.until(u, elapsed, capacity-cost*r.span)
	default:
		d.Allowed = true
		load += cost * r.span
		if r.algorithm == config.TokenBucket {
			u.current = elapsed*r.count + load
		} else {
			u.current += cost
		}
	}
	d.Remaining = int(max(capacity-load, 0) / r.span)
	d.Reset = r.until(u, elapsed, 0)
	return u, d
}

func (r rule) load(u usage, elapsed int64) int64 {
	switch r.algorithm {
	case config.TokenBucket:
		return max(max(u.current, u.previous-r.count*r.span)-elapsed*r.count, 0)
	case config.SlidingWindow:
		return u.current*r.span + u.previous*(r.span-elapsed)
	default:
		return u.current * r.span
	}
}

// until returns how long the load takes to fall to target.
func (r rule) until(u usage, elapsed, target int64) time.Duration {
	var wait int64
	switch excess := r.load(u, elapsed) - target; {
	case excess <= 0:
	case r.algorithm == config.TokenBucket:
		wait = (excess + r.count - 1) / r.count
	case r.algorithm == config.FixedWindow:
		wait = r.span - elapsed
	case u.current*r.span <= target:
		wait = (excess + u.previous - 1) / u.previous
	default:
		wait = 2*r.span - elapsed - target/u.current
	}
	return time.Duration(wait) * time.Millisecond
}
