package ranking_test

import (
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/ratelimit"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/redisstore"
)

var (
	freshClient = netip.MustParseAddr("192.0.2.1")
	spentClient = netip.MustParseAddr("192.0.2.2")
)

// limiter returns a server's limiter, which does not know that spentClient has used up its limit on another.
func (w *world) limiter() *ratelimit.Limiter {
	config := ratelimit.Config{
		Limit: ratelimit.Limit{Count: 600, Window: time.Minute}, Redis: w.Redis, Prefix: redisstore.KeyPrefix(w.Prefix),
		Clock: w.Clock, Log: slog.New(slog.DiscardHandler),
	}
	require.True(w.t, ratelimit.New(config).Take(w.t.Context(), spentClient, 600).Allowed)
	return ratelimit.New(config)
}

func TestAViewCountsJustWhenItsRequestIsAllowed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault  func(run func() error) error
		waived bool // the call may have counted, so even the spent client is allowed
	}{
		"no fault":     {fault: func(run func() error) error { return run() }},
		"refused":      {fault: refuse},
		"request lost": {fault: loseRequest, waived: true},
		"reply lost":   {fault: loseReply, waived: true},
	} {
		t.Run(name, func(t *testing.T) {
			w, a, _ := twoServers(t)
			limiter, allowed := w.limiter(), int64(0)
			a.on("redis.Apply", c.fault)
			for _, client := range []netip.Addr{spentClient, freshClient} {
				var err error
				decision := limiter.During(t.Context(), client, func(ticket *ratelimit.Ticket) {
					require.True(t, ticket.Pending())
					_, err = a.Record(t.Context(), ranking.AnyCatalog, []ranking.Visit{{Post: 1}, {Post: 2}}, ticket)
				})
				require.Equal(t, client == freshClient || c.waived, decision.Allowed)
				if decision.Allowed {
					require.NoError(t, err)
					assert.Equal(t, client == freshClient, decision.Remaining == 599, "it is charged once")
					allowed++
				} else {
					require.ErrorIs(t, err, ranking.ErrRefused)
				}
			}
			a.link = nil
			a.Settle()
			assert.Equal(t, []int64{allowed, allowed}, w.Stored(1, 2))
		})
	}
}

func TestAViewBehindACallInDoubtIsNotQueuedIfRefused(t *testing.T) {
	w, a, _ := twoServers(t)
	a.on("redis.Apply", loseReply)
	a.View(1)
	w.limiter().During(t.Context(), spentClient, func(ticket *ratelimit.Ticket) {
		_, err := a.Record(t.Context(), ranking.AnyCatalog, []ranking.Visit{{Post: 1}}, ticket)
		require.ErrorIs(t, err, ranking.ErrRefused)
	})
	a.link = nil
	a.Settle()
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestNoStoreCountsACallWithARefusedTicket(t *testing.T) {
	w, a, _ := twoServers(t)
	a.View(2)
	limiter := w.limiter()
	limiter.During(t.Context(), freshClient, func(fresh *ratelimit.Ticket) {
		limiter.During(t.Context(), spentClient, func(spent *ratelimit.Ticket) {
			at := w.Clock.Now().UnixMilli()
			call := &ranking.Call{
				Writer: 1, Seq: 1, Epoch: w.epoch(), Catalog: ranking.AnyCatalog, Day: a.Today(),
				Views: []ranking.View{{Post: 1, At: at}, {Post: 1, At: at}}, Tickets: ratelimit.Tickets{fresh, spent},
			}
			for _, sink := range []ranking.Sink{w.Store, w.Buffer} {
				_, err := sink.Apply(t.Context(), call)
				require.ErrorIs(t, err, ranking.ErrUnpaid)
			}
		})
	})
	a.Settle()
	assert.Equal(t, []int64{0}, w.Stored(1))
}
