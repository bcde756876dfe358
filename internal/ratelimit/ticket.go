package ratelimit

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/redisconn"
)

// Ticket is the charge of a request that runs before Redis has judged it, so that
// the charge can share the request's own round trip. A nil Ticket is an allowed one.
// It is not safe for concurrent use.
type Ticket struct {
	limiter *Limiter
	charge
	began time.Time
	round *round // nil until it is on its way
	at    int    // its place in the round

	decided  bool
	decision Decision
}

// Queue lets the charge go with the next script that Limiter.Run runs. It suits a request that changes nothing.
func (t *Ticket) Queue() {
	if t.Pending() && t.round == nil {
		t.round, t.at = t.limiter.shared.join(t.charge)
	}
}

// Pending reports that the charge may yet be refused.
func (t *Ticket) Pending() bool { return t != nil && !t.decided }

// Refused reports that the charge is known to be refused.
func (t *Ticket) Refused() bool { return t != nil && t.decided && !t.decision.Allowed }

// Decide sends the charge if it has not gone, and waits for its verdict, whether or not ctx ends.
func (t *Ticket) Decide(ctx context.Context) {
	if !t.Pending() {
		return
	}
	t.Queue()
	l := t.limiter
	usages := l.shared.await(ctx, t.round, t.began)
	if t.decided = true; usages == nil || usages[t.at].current < 0 {
		t.decision = l.local.take(t.id, l.now(), t.cost)
		return
	}
	var after usage
	if after, t.decision = l.rule.take(usages[t.at], t.round.at.elapsed, t.cost); !t.decision.slight() {
		l.local.learn(t.id, t.round.at.window, after)
	}
}

// Tickets is pending tickets of one Limiter, none of them queued, whose requests change something in one step.
type Tickets []*Ticket

// Decide decides them all with one call, and reports whether all are allowed.
func (ts Tickets) Decide(ctx context.Context) (allowed bool) {
	for _, t := range ts {
		t.Queue()
	}
	allowed = true
	for _, t := range ts {
		t.Decide(ctx)
		allowed = allowed && !t.Refused()
	}
	return allowed
}

// Waive allows them whatever Redis said, because their step was taken, or may have been.
func (ts Tickets) Waive(ctx context.Context) {
	ts.Decide(ctx)
	for _, t := range ts {
		t.decision.Allowed = true
	}
}

// Pass is how a script tells that all the charges sent ahead of it were allowed:
// the field "pass" of the hash Key then holds Value. It may be replaced at any time.
type Pass struct{ Key, Value string }

// Run sends the charges, and in the same round trip the script that step makes.
// That script must change nothing unless it finds the pass.
func (ts Tickets) Run(ctx context.Context, step func(Pass) redisconn.Invocation) *redis.Cmd {
	s, r := ts[0].limiter.shared, newRound()
	r.claimed, r.charges = true, make([]charge, len(ts))
	for i, t := range ts {
		t.round, t.at, r.charges[i] = r, i, t.charge
	}
	return s.send(ctx, r, new(step(Pass{s.keys[0], r.pass})))
}

// Run runs a script on client, and takes the queued charges along. A nil Limiter has none.
func (l *Limiter) Run(ctx context.Context, client redis.Scripter, script redisconn.Invocation) *redis.Cmd {
	if l != nil && l.shared != nil {
		if r := l.shared.claim(nil); r != nil {
			return l.shared.send(ctx, r, &script)
		}
	}
	return script.Run(ctx, client)
}
