package ranking_test

import (
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	resp "github.com/alicebob/miniredis/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/rankingtest"
)

// twoServers returns a world of three posts, a server to break and a healthy one.
func twoServers(t *testing.T) (w *world, faulty, healthy *server) {
	t.Helper()
	t.Parallel()
	w = newWorld(t, rankingtest.Options{Posts: 3})
	return w, w.serve(), w.serve()
}

func verdict(outcomes []ranking.Outcome) ranking.Verdict { return outcomes[0].Verdict }

func TestOneLostReplyIsStillAnsweredCounted(t *testing.T) {
	w, a, _ := twoServers(t)
	a.on("redis.Apply", func(run func() error) error {
		a.link = nil
		return loseReply(run)
	})
	assert.Equal(t, []ranking.Outcome{{Verdict: ranking.Counted, Total: 1}}, a.View(1))
	a.FlushAndAudit()
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestQueuedViewsKeepTheirDay(t *testing.T) {
	w, a, _ := twoServers(t)
	first := a.Today()
	a.on("redis.", loseReply)
	assert.Equal(t, ranking.Queued, verdict(a.View(1)))
	assert.Equal(t, ranking.Queued, verdict(a.View(1, 1)))
	assert.Equal(t, []int64{0}, a.Count(1), "SQL answers meanwhile")
	w.Clock.Advance(24 * time.Hour)
	a.View(1)
	assert.EqualValues(t, 4, a.Stats().Queued)

	a.link = nil
	a.FlushAndAudit()
	history, err := a.SiteHistory(t.Context(), ranking.Span{From: first, To: first + 1})
	require.NoError(t, err)
	assert.Equal(t, []int64{3, 1}, history)
}

func TestQueuedDuplicateIsKnownInTheNextSlot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rankingtest.Options{Posts: 2, Window: 30 * time.Minute})
	a, b, visit := w.serve(), w.serve(), ranking.Visit{Post: 1, Hash: 7}
	pass := func(d time.Duration) {
		w.Clock.Advance(d)
		w.redis.FastForward(d)
	}
	b.View(2)
	pass(29 * time.Minute)
	a.Visit(visit)
	pass(29 * time.Minute)
	a.on("redis.", refuse)
	assert.Equal(t, ranking.Queued, verdict(a.Visit(visit)))
	pass(29 * time.Minute)
	b.View(2)
	a.link = nil
	a.FlushAndAudit()
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestQueuedViewIsADuplicateOfOneInTheNextSlot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rankingtest.Options{Posts: 1, Window: 30 * time.Minute})
	a, b, visit := w.serve(), w.serve(), ranking.Visit{Post: 1, Hash: 7}
	w.Clock.Advance(29 * time.Minute)
	a.on("redis.", refuse)
	assert.Equal(t, ranking.Queued, verdict(a.Visit(visit)))
	w.Clock.Advance(2 * time.Minute)
	assert.Equal(t, ranking.Counted, verdict(b.Visit(visit)))
	a.link = nil
	a.FlushAndAudit()
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestFailedReadsAreCountedAndLogged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rankingtest.Options{Posts: 1})
	var logged strings.Builder
	config := w.Config()
	config.Log = slog.New(slog.NewTextHandler(&logged, nil))
	a := w.Serve(config)
	w.redis.SetError("NOPERM this user may not run that")
	a.Count(1)
	a.Board(ranking.Daily)
	assert.GreaterOrEqual(t, a.Stats().FailedReads, int64(2))
	assert.Equal(t, 1, strings.Count(logged.String(), "NOPERM"), "once a minute")
}

func TestBoardsFollowAnImportThatNeverEnds(t *testing.T) {
	w, a, _ := twoServers(t)
	for total := range int64(3) {
		_, err := w.Store.Import(t.Context(), []ranking.Imported{{Post: 1, Total: 10 + total, HasTotal: true}}, false)
		require.NoError(t, err)
		w.Clock.Advance(10 * time.Second)
		require.NoError(t, a.Tick(t.Context()))
		assert.Empty(t, a.ReloadNow, "it is still under way")
	}
	w.Clock.Advance(10 * time.Second)
	require.NoError(t, a.Tick(t.Context()))
	require.Len(t, a.ReloadNow, 1)
	require.NoError(t, a.Reload(t.Context()))
	assert.Equal(t, []int64{12}, a.Count(1))
}

