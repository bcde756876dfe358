package ranking

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
)

// errRestless means that other servers kept changing the state under a check.
var errRestless = errors.New("the flush state keeps changing")

// keeper keeps a Buffer and a Store in step.
type keeper struct {
	ledger Ledger
	buffer Buffer
	locker Locker // may be nil
	fold   func(context.Context) error
	today  func() Day
	clock  clockwork.Clock
	log    *slog.Logger

	tickNow, reloadNow chan struct{}

	checking sync.Mutex           // so that agreed never returns to an epoch that has ended
	agreed   atomic.Pointer[Mark] // the last batch on which the Buffer and the Store were seen to agree

	backlog, flushedAt, resets, reloads, failedReads, readLoggedAt atomic.Int64

	version, versionSeenAt atomic.Int64 // the Store's, and when a tick first saw it
}

func newKeeper(s *Service, ledger Ledger, locker Locker) *keeper {
	k := &keeper{
		ledger: ledger, buffer: s.buffer, locker: locker, fold: s.Fold, today: s.Today, clock: s.clock, log: s.log,
		tickNow: make(chan struct{}, 1), reloadNow: make(chan struct{}, 1),
	}
	k.agreed.Store(&Mark{})
	k.flushedAt.Store(s.clock.Now().UnixMilli())
	return k
}

// advance notes a batch that the Store holds, even while the Buffer is away. Calls carry its
// number, so a Buffer that comes back from an older snapshot refuses them.
func (k *keeper) advance(stored Mark) {
	agreed := k.agreed.Load()
	if agreed.Epoch == stored.Epoch && agreed.Batch < stored.Batch && k.agreed.CompareAndSwap(agreed, &stored) {
		k.flushedAt.Store(k.clock.Now().UnixMilli())
	}
}

func (k *keeper) wakeTick() { signal(k.tickNow) }

// readFailed notes a read that the Store must answer in the Buffer's place.
func (k *keeper) readFailed(err error) {
	k.failedReads.Add(1)
	if errors.Is(err, ErrClosed) {
		k.wakeTick()
		return
	}
	now, logged := k.clock.Now().UnixMilli(), k.readLoggedAt.Load()
	if now-logged >= time.Minute.Milliseconds() && k.readLoggedAt.CompareAndSwap(logged, now) {
		k.log.Warn("Redis failed a read, so SQL answers without the buffered views", "error", err)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// agreement is the two sides at a moment when they were in the same epoch.
type agreement struct {
	position Position
	state    State
	today    Day
}

func (a agreement) needsLoad() bool {
	return !a.state.Whole || a.state.Version != a.position.Version
}

// check brings the Buffer and the Store into one epoch, resetting the Buffer if it must.
func (k *keeper) check(ctx context.Context) (agreement, error) {
	k.checking.Lock()
	defer k.checking.Unlock()
	for range 10 {
		a := agreement{today: k.today()}
		var err error
		if a.position, err = k.ledger.Position(ctx); err != nil {
			return a, err
		}
		k.advance(a.position.Mark)
		if a.state, err = k.buffer.State(ctx, a.today); err != nil {
			return a, err
		}
		fault := diagnose(a.position, a.state)
		if fault == "" {
			k.agree(a)
			return a, nil
		}
		// A flush or an edit between the two reads looks like a fault. So the Store is read
		// again, and the Buffer is reset only if the Store has not moved meanwhile.
		again, err := k.ledger.Position(ctx)
		if err != nil {
			return a, err
		}
		if diagnose(again, a.state) == "" {
			a.position = again
			k.agree(a)
			return a, nil
		}
		if again.Mark == a.position.Mark {
			if err := k.repair(ctx, a, fault); err != nil {
				return a, err
			}
		}
	}
	return agreement{}, errRestless
}

func (k *keeper) agree(a agreement) {
	if previous := k.agreed.Swap(&a.position.Mark); *previous != a.position.Mark || a.state.Backlog == 0 {
		k.flushedAt.Store(k.clock.Now().UnixMilli())
	}
	k.backlog.Store(int64(a.state.Backlog))
}

// diagnose says why the Buffer cannot go on in its epoch, or returns "".
func diagnose(store Position, buffer State) string {
	released := buffer.Batch
	if buffer.Sealed {
		released--
	}
	switch {
	case buffer.Epoch == 0:
		return "it is empty"
	case buffer.Epoch != store.Epoch:
		return "it is in another epoch"
	case buffer.Damaged:
		return "buffered views were evicted"
	case store.Batch > buffer.Batch, store.Batch == buffer.Batch && store.Token != buffer.Token:
		return "it was rolled back"
	case store.Batch < released, store.Catalog < buffer.Catalog:
		return "the database was rolled back"
	}
	return ""
}

// repair takes one of two steps: it resets the Buffer to a new epoch, or has the Store adopt that epoch.
// Each does nothing if the state is no longer the one that was seen, so servers may race freely.
func (k *keeper) repair(ctx context.Context, a agreement, fault string) error {
	if a.state.Fresh && a.state.Base == a.position.Epoch {
		return k.ledger.Adopt(ctx, a.state.Base, a.state.Epoch)
	}
	if err := k.buffer.Reset(ctx, a.today, a.state.Epoch, a.position.Epoch); err != nil {
		return err
	}
	if a.position.Epoch != 0 {
		k.resets.Add(1)
		k.log.Warn("rebuilding Redis from SQL; views that were not yet flushed are lost", "because", fault)
	}
	return nil
}

// exclusively runs fn unless another server is doing the same work. A lock that
// cannot be taken, as when Redis is out of memory, does not hold the work up.
func (k *keeper) exclusively(ctx context.Context, name string, fn func(context.Context) error) error {
	if k.locker == nil {
		return fn(ctx)
	}
	ran, err := k.locker.Try(ctx, name, fn)
	if !ran && err != nil {
		return fn(ctx)
	}
	return err
}
