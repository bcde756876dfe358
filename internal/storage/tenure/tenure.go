// Package tenure decides which processes may use a site's stores.
//
// A copy of a database has the original's identity, so nothing stored in it tells
// the two apart. Only a write made afterwards does. The processes that use a Redis
// are its holders, and an unbroken line of them is a term. A newcomer writes a
// random proof to its database and asks the holders, through Redis, to find it in theirs.
//
// Invariants:
//   - Until a process is a holder, it sends Redis nothing but this package's scripts.
//   - A proof is written after its term was seen, so no holder's copy can contain it.
//   - A newcomer begins a term only if all holders have left or stay silent for
//     three seconds, or if neither store has ever seen one.
//   - A holder needs neither SQL nor a Redis that takes writes to stay one, and
//     puts its term back into a Redis that has lost it.
//   - A holder that has been silent for two seconds asks Redis again before it sends more.
//   - A refusal is final.
package tenure

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/storage/database"
)

const (
	beatEvery = 500 * time.Millisecond
	askEvery  = 50 * time.Millisecond
	// silence is how long holders may go without a beat before a newcomer takes their place.
	silence = 3 * time.Second
	// trustFor is how long a beat shows that no newcomer has done so.
	trustFor = 2 * time.Second
	// reclaimWithin is how long a stalled holder may still take its place back.
	reclaimWithin = 30 * time.Second
	// patience is how long Start waits for a verdict.
	patience = 2 * silence
	// keepFor is how long Redis remembers that all holders have left.
	keepFor = 30 * 24 * time.Hour
)

var (
	// ErrCopy means that the holders of Redis are on another database.
	ErrCopy = errors.New("redis-prefix: live servers use this Redis and prefix with another copy of this database; " +
		"give this one another redis-prefix or redis-url")
	// ErrUndecided means that the holders of Redis have not answered, as when their database is down.
	ErrUndecided = errors.New("redis-prefix: the servers on this Redis and prefix have not confirmed that they share this database; " +
		"a copy of theirs needs another redis-prefix or redis-url")

	errClosed = errors.New("this process has given up Redis")
)

// Config holds what a Hold needs.
type Config struct {
	DB *database.DB
	// Redis has the Hold's Allow as its redisconn.Permit.
	Redis redis.UniversalClient
	// Key is the same for a database and its copies. It names a hash with the fields
	// term, beats (a count), in:HOLDER (beats at its last), ask:PROOF (the verdict) and over:TERM.
	Key   string
	Clock clockwork.Clock
}

// Hold is one process's right to use Redis.
type Hold struct {
	config  Config
	now     atomic.Pointer[standing]
	tried   chan struct{} // closed at the first verdict or failure
	refused chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup
}

// standing is what a process knows of its right at one moment.
type standing struct {
	err    error // why it is no holder, or nil
	token  string
	term   string
	beatAt time.Time // when the last beat that Redis answered was sent
}

// New returns a Hold that allows nothing until Start.
func New() *Hold {
	h := &Hold{tried: make(chan struct{}), refused: make(chan struct{})}
	h.now.Store(&standing{err: ErrUndecided})
	return h
}

// Start returns nil once this process holds Redis. After ErrUndecided or a store's
// error it goes on trying in the background; after ErrCopy it does not.
func (h *Hold) Start(ctx context.Context, config Config) error {
	h.config = config
	life, stop := context.WithCancel(exempt(context.WithoutCancel(ctx)))
	h.stop = stop
	tried := sync.OnceFunc(func() { close(h.tried) })
	h.running.Go(func() {
		defer tried()
		for life.Err() == nil && h.join(life, tried) { // joining again would replace the token that Close withdraws
			tried()
			h.keep(life)
		}
	})
	select {
	case <-h.tried:
	case <-config.Clock.After(patience):
	case <-ctx.Done():
		return ctx.Err()
	}
	return h.now.Load().err
}

// Refused is closed once this process is known to be on a copy.
func (h *Hold) Refused() <-chan struct{} { return h.refused }

type exemptKey struct{}

func exempt(ctx context.Context) context.Context { return context.WithValue(ctx, exemptKey{}, true) }

// Allow is a redisconn.Permit that lets commands through while this process holds Redis.
func (h *Hold) Allow(ctx context.Context) error {
	s := h.now.Load()
	if s.err == nil && h.config.Clock.Since(s.beatAt) < trustFor || ctx.Value(exemptKey{}) != nil {
		return nil
	}
	_, err := h.beat(exempt(ctx))
	return err
}

// Close gives Redis up. If Redis misses that, the next process waits out the silence.
func (h *Hold) Close() {
	if h.stop == nil {
		return
	}
	h.stop()
	h.running.Wait()
	h.withdraw(exempt(context.Background()), h.now.Swap(&standing{err: errClosed}).token)
}

func (h *Hold) withdraw(ctx context.Context, token string) {
	if token == "" {
		return
	}
	_, _ = h.config.Redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.HDel(ctx, h.config.Key, "in:"+token, "ask:"+token)
		pipe.Expire(ctx, h.config.Key, keepFor)
		return nil
	})
}

// pause returns false if ctx ends first.
func (h *Hold) pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-h.config.Clock.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