func TestFullQueueRefusesViews(t *testing.T) {
	_, a, _ := twoServers(t)
	a.on("redis.", refuse)
	visits := slices.Repeat([]ranking.Visit{{Post: 1}}, 1000)
	for range 1000 {
		a.Visit(visits...)
	}
	_, err := a.Record(t.Context(), ranking.AnyCatalog, visits[:1])
	assert.Equal(t, problem.Unavailable, problem.CodeOf(err))
	assert.EqualValues(t, 1_000_000, a.Stats().Queued)
}

func TestRedisThatRefusesWritesIsAsIfDown(t *testing.T) {
	t.Parallel()
	for _, refusal := range []string{
		"OOM command not allowed when used memory > 'maxmemory'.",
		"READONLY You can't write against a read only replica.",
		"LOADING Redis is loading the dataset in memory",
	} {
		w := newWorld(t, rankingtest.Options{Posts: 1})
		a := w.serve()
		w.redis.SetError(refusal)
		assert.Equal(t, ranking.Queued, verdict(a.View(1)), refusal)
		assert.Equal(t, []int64{0}, a.Count(1), refusal)
		w.redis.SetError("")
		w.redis.FlushAll() // the refusal was an answer, so the view is not in doubt
		require.Eventually(t, func() bool { return a.Flush(t.Context()) == nil }, 10*time.Second, 50*time.Millisecond)
		assert.Equal(t, []int64{1}, w.Stored(1), refusal)
	}
}

func TestUnansweredCallIsDroppedWithItsEpoch(t *testing.T) {
	w, a, b := twoServers(t)
	a.on("redis.Apply", loseReply)
	a.View(1) // applied, but in doubt
	a.View(2) // never sent
	b.FlushAndAudit()
	w.redis.FlushAll()
	b.FlushAndAudit()

	a.link = nil
	a.FlushAndAudit()
	assert.Equal(t, []int64{1, 1}, w.Stored(1, 2))
}

