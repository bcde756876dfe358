// Package subscription tells subscribers when a post or a board has changed.
//
// It polls the stores, so it sees the views of every server on either storage shape.
//
// Invariants:
//
//   - A tick reads all watched posts at once, and each watched board once,
//     however many subscribe to them. A slow read delays only its own subscribers.
//   - A subscriber's first value is read after it asked, and each later one after
//     the one before. Only published posts are ever read.
//   - A subscriber gets at most one event a second. One that it has not taken is
//     replaced by the next, so a slow subscriber holds nobody up.
//   - A board's read is paid for by one of its subscribers. While none can pay, it waits.
//   - Nothing runs while nobody subscribes.
package subscription

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/post"
)

const (
	// gap is the least time between two events of a subscriber.
	gap = time.Second
	// tick is a little over half the gap, so that jitter never makes the second tick too early.
	tick        = gap/2 + 10*time.Millisecond
	readTimeout = 10 * time.Second
	// valuesPerPlace is about what reading a board and comparing it costs, in the units of package fair.
	valuesPerPlace = 5
)

// Posts reads posts with their counts, as post.Service does.
type Posts interface {
	Read(ctx context.Context, want post.Want, pick func() ([]int64, error)) ([]post.Counted, error)
}

// Boards reads boards, as board.Service does.
type Boards interface {
	Top(ctx context.Context, when board.When, p board.Request) ([]board.Entry, error)
}

// Hub holds a server's subscriptions.
type Hub struct {
	posts   Posts
	boards  Boards
	clock   clockwork.Clock
	log     *slog.Logger
	running sync.WaitGroup

	mu       sync.Mutex
	watchers map[topic]map[*Subscription]struct{}
	reading  map[topic]bool     // true where a tick has come during the read
	stop     context.CancelFunc // ends the ticks, once watchers is empty
}

// NewHub returns a Hub.
func NewHub(posts Posts, boards Boards, clock clockwork.Clock, log *slog.Logger) *Hub {
	return &Hub{
		posts: posts, boards: boards, clock: clock, log: log,
		watchers: map[topic]map[*Subscription]struct{}{}, reading: map[topic]bool{},
	}
}

// Subscriptions returns how many are open.
func (h *Hub) Subscriptions() (n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, watchers := range h.watchers {
		n += len(watchers)
	}
	return n
}

// Wait returns once every subscription is closed and no read is left.
func (h *Hub) Wait() { h.running.Wait() }

func (h *Hub) join(s *Subscription) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.watchers) == 0 {
		ctx, stop := context.WithCancel(context.Background())
		h.stop = stop
		ticker := h.clock.NewTicker(tick)
		h.running.Go(func() { h.run(ctx, ticker) })
	}
	if h.watchers[s.topic] == nil {
		h.watchers[s.topic] = map[*Subscription]struct{}{}
	}
	h.watchers[s.topic][s] = struct{}{}
	s.due = h.clock.Now().Add(gap)
}

func (h *Hub) leave(s *Subscription) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.watchers[s.topic], s); len(h.watchers[s.topic]) == 0 {
		delete(h.watchers, s.topic)
	}
	if len(h.watchers) == 0 {
		h.stop()
	}
}

func (h *Hub) run(ctx context.Context, ticker clockwork.Ticker) {
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.Chan():
			h.mu.Lock()
			for t := range h.watchers {
				h.startPoll(ctx, t)
			}
			h.mu.Unlock()
		}
	}
}

// startPoll reads a topic for those of its subscribers that are due. The caller holds mu.
func (h *Hub) startPoll(ctx context.Context, t topic) {
	if _, busy := h.reading[t]; busy {
		h.reading[t] = true
		return
	}
	now, due := h.clock.Now(), map[int64][]*Subscription{}
	for s := range h.watchers[t] {
		if !now.Before(s.due) {
			due[s.key] = append(due[s.key], s)
		}
	}
	if len(due) > 0 {
		h.reading[t] = false
		h.running.Go(func() { h.poll(ctx, t, now, due) })
	}
}

func (h *Hub) poll(ctx context.Context, t topic, began time.Time, due map[int64][]*Subscription) {
	readCtx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	keys := slices.Collect(maps.Keys(due))
	events, err := h.readAgain(readCtx, t, keys, due)
	if err != nil && ctx.Err() == nil {
		h.log.Warn("subscriptions wait for a store that did not answer", "error", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, event := range events {
		publish(event, due[keys[i]], began.Add(gap))
	}
	missed := h.reading[t]
	if delete(h.reading, t); missed {
		h.startPoll(ctx, t)
	}
}

// readAgain is read on the tab of a subscriber. It returns nothing if the board must wait for its subscribers' turn.
func (h *Hub) readAgain(ctx context.Context, t topic, keys []int64, due map[int64][]*Subscription) ([]*event, error) {
	if t.posts { // one cheap read serves them all
		return h.read(ctx, t, keys)
	}
	ctx, tab := payer(due).Next(ctx)
	defer tab.Close()
	leave, err := tab.Repeat(ctx, valuesPerPlace*int(slices.Max(keys)))
	if err == nil {
		defer leave()
		var events []*event
		if events, err = h.read(ctx, t, keys); err == nil {
			return events, nil
		}
	}
	if tab.Refused() {
		return nil, nil
	}
	return nil, err
}

// payer prefers a subscriber who would hold nobody up.
func payer(due map[int64][]*Subscription) (tab *fair.Tab) {
	for _, subscribers := range due {
		for _, s := range subscribers {
			if tab = s.tab; tab.Prompt() {
				return tab
			}
		}
	}
	return tab
}

// publish gives an event to the subscribers to whom it is news.
func publish(event *event, subscribers []*Subscription, nextDue time.Time) {
	news := map[*value]bool{} // most subscribers last saw the same value
	for _, s := range subscribers {
		changed, compared := news[s.latest]
		if !compared {
			changed = !s.latest.equal(event.value)
			news[s.latest] = changed
		}
		if s.latest = event.value; changed {
			select {
			case <-s.pending:
			default:
			}
			s.pending <- event
			s.due = nextDue
		}
	}
}
