package ratelimit

import "sync"

// maxLocalClients is how many clients a process remembers in one window.
const maxLocalClients = 200_000

// local is each client's usage under a rule, in memory.
type local struct {
	rule rule

	mu                sync.Mutex
	window            int64
	current, previous map[clientID]usage
}

func newLocal(r rule) *local { return &local{rule: r, current: map[clientID]usage{}} }

// peek decides without charging.
func (l *local) peek(c charge, now moment) Decision {
	l.mu.Lock()
	defer l.mu.Unlock()
	now = l.advance(now)
	_, d := l.rule.take(l.get(c.id), now.elapsed, c)
	return d
}

func (l *local) take(c charge, now moment) Decision {
	l.mu.Lock()
	defer l.mu.Unlock()
	now = l.advance(now)
	u, d := l.rule.take(l.get(c.id), now.elapsed, c)
	l.set(c.id, u)
	return d
}

// learn records what Redis said of a window. Answers may arrive in any order.
func (l *local) learn(id clientID, window int64, u usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if window == l.window {
		known := l.current[id]
		l.set(id, usage{max(u.current, known.current), max(u.previous, known.previous)})
	}
}

func (l *local) advance(now moment) moment {
	switch now.window {
	case l.window, l.window - 1:
		return now.notBefore(l.window)
	case l.window + 1:
		l.previous = l.current
	default: // long idle, or the clock was set
		l.previous = nil
	}
	l.window, l.current = now.window, map[clientID]usage{}
	return now
}

func (l *local) get(id clientID) usage {
	if u, ok := l.current[id]; ok {
		return u
	}
	return usage{previous: l.previous[id].current}
}

// set makes room by forgetting a client at random, so that a flood of addresses cannot keep a new one unlimited.
func (l *local) set(id clientID, u usage) {
	l.current[id] = u
	if len(l.current) > maxLocalClients {
		for other := range l.current {
			delete(l.current, other)
			break
		}
	}
}