func TestCallRefusedByAnotherEpochIsSentAnew(t *testing.T) {
	w, a, b := twoServers(t)
	w.redis.FlushAll()
	b.FlushAndAudit()
	assert.Equal(t, ranking.Queued, verdict(a.View(1)))
	assert.Len(t, a.TickNow, 1, "the refusal asks for a check")
	a.FlushAndAudit()
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestLateCallOfAnEndedEpochIsRefused(t *testing.T) {
	w, a, b := twoServers(t)
	var late func() error
	a.on("redis.Apply", func(run func() error) error {
		late = run
		return run()
	})
	a.View(1)
	b.FlushAndAudit()
	w.redis.FlushAll()
	b.FlushAndAudit()
	require.ErrorIs(t, late(), ranking.ErrClosed)
	b.FlushAndAudit()
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestGracefulStopKeepsQueuedViews(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(func() error) error{"applied": loseReply, "not applied": loseRequest} {
		t.Run(name, func(t *testing.T) {
			w, a, b := twoServers(t)
			a.on("redis.", fault)
			a.View(1) // in doubt
			a.View(2) // never sent
			require.NoError(t, a.Stop(t.Context()))
			_, err := a.Record(t.Context(), ranking.AnyCatalog, []ranking.Visit{{Post: 3}})
			assert.Equal(t, problem.Unavailable, problem.CodeOf(err))

			b.FlushAndAudit()
			assert.Equal(t, []int64{1, 1, 0}, w.Stored(1, 2, 3))
			assert.Equal(t, []int64{1, 1, 0}, b.Count(1, 2, 3))
			parked, err := w.Store.Parked(t.Context())
			require.NoError(t, err)
			assert.Empty(t, parked)
		})
	}
}

func TestStopFlushes(t *testing.T) {
	w, a, _ := twoServers(t)
	a.View(1)
	require.NoError(t, a.Stop(t.Context()))
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestFlusherMayFailAtAnyStep(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"redis.Seal", "sql.Commit", "redis.Release"} {
		for name, fault := range map[string]func(func() error) error{"after": loseReply, "before": loseRequest} {
			t.Run(name+" "+step, func(t *testing.T) {
				w, a, b := twoServers(t)
				b.View(1, 1)
				a.on(step, fault)
				require.ErrorIs(t, a.Tick(t.Context()), errLost)
				b.View(1)
				assert.Equal(t, []int64{3}, b.Count(1))
				require.NoError(t, b.Tick(t.Context()))
				assert.Equal(t, []int64{3}, w.Stored(1), "one tick stores the leftover batch and the next")
				assert.Equal(t, []int64{3}, b.Count(1))
			})
		}
	}
}

func TestSlowFlusherDoesNoHarm(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"redis.State", "sql.Commit", "redis.Release"} {
		t.Run(step, func(t *testing.T) {
			w, a, b := twoServers(t)
			epoch := w.epoch()
			b.View(1)
			a.before(step, func() {
				for range 2 {
					b.View(1)
					b.FlushAndAudit()
				}
				b.View(1)
				b.on("sql.Commit", loseRequest)
				require.Error(t, b.Tick(t.Context())) // leaves a newer batch sealed
				b.link = nil
			})
			require.NoError(t, a.Tick(t.Context()))
			b.FlushAndAudit()
			assert.Equal(t, []int64{4}, w.Stored(1))
			assert.Equal(t, epoch, w.epoch())
		})
	}
}

func TestSlowSpillerLeavesTheNextDayAlone(t *testing.T) {
	w, a, b := twoServers(t)
	b.View(1)
	var overtaken atomic.Bool
	w.redis.Server().SetPreHook(func(_ *resp.Peer, command string, args ...string) bool {
		// The second step of spilling is the first script to be given the member.
		if command == "EVALSHA" && slices.Contains(args, "a1") && overtaken.CompareAndSwap(false, true) {
			assert.NoError(t, b.Tick(t.Context()))
			w.Clock.Advance(24 * time.Hour)
			_, err := b.Record(t.Context(), ranking.AnyCatalog, []ranking.Visit{{Post: 1}})
			assert.NoError(t, err)
		}
		return false
	})
	require.NoError(t, a.Tick(t.Context()))
	a.FlushAndAudit()
	history, err := a.SiteHistory(t.Context(), ranking.Span{From: a.Today() - 1, To: a.Today()})
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 1}, history)
}

func TestWipeCostsOnlyUnflushedViews(t *testing.T) {
	w, a, _ := twoServers(t)
	a.View(1, 1, 2)
	a.FlushAndAudit()
	a.View(1)
	w.redis.FlushAll()
	assert.Equal(t, []int64{2}, a.Count(1))
	require.NoError(t, a.Tick(t.Context()))

	// Until the boards are back, no view is counted and SQL answers, so a count is never built on nothing.
	a.before("redis.LoadRows", func() {
		assert.Equal(t, ranking.Queued, verdict(a.View(2)))
		assert.Equal(t, []int64{2, 1}, a.Count(1, 2))
		assert.Equal(t, rankingtest.Ranked(1, 2, 2, 1), a.Board(ranking.Weekly))
	})
	require.Len(t, a.ReloadNow, 1)
	require.NoError(t, a.Reload(t.Context()))
	require.NoError(t, a.Drain(t.Context()))
	assert.Equal(t, rankingtest.Ranked(2, 2, 1, 2), a.Board(ranking.Weekly))
	assert.EqualValues(t, 1, a.Stats().Resets)
}

