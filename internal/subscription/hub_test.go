package subscription_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/subscription"
	"github.com/viewrank/viewrank/ranking"
)

// store gives every post the same count. Its boards are full, and only their last place has views.
type store struct {
	views, postReads, boardReads atomic.Int64
	down, boardsHang             atomic.Bool
}

func (s *store) Read(_ context.Context, _ post.Want, pick func() ([]int64, error)) (posts []post.Counted, err error) {
	s.postReads.Add(1)
	if s.down.Load() {
		return nil, errors.New("down")
	}
	ids, err := pick()
	for _, id := range ids {
		posts = append(posts, post.Counted{Post: &post.Post{ID: id}, Views: s.views.Load()})
	}
	return posts, err
}

func (s *store) Top(ctx context.Context, _ board.When, p board.Request) ([]board.Entry, error) {
	s.boardReads.Add(1)
	if s.boardsHang.Load() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	entries := make([]board.Entry, 10)
	entries[9].Views = s.views.Load()
	return entries[:p.Limit], nil
}

// subscriber reads its current event with views.
type subscriber struct {
	*subscription.Subscription
	views func() int64
}

// next returns the views of the next event within two seconds, or -1.
func (s subscriber) next() int64 {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if !s.Next(ctx) {
		return -1
	}
	return s.views()
}

type site struct {
	store
	t   *testing.T
	hub *subscription.Hub
}

func inBubble(t *testing.T, test func(t *testing.T, s *site)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &site{t: t}
		s.hub = subscription.NewHub(s, s, clockwork.NewRealClock(), slog.New(slog.DiscardHandler))
		t.Cleanup(s.hub.Wait)
		test(t, s)
	})
}

func (s *site) subscribe(views func(context.Context) int64) subscriber {
	ctx, events := subscription.Begin(s.t.Context())
	s.t.Cleanup(events.Close)
	views(ctx)
	return subscriber{events, func() int64 { return views(ctx) }}
}

func (s *site) watchPost(id int64) subscriber {
	return s.subscribe(func(ctx context.Context) int64 {
		counted, err := s.hub.Post(ctx, id)
		require.NoError(s.t, err)
		require.Equal(s.t, id, counted.ID)
		return counted.Views
	})
}

func (s *site) watchBoard(limit int) subscriber {
	return s.subscribe(func(ctx context.Context) int64 {
		entries, err := s.hub.Board(ctx, ranking.Daily, board.Filter{}, limit)
		require.NoError(s.t, err)
		require.Len(s.t, entries, limit)
		return entries[limit-1].Views
	})
}

func TestReadsDoNotGrowWithSubscribers(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		var subscribers []subscriber
		for i := range int64(300) {
			subscribers = append(subscribers, s.watchPost(i%100), s.watchBoard(10))
		}
		short := s.watchBoard(3)
		s.postReads.Store(0)
		s.boardReads.Store(0)
		s.views.Add(1)
		for _, subscriber := range subscribers {
			require.EqualValues(t, 1, subscriber.next())
		}
		assert.EqualValues(t, 1, s.postReads.Load())
		assert.EqualValues(t, 1, s.boardReads.Load())
		assert.Equal(t, 601, s.hub.Subscriptions())
		assert.EqualValues(t, -1, short.next(), "its part of the board is the same")
		assert.EqualValues(t, -1, subscribers[0].next())
	})
}

func TestEventsComeAtMostOnceASecondAndWithinTwo(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		s.watchPost(1)
		for offset := range 10 {
			time.Sleep(time.Duration(offset) * 70 * time.Millisecond)
			subscriber := s.watchPost(1)
			for range 3 {
				last := time.Now()
				require.Equal(t, s.views.Add(1), subscriber.next())
				require.GreaterOrEqual(t, time.Since(last), time.Second)
			}
		}
	})
}

func TestASlowSubscriberGetsOnlyTheLatest(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		slow, quick := s.watchPost(1), s.watchPost(1)
		for range 5 {
			require.Equal(t, s.views.Add(1), quick.next())
		}
		synctest.Wait()
		assert.EqualValues(t, 5, slow.next())
		assert.EqualValues(t, -1, slow.next())
	})
}

func TestAHungBoardDelaysOnlyItsSubscribers(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		ofBoard, ofPost := s.watchBoard(10), s.watchPost(1)
		s.boardsHang.Store(true)
		for range 5 {
			require.Equal(t, s.views.Add(1), ofPost.next())
		}
		assert.EqualValues(t, 2, s.boardReads.Load(), "reads do not pile up")
		s.boardsHang.Store(false)
		time.Sleep(10 * time.Second)
		assert.EqualValues(t, 5, ofBoard.next())
	})
}

func TestSubscriptionsOutlastAnOutage(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		subscriber := s.watchPost(1)
		s.down.Store(true)
		s.views.Add(1)
		assert.EqualValues(t, -1, subscriber.next())
		s.down.Store(false)
		assert.EqualValues(t, 1, subscriber.next())
	})
}
