package fair

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
)

// millionths is a price, in millionths of an operation.
type millionths int64

const oneOperation millionths = 1_000_000

func price[N ~int | ~int64](amount, perOperation N) millionths {
	return millionths(float64(amount) / float64(perOperation) * float64(oneOperation))
}

// Tab is the account of one piece of work. It is safe for concurrent use, and a nil Tab limits nothing.
type Tab struct {
	arbiter *Arbiter
	address netip.Addr
	trusted bool
	first   *Tab         // of those that Next makes of one another
	owed    atomic.Int64 // millionths that are not yet a whole operation; kept on the first

	reading atomic.Int64 // time spent in Read and its lane
	refused atomic.Bool

	mu         sync.Mutex
	held, peak int      // bytes
	drawing    *account // set while some of them come from the budget
}

type tabKey struct{}

// Open starts a Tab, which the caller must Close. A trusted one pays nothing, and is refused no memory.
func (a *Arbiter) Open(ctx context.Context, address netip.Addr, trusted bool) (context.Context, *Tab) {
	t := &Tab{arbiter: a, address: address, trusted: trusted}
	t.first = t
	return context.WithValue(ctx, tabKey{}, t), t
}

// Next starts a Tab for further work of the same caller, which the caller must Close.
func (t *Tab) Next(ctx context.Context) (context.Context, *Tab) {
	if t == nil {
		return ctx, nil
	}
	ctx, next := t.arbiter.Open(ctx, t.address, t.trusted)
	next.first = t.first
	return ctx, next
}

// From returns the context's Tab, or nil.
func From(ctx context.Context) *Tab {
	t, _ := ctx.Value(tabKey{}).(*Tab)
	return t
}

// Close frees the tab's memory, and pays for the most that it held.
func (t *Tab) Close() {
	if t == nil {
		return
	}
	t.mu.Lock()
	_ = t.resize(0) // It only shrinks.
	peak := t.peak
	t.peak = 0
	t.mu.Unlock()
	t.pay(price(peak, bytesPerOperation))
}

// Refused reports that some of the work was refused a turn or memory, so its result is no use to others.
func (t *Tab) Refused() bool { return t != nil && t.refused.Load() }

func (t *Tab) refuse(err error) error {
	if err != nil {
		t.refused.Store(true)
	}
	return err
}

// pay charges whole operations. A request's last fraction of one is covered by its own charge.
func (t *Tab) pay(cost millionths) {
	owed := &t.first.owed
	for !t.trusted && cost > 0 {
		before := owed.Load()
		total := millionths(before) + cost
		if !owed.CompareAndSwap(before, int64(total%oneOperation)) {
			continue
		}
		if total >= oneOperation {
			t.arbiter.limiter.Spend(context.Background(), t.address, int(total/oneOperation))
		}
		return
	}
}
