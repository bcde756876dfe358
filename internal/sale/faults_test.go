package sale

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/problem"
)

func numbered(n int) (subjects []string) {
	for i := range n {
		subjects = append(subjects, fmt.Sprint("reader-", i))
	}
	return subjects
}

func TestAClaimWhoseReplyIsLostIsAppliedOnce(t *testing.T) {
	r, s := newRig(t, 10)
	s.lose.Store(attempts - 1)
	assert.Equal(t, Claimed, s.claim("ann"))

	s.lose.Store(attempts)
	_, _, err := s.Claim(t.Context(), r.id, "bob")
	assert.Equal(t, problem.Unavailable, problem.CodeOf(err))
	assert.Equal(t, AlreadyClaimed, s.claim("bob"))
	assert.Equal(t, []string{"ann", "bob"}, r.buyers())
	assert.Equal(t, 8, s.get("").Remaining)
}

func TestLosersAndLookersCostSQLNothing(t *testing.T) {
	r, s := newRig(t, 1)
	s.claim("ann")
	other := r.start()
	other.cutSQL()
	assert.Equal(t, SoldOut, other.claim("bob"))
	assert.Equal(t, AlreadyClaimed, other.claim("ann"))
	assert.True(t, other.get("ann").MyOrder.Confirmed)
	assert.Nil(t, other.get("bob").MyOrder)
	require.NoError(t, other.Consume(t.Context()))

	_, err := s.Close(t.Context(), r.id)
	require.NoError(t, err)
	assert.Equal(t, Ended, other.claim("bob"))
}

func TestWithNoSaleRunningTheJobsLeaveRedisAlone(t *testing.T) {
	r, s := newRig(t, 1)
	_, err := s.Close(t.Context(), r.id)
	require.NoError(t, err)
	r.advance(settleAfter)
	s.runCheck()

	before := r.redis.CommandCount()
	s.runCheck()
	s.cutSQL()
	require.NoError(t, s.Consume(t.Context()))
	assert.Equal(t, before, r.redis.CommandCount())
}

func TestAReservationOutlastsAnyOutageOfSQLAndTheSaleItself(t *testing.T) {
	r, s := newRig(t, 2)
	restore := s.cutSQL()
	assert.Equal(t, Pending, s.claim("ann"))
	assert.Equal(t, Pending, s.claim("ann"))
	assert.False(t, s.get("ann").MyOrder.Confirmed)
	assert.Equal(t, 1, s.get("").Remaining)
	require.Error(t, s.Consume(t.Context()))
	assert.InDelta(t, 1, s.backlog.total(), 0)

	r.advance(time.Second)
	_, err := r.start().Close(t.Context(), r.id)
	require.NoError(t, err)
	r.advance(30 * 24 * time.Hour)
	restore()
	s.runCheck()
	assert.Equal(t, []string{"ann"}, r.buyers())
	assert.Zero(t, s.backlog.total())
	r.advance(keep)
	assert.Empty(t, r.redis.Keys())
}

func TestAHungSQLMakesAClaimPending(t *testing.T) {
	r, s := newRig(t, 1)
	require.NoError(t, r.db.Update(t.Context(), func(*ent.Client) error { // holds the only connection that writes
		assert.Equal(t, Pending, s.claim("ann"))
		return nil
	}))
	require.NoError(t, s.Consume(t.Context()))
	assert.Equal(t, []string{"ann"}, r.buyers())
}

func TestAnotherServerTakesOverFromADeadOne(t *testing.T) {
	r, dead := newRig(t, 2*batchSize)
	dead.reserveOnly(numbered(batchSize + 3)...)
	taken, _, err := dead.mirror.take(t.Context(), r.id)
	require.NoError(t, err)
	dead.placeOnly(taken[:2])

	heir := r.start()
	assert.True(t, heir.get(taken[0].Subject).MyOrder.Confirmed, "SQL has it, though Redis was not told")
	heir.runCheck()
	assert.Len(t, r.buyers(), 2+3, "entries stay with their consumer for a while")
	r.advance(abandonedAfter)
	require.NoError(t, heir.Consume(t.Context()))
	assert.ElementsMatch(t, numbered(batchSize+3), r.buyers())
	assert.False(t, r.redis.Exists(keys("p", r.id)[1]), "the stream is trimmed away")
}

func TestWhatCanNeverBeStoredBlocksNothingAndGoesBackOnSale(t *testing.T) {
	r, s := newRig(t, 3)
	r.exec(`CREATE TRIGGER refuse BEFORE INSERT ON sale_orders WHEN NEW.subject = 'bad'
		BEGIN SELECT RAISE(ABORT, 'CHECK constraint failed'); END`)
	_, err := r.redis.XAdd(keys("p", r.id)[1], "*", []string{"not", "a claim"})
	require.NoError(t, err)
	s.reserveOnly("ann", "bad", "bob")
	assert.Equal(t, SoldOut, s.claim("cy"))

	require.NoError(t, s.Consume(t.Context()))
	assert.InDelta(t, 2, testutil.ToFloat64(s.metrics.discarded), 0)
	assert.Zero(t, s.backlog.total())
	_, _, err = s.Claim(t.Context(), r.id, "bad")
	assert.Equal(t, problem.Internal, problem.CodeOf(err))
	assert.Equal(t, Claimed, s.claim("cy"))
	assert.Equal(t, []string{"ann", "bob", "cy"}, r.buyers())
}

