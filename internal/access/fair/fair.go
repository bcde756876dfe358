// Package fair keeps one address from using up the server, and makes it pay for what it causes.
//
// A piece of work, such as a request or one event of a subscription, has a [Tab],
// which travels in its context. Three things are shared out by address:
//
//   - Processor time. Small operations run at once, up to an allowance for each
//     address. Large ones wait in a lane.
//   - The database. A costly read, which is one whose work grows with the site and not
//     with its answer, waits in a second lane. That has fewer places than the database
//     has connections, so counting and cheap reads always find one.
//   - Memory. Large requests and answers draw on one budget of bytes.
//
// An address has one place in a lane at a time, and addresses take turns. Its time
// there and its bytes are charged to its rate limit, and while that is in debt its
// waiting work is refused. Work without a Tab is the server's own, and waits for nothing.
package fair

import (
	"context"
	"math"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/semaphore"

	"github.com/viewrank/viewrank/internal/access/ratelimit"
	"github.com/viewrank/viewrank/server/config"
)

// What costs one operation of the rate limit.
const (
	// ValuesPerOperation is above the size of an ordinary page.
	ValuesPerOperation = 10_000
	timePerOperation   = 20 * time.Millisecond
	bytesPerOperation  = 128 << 10
)

const (
	// Large is the size, in values of the answer or bytes of the request, above which an operation waits
	// in a lane. It is also how much an address may have under way in smaller ones.
	Large = 5000
	// usualLimit is the rate limit for which that allowance is meant. It grows with a higher one.
	usualLimit = 600
	// maxWaiting bounds a lane's queue.
	maxWaiting = 8192
)

// Limiter is the rate limit that work is charged to.
type Limiter interface {
	Spend(ctx context.Context, client netip.Addr, cost int)
	Peek(client netip.Addr, cost int) ratelimit.Decision
}

// Config describes an Arbiter.
type Config struct {
	Limiter Limiter
	Limit   config.RateLimit // the Limiter's
	Reads   int              // costly reads at once
	Clock   clockwork.Clock
}

// Arbiter shares out one server.
type Arbiter struct {
	limiter     Limiter
	clock       clockwork.Clock
	mostWaiting int // for one address
	reads, runs *lane

	mu       sync.Mutex
	accounts map[netip.Addr]*account
	unused   sync.Pool
	bytes    int // drawn from the budget
}

// account is what an address has under way. It exists only meanwhile.
type account struct {
	address   netip.Addr
	allowance *semaphore.Weighted
	read, run place

	// Guarded by the Arbiter's mu.
	users, bytes int
}

// New returns an Arbiter.
func New(config Config) *Arbiter {
	limit := max(config.Limit.Count, usualLimit)
	if config.Limit.Off() {
		limit = math.MaxInt32
	}
	a := &Arbiter{
		limiter: config.Limiter, clock: config.Clock, mostWaiting: limit,
		reads: newLane(config.Reads), runs: newLane(max(runtime.GOMAXPROCS(0)/2, 2)),
		accounts: map[netip.Addr]*account{},
	}
	a.unused.New = func() any {
		return &account{allowance: semaphore.NewWeighted(Large * int64(limit/usualLimit)), read: make(place, 1), run: make(place, 1)}
	}
	return a
}

// use returns the address's account, and how many others use it. Call done afterwards.
func (a *Arbiter) use(address netip.Addr) (acc *account, others int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if acc = a.accounts[address]; acc == nil {
		acc = a.unused.Get().(*account) //nolint:forcetypeassert // New makes nothing else.
		acc.address, a.accounts[address] = address, acc
	}
	acc.users++
	return acc, acc.users - 1
}

func (a *Arbiter) done(acc *account) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if acc.users--; acc.users == 0 {
		delete(a.accounts, acc.address)
		a.unused.Put(acc)
	}
}

// Load is what is under way, for metrics.
type Load struct {
	Reads, Runs int64 // in each lane, or waiting for it
	Bytes       int
}

// Load returns what is under way now.
func (a *Arbiter) Load() Load {
	a.mu.Lock()
	defer a.mu.Unlock()
	return Load{a.reads.length.Load(), a.runs.length.Load(), a.bytes}
}
