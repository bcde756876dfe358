package ranking

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/viewrank/viewrank/scheduler/batch"
)

const (
	// callSize keeps one call far from blocking Redis.
	callSize = 512
	// queueSize bounds the queue to 32 MB.
	queueSize = 1_000_000
	// attempts is how often a call is sent at once when its reply is lost.
	attempts = 3
)

// Verdict says what became of a view.
type Verdict uint8

// The verdicts of Record.
const (
	Counted Verdict = iota
	Duplicate
	Queued
)

// Outcome is the result of recording one view.
type Outcome struct {
	Verdict Verdict
	Total   int64 // the post's count with this view; unknown when Queued
	Site    int64 // the site's total, with this view and perhaps a few later ones; unknown when Queued
	err     error
}

// arrival is a view with what was fixed when it arrived.
type arrival struct {
	View
	day      Day
	catalog  int64
	timeouts int64 // how many calls had timed out by then
}

type queued struct {
	View
	day Day
}

// recorder is one writer. It sends views to a Sink one call at a time, and queues them while that is away.
//
// A call is in doubt when it was sent and no answer came, so that it may or may not have been
// counted. The recorder then sends that same call, and nothing else, until the Sink answers.
type recorder struct {
	sink   Sink
	keeper *keeper // nil where the sink is a Store
	log    *slog.Logger
	group  *batch.Group[arrival, []Outcome]

	waiting  atomic.Int64 // views whose requests wait for a call
	held     atomic.Int64 // views in doubt and in queue
	timeouts atomic.Int64 // calls that the sink has left hanging

	mu      sync.Mutex // held while a call is in flight
	writer  int64
	seq     int64
	doubt   *Call // the call in doubt, if there is one
	queue   []queued
	stopped bool
}

func newRecorder(sink Sink, keeper *keeper, log *slog.Logger) *recorder {
	r := &recorder{sink: sink, keeper: keeper, log: log, writer: rand.Int64()} //nolint:gosec // Unique, not secret.
	r.group = batch.New(callSize, r.send)
	return r
}

// mark returns the epoch and the batch that the sink is known to have reached.
func (r *recorder) mark() Mark {
	if r.keeper == nil {
		return Mark{}
	}
	return *r.keeper.agreed.Load()
}

// record takes views of one instant. An error means that none of them is counted.
func (r *recorder) record(ctx context.Context, arrivals []arrival) ([]Outcome, error) {
	r.waiting.Add(int64(len(arrivals)))
	defer r.waiting.Add(-int64(len(arrivals)))
	for i := range arrivals {
		arrivals[i].timeouts = r.timeouts.Load()
	}
	// A caller that gave up could not know whether its views were counted.
	outcomes, at, err := r.group.Do(context.WithoutCancel(ctx), arrivals...)
	if err != nil {
		return nil, err
	}
	if err := outcomes[at].err; err != nil {
		return nil, err
	}
	return outcomes[at : at+len(arrivals)], nil
}

// send takes the views of all the requests that arrived during the previous call.
func (r *recorder) send(ctx context.Context, arrivals []arrival) ([]Outcome, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.countHeld()
	if r.stopped {
		return nil, ErrStopped
	}
	outcomes := make([]Outcome, len(arrivals))
	for from := 0; from < len(arrivals); {
		to := from + 1
		for to < len(arrivals) && arrivals[to].day == arrivals[from].day {
			to++
		}
		r.sendDay(ctx, arrivals[from:to], outcomes[from:to])
		from = to
	}
	return outcomes, nil
}

// sendDay needs several calls only for one large request. Its first call alone
// may be refused, so that the request is counted whole or not at all.
func (r *recorder) sendDay(ctx context.Context, arrivals []arrival, outcomes []Outcome) {
	room := len(r.queue)+len(arrivals) <= queueSize
	for from := 0; from < len(arrivals) && outcomes[0].err == nil; from += callSize {
		to := min(from+callSize, len(arrivals))
		for i := from; from > 0 && i < to; i++ {
			arrivals[i].catalog = AnyCatalog
		}
		r.sendCall(ctx, arrivals[from:to], outcomes[from:to], room || from > 0)
	}
}