func TestRollbackCountsNothingTwice(t *testing.T) {
	w, a, b := twoServers(t)
	a.View(1)
	rollBack := w.snapshot()
	a.View(2)
	a.FlushAndAudit()
	rollBack()
	assert.Equal(t, ranking.Queued, verdict(a.View(3)), "a writer that saw the batch notices at once")
	b.FlushAndAudit()
	a.FlushAndAudit()
	assert.Equal(t, []int64{1, 1, 1}, w.Stored(1, 2, 3))
	assert.Equal(t, []int64{1, 1, 1}, b.Count(1, 2, 3))
}

func TestTokenShowsRollbackToTheSameBatchNumber(t *testing.T) {
	w, a, b := twoServers(t)
	a.View(1)
	rollBack := w.snapshot()
	a.before("redis.Seal", func() {
		b.View(2)
		b.FlushAndAudit() // stores batch 1
		rollBack()        // so that a seals another batch 1, without post 2
	})
	require.NoError(t, a.Tick(t.Context()))
	require.NoError(t, a.Flush(t.Context()))
	assert.Equal(t, []int64{1, 1}, w.Stored(1, 2))
	assert.Equal(t, []int64{1, 1}, a.Count(1, 2))
}

func TestRestoredDatabaseResetsRedis(t *testing.T) {
	w, a, _ := twoServers(t)
	a.View(1)
	a.FlushAndAudit()
	for _, statement := range []string{
		"UPDATE view_ledger SET batch = 0, token = '', total = 0", "DELETE FROM view_counts", "DELETE FROM view_rollups", "DELETE FROM view_days",
	} {
		_, err := w.DB.Write.ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
	a.FlushAndAudit()
	assert.Equal(t, []ranking.Outcome{{Verdict: ranking.Counted, Total: 1}}, a.View(1))
	a.FlushAndAudit()
	assert.Equal(t, []int64{1}, w.Stored(1))
}

func TestLateRepairLeavesTheNewEpochAlone(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"redis.Reset", "sql.Adopt"} {
		t.Run(step, func(t *testing.T) {
			w, a, b := twoServers(t)
			w.redis.FlushAll()
			a.before(step, func() {
				w.redis.FlushAll()
				b.FlushAndAudit()
				b.View(1)
			})
			a.FlushAndAudit()
			assert.Equal(t, []int64{1}, w.Stored(1))
		})
	}
}

func TestEvictionIsNoticed(t *testing.T) {
	t.Parallel()
	for key, want := range map[string]int64{
		"board:2027-01-15": 4, "board:2027-W02": 4, "board:2027-01": 4, "board:2027": 4, "board:all-time": 4,
		"meta": 2, "inbox": 2, "open": 2, "sealed": 1,
	} {
		t.Run(key, func(t *testing.T) {
			w, a, _ := twoServers(t)
			a.View(1)
			a.FlushAndAudit()
			a.View(1)
			a.on("sql.Commit", loseRequest)
			require.Error(t, a.Tick(t.Context()))
			a.link = nil
			a.View(1)
			a.Board(ranking.Daily) // moves that view from the inbox to open

			require.True(t, w.redis.Del(w.key(key)))
			a.View(1)
			for period := ranking.Daily; period <= ranking.AllTime; period++ {
				assert.Contains(t, []int64{1, 3, 4}, a.Board(period)[0].Views, "what SQL holds, or what was counted")
			}
			a.FlushAndAudit()
			assert.Equal(t, []int64{want}, w.Stored(1))
			assert.Equal(t, rankingtest.Ranked(1, want), a.Board(ranking.Daily))
		})
	}
}