func TestLosingEitherKeyLeavesNothingUnsold(t *testing.T) {
	t.Parallel()
	for i, name := range []string{"hash", "stream"} {
		t.Run(name, func(t *testing.T) {
			r, s := newRig(t, 2)
			s.claim("ann")
			s.reserveOnly("lost")
			require.True(t, r.redis.Del(keys("p", r.id)[i]))
			assert.Equal(t, AlreadyClaimed, s.claim("ann"))
			assert.Equal(t, Claimed, s.claim("bob"))
			assert.Equal(t, SoldOut, s.claim("lost"))
		})
	}
}

func TestSQLRefusesWhatARolledBackRedisLetsThrough(t *testing.T) {
	r, s := newRig(t, 2)
	rollBack := r.snapshotRedis()
	s.claim("ann")
	rollBack()
	assert.Equal(t, AlreadyClaimed, s.claim("ann"))
	assert.Equal(t, Claimed, s.claim("bob"), "the second reservation of ann took no item")
	rollBack()
	assert.Equal(t, SoldOut, s.claim("cy"))
	assert.Equal(t, []string{"ann", "bob"}, r.buyers())

	s.cutSQL()
	assert.Equal(t, SoldOut, s.claim("di"), "one refusal has repaired Redis")
}

func TestAnOldReadChangesNothing(t *testing.T) {
	r, s := newRig(t, 3)
	old := news{sale: s.get("").Sale}
	s.claim("ann")
	_, err := s.Close(t.Context(), r.id)
	require.NoError(t, err)
	_, err = s.mirror.apply(t.Context(), old)
	require.NoError(t, err)

	s.cutSQL()
	r.clock.Advance(-time.Minute) // even a clock that is behind does not open it
	assert.Equal(t, Ended, s.claim("bob"))
	assert.Equal(t, 2, s.get("").Remaining)
}

func TestALargeSaleTakesNoClaimsUntilItIsLoadedWhole(t *testing.T) {
	r, s := newRig(t, loadSize+1)
	s.placeOnly(r.newClaims(numbered(loadSize + 1)...))
	r.redis.FlushAll()
	done, err := s.syncPart(t.Context(), r.id)
	require.NoError(t, err)
	require.False(t, done)
	assert.Empty(t, s.reserveOnly("late"))
	assert.Zero(t, s.backlog.total())
	assert.Zero(t, s.get("").Remaining)
}

func TestARestoreOfSQLPutsItemsBackOnSale(t *testing.T) {
	r, s := newRig(t, 3)
	s.claim("ann")
	s.claim("bob")
	r.restoreSQL(1)
	assert.Equal(t, Claimed, s.claim("cy"), "its order contradicts Redis, which is loaded again")
	assert.Equal(t, Claimed, s.claim("bob"))

	r.restoreSQL(2)
	s.runCheck()
	assert.Equal(t, Claimed, s.claim("di"))

	r.restoreSQL(2)
	s.placeOnly(r.newClaims("ed")) // as many orders as Redis has, but others
	s.runCheck()
	assert.Nil(t, s.get("di").MyOrder)

	_, err := s.Close(t.Context(), r.id)
	require.NoError(t, err)
	r.restoreSQL(3)
	s.runCheck()
	assert.Equal(t, SoldOut, s.claim("di"))
}

func TestASaleThatSQLNoLongerHasIsForgotten(t *testing.T) {
	r, s := newRig(t, 1)
	s.claim("ann")
	r.exec("DELETE FROM sale_orders; DELETE FROM sales; DELETE FROM sqlite_sequence")
	created, err := s.Create(t.Context(), Input{Title: "Another", Stock: 1})
	require.NoError(t, err)
	require.Equal(t, r.id, created.ID)
	assert.Nil(t, s.get("ann").MyOrder)

	r.exec("DELETE FROM sales")
	_, _, err = s.Claim(t.Context(), r.id, "ann")
	assert.Equal(t, problem.NotFound, problem.CodeOf(err))
	assert.Empty(t, r.redis.Keys())
}

// The steps of many claims are shuffled, repeated and left out, among losses of Redis.
func TestAnyOrderOfStepsAndFaultsSellsExactlyTheStock(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			const stock = 20
			r, first := newRig(t, stock)
			random, servers, readers := rand.New(rand.NewPCG(seed, 0)), []*server{first, r.start()}, numbered(2*stock)
			var told []string
			delayed := []func(){func() {}}
			rollBack := r.snapshotRedis()
			for range 80 {
				s, reader := servers[random.IntN(2)], readers[random.IntN(len(readers))]
				switch random.IntN(12) {
				case 0:
					if s.claim(reader) == Claimed {
						told = append(told, reader)
					}
				case 1, 2, 3:
					reserved := s.reserveOnly(reader)
					delayed = append(delayed, func() {
						p := s.placeOnly(reserved)
						delayed = append(delayed, func() { require.NoError(t, s.tellRedis(t.Context(), reserved, p)) })
					})
				case 4, 5, 6, 7:
					delayed[random.IntN(len(delayed))]()
				case 8:
					r.redis.Del(keys("p", r.id)[random.IntN(2)])
				case 9:
					rollBack = r.snapshotRedis()
				case 10:
					rollBack()
				case 11:
					s.runCheck()
				}
			}
			r.advance(abandonedAfter)
			first.runCheck()
			assert.Equal(t, stock-len(r.buyers()), first.get("").Remaining)
			for _, reader := range readers {
				if first.claim(reader) == Claimed {
					told = append(told, reader)
				}
			}
			buyers := r.buyers()
			assert.Len(t, buyers, stock)
			assert.Subset(t, buyers, told)
			first.cutSQL()
			var holders []string
			for _, reader := range readers {
				if first.claim(reader) == AlreadyClaimed {
					holders = append(holders, reader)
				}
			}
			assert.ElementsMatch(t, buyers, holders, "Redis mirrors SQL")
		})
	}
}
