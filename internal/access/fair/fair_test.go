package fair_test

import (
	"context"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/access/ratelimit"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/server/config"
)

type server struct {
	*fair.Arbiter
	t       *testing.T
	limiter *ratelimit.Limiter
}

// inBubble runs a test on a server with one place for costly reads, and a clock that moves only while all wait.
func inBubble(t *testing.T, test func(*testing.T, server)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		clock, limit := clockwork.NewRealClock(), config.RateLimit{Count: 600, Window: 24 * time.Hour}
		limiter := ratelimit.New(ratelimit.Config{Limit: limit, Algorithm: config.FixedWindow, Clock: clock})
		test(t, server{fair.New(fair.Config{Limiter: limiter, Limit: limit, Reads: 1, Clock: clock}), t, limiter})
	})
}

func address(name byte) netip.Addr { return netip.AddrFrom4([4]byte{203, 0, 113, name}) }

func (s server) open(name byte) (context.Context, *fair.Tab) {
	return s.Open(s.t.Context(), address(name), false)
}

func (s server) spent(name byte) int { return 600 - s.limiter.Peek(address(name), 0).Remaining }

// read makes a costly read that takes so long.
func (s server) read(name byte, takes time.Duration, begins func()) error {
	ctx, tab := s.open(name)
	defer tab.Close()
	leave, err := fair.Read(ctx)
	if err == nil {
		begins()
		time.Sleep(takes)
		leave()
	}
	return err
}

func TestAddressesTakeTurnsAndPayForTheirTime(t *testing.T) {
	inBubble(t, func(t *testing.T, s server) {
		var order []byte
		var reads sync.WaitGroup
		for _, name := range []byte("aaaaabbc") {
			reads.Go(func() { assert.NoError(t, s.read(name, 100*time.Millisecond, func() { order = append(order, name) })) })
			synctest.Wait()
		}
		assert.EqualValues(t, 8, s.Load().Reads)
		reads.Wait()
		assert.Equal(t, "abcabaaa", string(order))
		assert.Equal(t, []int{25, 10, 5}, []int{s.spent('a'), s.spent('b'), s.spent('c')}, "waiting is free")
		assert.Equal(t, fair.Load{}, s.Load())
	})
}

func TestADebtRefusesTheWorkThatWaits(t *testing.T) {
	inBubble(t, func(t *testing.T, s server) {
		codes := make(chan problem.Code, 100)
		var reads sync.WaitGroup
		began := time.Now()
		for range cap(codes) {
			reads.Go(func() {
				if err := s.read('a', time.Second, func() {}); err != nil {
					codes <- problem.CodeOf(err)
				}
			})
		}
		reads.Wait()
		assert.Equal(t, 13*time.Second, time.Since(began), "600 operations buy 12 s")
		assert.Len(t, codes, 87)
		assert.Equal(t, problem.RateLimited, <-codes)
		assert.NoError(t, s.read('b', time.Second, func() {}))
	})
}

func TestSmallOperationsPassAFullLane(t *testing.T) {
	inBubble(t, func(t *testing.T, s server) {
		var large sync.WaitGroup
		for name := range byte(200) {
			large.Go(func() {
				ctx, tab := s.open(name)
				leave, err := tab.Run(ctx, fair.Large+1)
				assert.NoError(t, err)
				time.Sleep(time.Second)
				leave()
			})
		}
		synctest.Wait()
		began := time.Now()
		ctx, tab := s.open(1)
		leave, err := tab.Run(ctx, fair.Large)
		require.NoError(t, err)
		leave()
		assert.Zero(t, time.Since(began))
		large.Wait()
	})
}

func TestRepeatedWorkIsCharged(t *testing.T) {
	inBubble(t, func(t *testing.T, s server) {
		ctx, subscription := s.open('a')
		for range 100 {
			ctx, event := subscription.Next(ctx)
			leave, err := event.Repeat(ctx, fair.ValuesPerOperation/10)
			require.NoError(t, err)
			leave()
			event.Close()
		}
		assert.Equal(t, 10, s.spent('a'))
	})
}

func TestAnswersInFlightShareOneBudget(t *testing.T) {
	inBubble(t, func(t *testing.T, s server) {
		const answer = 10 << 20
		var tabs []*fair.Tab
		kept := ""
		for _, name := range []byte(strings.Repeat("a", 10) + strings.Repeat("b", 10) + "cdefghij") {
			_, tab := s.open(name)
			if tabs = append(tabs, tab); tab.Keep(answer) == nil {
				kept += string(name)
			}
		}
		assert.Equal(t, "aaabc", kept, "an address takes half of what the others leave")
		_, small := s.open('a')
		require.NoError(t, small.Keep(fair.FreeBytes))
		for _, tab := range tabs {
			tab.Close()
		}
		assert.Zero(t, s.Load().Bytes)
		assert.Equal(t, 3*80, s.spent('a'))
	})
}
