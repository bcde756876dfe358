package subscription

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/ranking"
)

// Subscription is one subscriber's place in a stream of events. The first call of
// [Hub.Post] or [Hub.Board] under its context decides what it watches; later calls
// return its current event and read nothing. Only one goroutine may use it.
type Subscription struct {
	hub     *Hub // nil until it watches something
	topic   topic
	key     int64
	current *event
	pending chan *event
	tab     *fair.Tab // on which its topic may be read

	// Guarded by the Hub's mu.
	latest *value
	due    time.Time
}

// event is a value on its way to subscribers, with what they have made of it.
type event struct {
	*value
	rendered sync.Map // from a key of Render to its func() T
}

type subscriptionKey struct{}

// Begin returns a Subscription, which the caller must Close, and its context.
func Begin(ctx context.Context) (context.Context, *Subscription) {
	s := &Subscription{pending: make(chan *event, 1), tab: fair.From(ctx)}
	return context.WithValue(ctx, subscriptionKey{}, s), s
}

// Close ends the subscription.
func (s *Subscription) Close() {
	if s.hub != nil {
		s.hub.leave(s)
	}
}

// Next waits for a change and makes it the current event. It returns false if ctx ends first.
func (s *Subscription) Next(ctx context.Context) bool {
	select {
	case s.current = <-s.pending:
		return true
	case <-ctx.Done():
		return false
	}
}

// Skip makes the latest change the current event, if there has been one, and does not wait.
func (s *Subscription) Skip() {
	select {
	case s.current = <-s.pending:
	default:
	}
}

// Render returns what render makes of the current event. Of all subscribers
// that have this event and give the same key, only one calls its render.
func Render[T any](s *Subscription, key string, render func() T) T {
	once, ok := s.current.rendered.Load(key)
	if !ok {
		once, _ = s.current.rendered.LoadOrStore(key, sync.OnceValue(render))
	}
	return once.(func() T)()
}

// Post returns a published post as of the current event of ctx's Subscription.
// A draft is as missing as a post that never was.
func (h *Hub) Post(ctx context.Context, id int64) (post.Counted, error) {
	v, err := h.current(ctx, topic{posts: true}, id)
	switch {
	case err != nil:
		return post.Counted{}, err
	case v.post.Post == nil:
		return post.Counted{}, problem.New(problem.NotFound, "there is no published post with the id %d", id)
	}
	return v.post, nil
}

// Board returns the top of a period's board as of the current event of ctx's Subscription.
func (h *Hub) Board(ctx context.Context, period ranking.Period, filter board.Filter, limit int) ([]board.Entry, error) {
	if err := filter.Check(); err != nil {
		return nil, err
	}
	text, err := json.Marshal(filter)
	if err != nil {
		return nil, err
	}
	v, err := h.current(ctx, topic{period: period, filter: string(text)}, int64(limit))
	if err != nil {
		return nil, err
	}
	return v.board, nil
}

func (h *Hub) current(ctx context.Context, t topic, key int64) (*value, error) {
	s := ctx.Value(subscriptionKey{}).(*Subscription)
	if s.hub == nil {
		events, err := h.read(ctx, t, []int64{key})
		if err != nil {
			return nil, err
		}
		s.hub, s.topic, s.key, s.current, s.latest = h, t, key, events[0], events[0].value
		h.join(s)
	}
	return s.current.value, nil
}
