package tally_test

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/ranking"
)

const day = ranking.Day(20833) // 2027-01-15

// open returns two servers' tallies on one database.
func open(t *testing.T) (a, b *tally.Tally, db *database.DB, clock *clockwork.FakeClock) {
	t.Helper()
	db, err := database.Open(t.Context(), database.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	clock = clockwork.NewFakeClockAt(day.Start(time.UTC))
	a, err = tally.Open(t.Context(), db, clock, time.UTC, 50)
	require.NoError(t, err)
	b, err = tally.Open(t.Context(), db, clock, time.UTC, 50)
	require.NoError(t, err)
	return a, b, db, clock
}

func TestReadersAtEverySize(t *testing.T) {
	t.Parallel()
	a, b, _, _ := open(t)
	random, readers := rand.New(rand.NewPCG(1, 2)), 0
	for _, size := range []int{1, 30, 1000, 15_000, 40_000, 100_000, 200_000, 500_000} {
		for ; readers < size; readers++ {
			reader := random.Uint64()
			a.AddReader(day, reader, netip.Addr{})
			b.AddReader(day, reader, netip.Addr{})
		}
		require.NoError(t, errors.Join(a.Flush(t.Context()), b.Flush(t.Context())))
		assert.InEpsilon(t, size, b.ReaderCount(), 0.02)
	}
}

func TestOneAddressAddsItsShareOfReaders(t *testing.T) {
	t.Parallel()
	a, _, _, _ := open(t)
	random, flooder := rand.New(rand.NewPCG(1, 2)), netip.MustParseAddr("203.0.113.1")
	flood := func() int64 {
		for range 5000 {
			a.AddReader(day, 7<<32, flooder) // one reader uses one place, however much they read
			a.AddReader(day, random.Uint64(), flooder)
		}
		require.NoError(t, a.Flush(t.Context()))
		return a.ReaderCount()
	}
	assert.Equal(t, int64(50), flood())

	// So many other addresses that the table forgets, but not the flooder.
	for i := range uint32(100_000) {
		a.AddReader(day, 7<<32, netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, 11<<24+i))))
	}
	assert.Equal(t, int64(50), flood())

	for range 3950 {
		a.AddReader(day, random.Uint64(), netip.Addr{})
	}
	require.NoError(t, a.Flush(t.Context()))
	assert.InDelta(t, 4150, flood(), 5, "a twentieth of 4,000")
}

func TestOnlyTheNumberOutlivesTheNextDay(t *testing.T) {
	t.Parallel()
	a, b, db, clock := open(t)
	a.AddReader(day, 1<<60, netip.Addr{})
	a.AddReader(day, 2<<60, netip.Addr{})
	b.AddReader(day, 2<<60, netip.Addr{})
	require.NoError(t, a.Flush(t.Context()))
	clock.Advance(47 * time.Hour)
	for _, server := range []*tally.Tally{a, b} {
		require.NoError(t, server.Flush(t.Context()))
		assert.Empty(t, db.Read.SiteDay.GetX(t.Context(), int64(day)).Sketch)
		assert.Equal(t, int64(2), server.ReaderCount())
	}
}

func TestAFailedFlushLosesNothing(t *testing.T) {
	t.Parallel()
	a, _, _, _ := open(t)
	a.AddReader(day, 1<<60, netip.Addr{})
	a.AddLeftOut(day, tally.Figures{Bots: 3})
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	require.Error(t, a.Flush(gone))
	require.NoError(t, a.Flush(t.Context()))
	days, err := a.Days(t.Context(), ranking.Span{From: day, To: day})
	require.NoError(t, err)
	assert.Equal(t, tally.Figures{Readers: 1, Bots: 3}, days[day])
}
