package gateway

import (
	"net/netip"
	"sync"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/server/config"
)

// MaxOpenFor returns the Config.MaxOpen that goes with a rate limit. A site raises or
// lifts that where many readers share an address, and this follows it.
func MaxOpenFor(rate config.RateLimit) int {
	const office = 2000 // 100 people, each with a page of 20 live counts
	if rate.Off() {
		return 0
	}
	return max(office, rate.Count)
}

// quota bounds how much of something each client address holds open on this server.
type quota struct {
	what string
	most int // 0 for no bound

	mu   sync.Mutex
	held map[netip.Addr]int
}

func newQuota(what string, most int) *quota {
	return &quota{what: what, most: most, held: map[netip.Addr]int{}}
}

// take holds n until release is called.
func (q *quota) take(client *access.Client, n int) (release func(), err error) {
	if q.most == 0 || client.Trusted() {
		return func() {}, nil
	}
	address := client.Network
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held[address]+n > q.most {
		return nil, problem.New(problem.RateLimited, "this address has reached its limit of %d open %s", q.most, q.what)
	}
	q.held[address] += n
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.held[address] -= n; q.held[address] == 0 {
			delete(q.held, address)
		}
	}, nil
}
