// Package lock lets one server at a time do a piece of work, through a lease in Redis.
//
// A lock saves effort; it does not guard correctness. A paused process or a Redis
// failover can leave two holders for a moment, so the work must be safe to repeat.
// Only its owner can renew or release a lease, and a crashed owner's lease expires.
package lock

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
)

const (
	lease = 3 * time.Second
	// renewEvery leaves room for several renewals to fail within one lease.
	renewEvery = lease / 5
)

// ErrLost is the cause with which a holder's context is cancelled when its lease is gone.
var ErrLost = errors.New("the lock was lost")

var (
	//go:embed renew.lua
	renewSource string
	//go:embed release.lua
	releaseSource string

	renewScript   = redis.NewScript(renewSource)
	releaseScript = redis.NewScript(releaseSource)
)

// Locker takes named locks. It is safe for concurrent use.
type Locker struct {
	client redis.UniversalClient
	prefix string
	clock  clockwork.Clock
}

// New returns a Locker whose keys start with prefix.
func New(client redis.UniversalClient, prefix string, clock clockwork.Clock) *Locker {
	return &Locker{client: client, prefix: prefix, clock: clock}
}

// Try runs fn while it holds the named lock, and returns fn's error. It never waits
// for the lock: ran is false, with no error if someone else has it and with one if
// Redis failed. If the lock is lost, fn's context is cancelled with ErrLost.
func (l *Locker) Try(ctx context.Context, name string, fn func(ctx context.Context) error) (ran bool, err error) {
	keys, token := []string{lockKey(l.prefix, name)}, rand.Text()
	asked := l.clock.Now()
	taken, err := l.client.SetNX(ctx, keys[0], token, lease).Result()
	if err != nil {
		return false, fmt.Errorf("take the lock %q: %w", name, err)
	}
	if !taken {
		return false, nil
	}

	held, cancel := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { l.keep(held, keys, token, asked, func() { cancel(ErrLost) }) })
	defer func() {
		cancel(nil)
		renewing.Wait()
		// If this fails, the lease runs out by itself.
		releaseScript.Run(context.WithoutCancel(ctx), l.client, keys, token)
	}()

	err = fn(held)
	if err != nil && errors.Is(context.Cause(held), ErrLost) && !errors.Is(err, ErrLost) {
		err = fmt.Errorf("%w: %w", ErrLost, err)
	}
	return true, err
}

// keep renews the lease until ctx ends. A lease is reckoned from when it was asked
// for, so the holder gives up no later than Redis lets another in.
func (l *Locker) keep(ctx context.Context, keys []string, token string, asked time.Time, lose func()) {
	expiry := l.clock.AfterFunc(lease-l.clock.Since(asked), lose)
	defer expiry.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.clock.After(renewEvery):
		}
		asked = l.clock.Now()
		owned, err := renewScript.Run(ctx, l.client, keys, token, lease.Milliseconds()).Bool()
		if err != nil {
			continue
		}
		if !owned {
			lose()
			return
		}
		expiry.Reset(lease - l.clock.Since(asked))
	}
}