func TestReloadKeepsBufferedViews(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*server) error{
		"open":              func(*server) error { return nil },
		"sealed":            func(b *server) error { b.on("sql.Commit", loseRequest); return b.Tick(t.Context()) },
		"stored and sealed": func(b *server) error { b.on("redis.Release", loseRequest); return b.Tick(t.Context()) },
		"stored":            func(b *server) error { return b.Tick(t.Context()) },
	} {
		for _, step := range []string{"sql.Snapshot", "redis.LoadRows"} {
			t.Run(name+" before "+step, func(t *testing.T) {
				w, a, b := twoServers(t)
				epoch := w.epoch()
				b.View(1)
				w.Clock.Advance(24 * time.Hour)
				w.Add(ranking.Amount{Post: 1, Day: a.Today(), Views: 100})
				a.before(step, func() {
					b.View(1)
					_ = meanwhile(b)
					assert.Equal(t, ranking.Counted, verdict(b.View(1)))
				})
				require.NoError(t, a.Reload(t.Context()))
				assert.Equal(t, []int64{103}, a.Count(1))
				assert.Equal(t, rankingtest.Ranked(1, 102), a.Board(ranking.Daily))
				a.FlushAndAudit()
				assert.Equal(t, []int64{103}, w.Stored(1))
				assert.Equal(t, epoch, w.epoch())
			})
		}
	}
}

func TestALongLoadOutlastsFlushes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rankingtest.Options{Posts: 1200})
	a, b, steps := w.serve(), w.serve(), int64(0)
	posts := []int64{1, 500, 501, 1000, 1200}
	for _, post := range posts {
		w.Add(ranking.Amount{Post: post, Day: a.Today(), Views: 100})
	}
	a.on("redis.LoadRows", func(run func() error) error {
		if steps++; steps%2 == 1 {
			b.View(posts...)
			require.NoError(t, b.Tick(t.Context()))
		}
		return run()
	})
	require.NoError(t, a.Reload(t.Context()))
	assert.EqualValues(t, 6, steps, "each of three runs is overtaken once")
	assert.Equal(t, slices.Repeat([]int64{103}, len(posts)), a.Count(posts...))
	b.FlushAndAudit()
}

func TestLoadThatLostRowsDoesNotFinish(t *testing.T) {
	w, a, _ := twoServers(t)
	a.View(1)
	a.FlushAndAudit()
	w.redis.FlushAll()
	a.before("redis.LoadRows", func() { a.before("redis.FinishLoad", w.snapshot()) })
	require.ErrorIs(t, a.Reload(t.Context()), ranking.ErrClosed)
	assert.Equal(t, []int64{1}, a.Count(1))
}

func TestViewsStoredAheadShowOnTheirDay(t *testing.T) {
	w, a, _ := twoServers(t)
	w.Add(ranking.Amount{Post: 1, Day: a.Today() + 1, Views: 5})
	a.FlushAndAudit()
	w.Clock.Advance(24 * time.Hour)
	a.View(1)
	require.NoError(t, a.Reload(t.Context()))
	assert.Equal(t, rankingtest.Ranked(1, 6), a.Board(ranking.Daily))
}

func TestKeysStayBoundedOver400Days(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rankingtest.Options{Posts: 1, Window: 30 * time.Minute})
	a := w.serve()
	for day := range 400 {
		if day%5 == 0 {
			a = w.serve() // a restart, and so a new writer
		}
		a.View(1, 1)
		require.NoError(t, a.Tick(t.Context()))
		require.LessOrEqual(t, len(w.redis.Keys()), 14)
		w.Clock.Advance(24 * time.Hour)
		w.redis.FastForward(24 * time.Hour)
	}
	fields, err := w.redis.HKeys(w.key("meta"))
	require.NoError(t, err)
	assert.Less(t, len(fields), 30)
	assert.Equal(t, []int64{800}, w.Stored(1))
	assert.Zero(t, a.Stats().Reloads, "no period needed a load to begin")
}

func TestALoadsOlderSnapshotUndoesNoCorrection(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rankingtest.Options{Posts: 1})
	loader, admin := w.serve(), w.serve()
	w.Add(ranking.Amount{Post: 1, Day: admin.Today(), Views: 900})
	loader.before("redis.LoadRows", func() {
		require.NoError(t, admin.Correct(t.Context(), ranking.Amount{Post: 1, Day: admin.Today(), Views: 5}))
	})
	require.NoError(t, loader.Reload(t.Context()))
	assert.Equal(t, []int64{5}, admin.Count(1))
	assert.Equal(t, int64(5), admin.Total())
}