// sendCall sends the views, and again without those that are refused as stale. If no answer comes it queues them, given room.
func (r *recorder) sendCall(ctx context.Context, arrivals []arrival, outcomes []Outcome, room bool) {
	for {
		call := newCall(arrivals, outcomes)
		if len(call.Views) == 0 {
			return
		}
		// Views that have waited out one timeout wait for no other, or requests would pile up behind a hung sink.
		if arrivals[0].timeouts != r.timeouts.Load() {
			r.hold(call, outcomes, room)
			return
		}
		receipt, err := r.deliver(ctx, call)
		if err == nil {
			giveVerdicts(call, receipt, outcomes)
			return
		}
		if stale, ok := errors.AsType[*StaleError](err); ok {
			for i, a := range arrivals {
				if a.catalog < stale.Version {
					outcomes[i].err = stale
				}
			}
			continue
		}
		r.hold(call, outcomes, room)
		return
	}
}

// newCall takes the arrivals that have not failed.
func newCall(arrivals []arrival, outcomes []Outcome) *Call {
	call := &Call{Day: arrivals[0].day, Catalog: AnyCatalog, Views: make([]View, 0, len(arrivals))}
	for i, a := range arrivals {
		if outcomes[i].err != nil {
			continue
		}
		call.Views = append(call.Views, a.View)
		call.Catalog = min(call.Catalog, a.catalog)
	}
	return call
}

// giveVerdicts fills in the outcomes of the views that were in the call. It counts
// backwards from the totals, so that each view gets the count that it made.
func giveVerdicts(call *Call, receipt Receipt, outcomes []Outcome) {
	view := len(call.Views)
	for i := len(outcomes) - 1; i >= 0; i-- {
		if outcomes[i].err != nil {
			continue
		}
		view--
		post := call.Views[view].Post
		outcomes[i] = Outcome{Verdict: Duplicate, Total: receipt.Totals[post], Site: receipt.Site}
		if receipt.Counted[view] {
			outcomes[i].Verdict = Counted
			receipt.Totals[post]--
		}
	}
}

// hold keeps the views of a call that was not answered, if there is room.
func (r *recorder) hold(call *Call, outcomes []Outcome, room bool) {
	outcome := Outcome{Verdict: Queued}
	switch {
	case r.doubt == call:
	case !room:
		outcome.err = ErrQueueFull
	default:
		for _, view := range call.Views {
			r.queue = append(r.queue, queued{view, call.Day})
		}
	}
	for i := range outcomes {
		if outcomes[i].err == nil {
			outcomes[i] = outcome
		}
	}
}

// deliver sends a new call, after the one in doubt. If it fails and may have
// been applied, it is left in r.doubt.
func (r *recorder) deliver(ctx context.Context, call *Call) (Receipt, error) {
	if err := r.resolveDoubt(ctx); err != nil {
		return Receipt{}, err
	}
	mark := r.mark()
	r.seq++
	call.Writer, call.Seq, call.Epoch, call.Batch = r.writer, r.seq, mark.Epoch, mark.Batch
	return r.apply(ctx, call)
}

func (r *recorder) resolveDoubt(ctx context.Context) error {
	if r.doubt == nil {
		return nil
	}
	if r.doubt.Epoch != r.mark().Epoch {
		// It may have been flushed before its epoch ended, so it cannot be sent anew.
		r.log.Warn("dropped unanswered views, because Redis was lost", "views", len(r.doubt.Views))
		r.doubt = nil
		return nil
	}
	_, err := r.apply(ctx, r.doubt)
	return err
}

// apply sends a call, and again at once if its reply is lost.
func (r *recorder) apply(ctx context.Context, call *Call) (receipt Receipt, err error) {
	for range attempts {
		if receipt, err = r.applyOnce(ctx, call); err == nil {
			r.doubt = nil
			return receipt, nil
		}
		if _, stale := errors.AsType[*StaleError](err); stale {
			return receipt, err
		}
		unsent := errors.Is(err, ErrNotApplied)
		if !unsent {
			r.doubt, call.Resent = call, true
		}
		if timeout, ok := errors.AsType[timeoutError](err); ok && timeout.Timeout() {
			r.timeouts.Add(1)
			break
		}
		if unsent {
			break
		}
	}
	if r.keeper != nil && errors.Is(err, ErrClosed) {
		r.keeper.wakeTick()
	}
	return receipt, err
}

func (r *recorder) applyOnce(ctx context.Context, call *Call) (Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	return r.sink.Apply(ctx, call)
}

// timeoutError is a context's deadline, or a connection's.
type timeoutError interface {
	error
	Timeout() bool
}
