package fair

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/viewrank/viewrank/internal/problem"
)

var (
	errCrowded  = problem.New(problem.Unavailable, "the server has too much costly work waiting; try again")
	errTooMany  = problem.New(problem.RateLimited, "this address has too many requests under way; wait for their answers")
	errTimedOut = problem.New(problem.Unavailable, "the request waited too long for its turn; try again")
)

// place is a semaphore. A channel serves those who wait in the order of their coming.
type place chan struct{}

func (p place) take(ctx context.Context) error {
	select {
	case p <- struct{}{}:
		return nil
	case <-ctx.Done():
		return errTimedOut
	}
}

func (p place) free() { <-p }

// lane lets a few pieces of work run at once. Each first takes its address's
// one place, so an address is in the common queue only once, and they take turns.
type lane struct {
	places place
	length atomic.Int64
}

func newLane(places int) *lane { return &lane{places: make(place, places)} }

// Read waits for a turn at a costly read. Call leave when that is done.
func Read(ctx context.Context) (leave func(), err error) {
	t := From(ctx)
	if t == nil {
		return func() {}, nil
	}
	began := t.arbiter.clock.Now()
	waited := func() { t.reading.Add(int64(t.arbiter.clock.Since(began))) }
	out, err := t.enter(ctx, t.arbiter.reads, func(acc *account) place { return acc.read })
	if err != nil {
		waited()
		return nil, t.refuse(err)
	}
	admitted := t.arbiter.clock.Now()
	return func() {
		waited()
		out(price(t.arbiter.clock.Since(admitted), timePerOperation))
	}, nil
}

// Run waits until an operation of this size may run. Call leave when it has.
func (t *Tab) Run(ctx context.Context, size int) (leave func(), err error) {
	if t == nil || t.trusted {
		return func() {}, nil
	}
	a := t.arbiter
	if size <= Large {
		return t.runSmall(ctx, int64(size))
	}
	out, err := t.enter(ctx, a.runs, func(acc *account) place { return acc.run })
	if err != nil {
		return nil, t.refuse(err)
	}
	admitted, reading := a.clock.Now(), t.reading.Load()
	return func() {
		// Its costly reads have been charged already, and its waiting for them is not its doing.
		out(price(max(int64(a.clock.Since(admitted))-(t.reading.Load()-reading), 0), int64(timePerOperation)))
	}, nil
}

// Repeat is Run for work that no request has paid for, as when a subscription is read or executed again.
func (t *Tab) Repeat(ctx context.Context, size int) (leave func(), err error) {
	if t == nil {
		return func() {}, nil
	}
	if err := t.inDebt(); err != nil {
		return nil, t.refuse(err)
	}
	if leave, err = t.Run(ctx, size); err == nil {
		t.pay(price(size, ValuesPerOperation))
	}
	return leave, err
}

func (t *Tab) runSmall(ctx context.Context, size int64) (leave func(), err error) {
	a := t.arbiter
	acc, others := a.use(t.address)
	switch {
	case acc.allowance.TryAcquire(size):
	case others >= 2*a.mostWaiting:
		err = errTooMany
	case acc.allowance.Acquire(ctx, size) != nil:
		err = errTimedOut
	}
	if err != nil {
		a.done(acc)
		return nil, t.refuse(err)
	}
	return func() {
		acc.allowance.Release(size)
		a.done(acc)
	}, nil
}

// enter waits for a place in a lane. The function that it returns frees the place, and pays for it.
func (t *Tab) enter(ctx context.Context, l *lane, placeOf func(*account) place) (leave func(cost millionths), err error) {
	a := t.arbiter
	acc, others := a.use(t.address)
	own := placeOf(acc)
	if t.trusted {
		own = make(place, 1) // a web tier speaks for many readers
	}
	out := func() {
		l.length.Add(-1)
		a.done(acc)
	}
	switch length := l.length.Add(1); {
	case others >= a.mostWaiting && !t.trusted:
		err = errTooMany
	case length > maxWaiting:
		err = errCrowded
	default:
		err = t.queue(ctx, own, l.places)
	}
	if err != nil {
		out()
		return nil, err
	}
	return func(cost millionths) {
		l.places.free()
		t.pay(cost) // before the address's next turn looks for a debt
		own.free()
		out()
	}, nil
}

func (t *Tab) queue(ctx context.Context, own, common place) error {
	if err := own.take(ctx); err != nil {
		return err
	}
	err := t.inDebt()
	if err == nil {
		err = common.take(ctx)
	}
	if err != nil {
		own.free()
	}
	return err
}

func (t *Tab) inDebt() error {
	if t.trusted {
		return nil
	}
	if d := t.arbiter.limiter.Peek(t.address, 0); !d.Allowed {
		return problem.New(problem.RateLimited, "this address has used up its share of the server's time; try again in %.0f s", math.Ceil(d.RetryAfter.Seconds()))
	}
	return nil
}

// Prompt reports that a costly read on this tab would not wait for the address's other reads, or be
// refused for its debt. Work that other addresses wait for must go on such a tab.
func (t *Tab) Prompt() bool {
	if t == nil || t.trusted {
		return true
	}
	a := t.arbiter
	a.mu.Lock()
	acc := a.accounts[t.address]
	reading := acc != nil && len(acc.read) > 0
	a.mu.Unlock()
	return !reading && t.inDebt() == nil
}
