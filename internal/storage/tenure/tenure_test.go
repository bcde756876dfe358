package tenure

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
)

// world runs processes on one goroutine. It is their clock: when one waits, time passes and the live ones beat.
type world struct {
	*clockwork.FakeClock
	t     *testing.T
	redis *miniredis.Miniredis
	live  []*Hold
	// meanwhile runs once, at the next wait.
	meanwhile func()
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return &world{FakeClock: clockwork.NewFakeClockAt(time.Unix(0, 0)), t: t, redis: miniredis.RunT(t)}
}

func (w *world) After(d time.Duration) <-chan time.Time {
	if event := w.meanwhile; event != nil {
		w.meanwhile = nil
		event()
	}
	due := w.FakeClock.After(d)
	w.pass(d)
	return due
}

func (w *world) pass(d time.Duration) {
	for range d / askEvery {
		w.Advance(askEvery)
		if w.Now().UnixNano()%int64(beatEvery) != 0 {
			continue
		}
		for _, h := range w.live {
			if tokens, _ := h.beat(exempt(w.t.Context())); len(tokens) > 0 {
				h.judge(exempt(w.t.Context()), tokens)
			}
		}
	}
}

// database returns a new database, or a copy of one that is not nil.
func (w *world) database(original *database.DB) *database.DB {
	dir := w.t.TempDir()
	if original != nil {
		_, err := original.Write.ExecContext(w.t.Context(), "VACUUM INTO ?", filepath.Join(dir, database.SQLiteFile))
		require.NoError(w.t, err)
	}
	db, err := database.Open(w.t.Context(), database.Config{DataDir: dir})
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = db.Close() })
	return db
}

// start returns a process that has its verdict or has waited a minute, and how long that took.
func (w *world) start(db *database.DB) (*Hold, time.Duration) {
	h, began := New(), w.Now()
	client, err := redisconn.OpenWithPermit("redis://"+w.redis.Addr()+"?timeout=1m", slog.New(slog.DiscardHandler), h.Allow)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = client.Close() })
	ctx, cancel := context.WithCancel(exempt(w.t.Context()))
	defer w.AfterFunc(time.Minute, cancel).Stop()
	h.config, h.stop = Config{DB: db, Redis: client, Key: "tenure", Clock: w}, cancel
	if h.join(ctx, func() {}) {
		w.live = append(w.live, h)
	}
	return h, w.Since(began)
}

func (w *world) use(h *Hold) error { return h.config.Redis.Incr(w.t.Context(), "used").Err() }

func TestHowLongAStartTakes(t *testing.T) {
	w := newWorld(t)
	db := w.database(nil)
	startWithin := func(least, most time.Duration, what string) {
		h, took := w.start(db)
		require.NoError(t, w.use(h), what)
		assert.True(t, least <= took && took <= most, "%s took %s", what, took)
	}
	stopAll := func() {
		for _, h := range w.live {
			h.Close()
			assert.Error(t, w.use(h))
		}
		w.live = nil
	}
	startWithin(0, 0, "a new site")
	startWithin(askEvery, beatEvery, "a second server")
	stopAll()
	startWithin(0, 0, "after a clean stop")
	w.meanwhile = func() {
		stopAll()
		w.start(db)
		w.meanwhile = stopAll
	}
	startWithin(askEvery, beatEvery, "while others come and go")
	w.live = nil
	startWithin(silence, silence, "after a kill")

	startWithin(askEvery, beatEvery, "a server that will be killed")
	w.live = w.live[:1]
	w.pass(time.Minute)
	stopAll()
	startWithin(0, 0, "after a clean stop of the survivor")
}

func TestCloseLeavesNoHolderBehind(t *testing.T) {
	w := newWorld(t)
	h := New()
	client, err := redisconn.OpenWithPermit("redis://"+w.redis.Addr()+"?timeout=1m", slog.New(slog.DiscardHandler), h.Allow)
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, h.Start(t.Context(), Config{DB: w.database(nil), Redis: client, Key: "tenure", Clock: w.FakeClock}))
	h.Close()
	fields, err := w.redis.HKeys("tenure")
	require.NoError(t, err)
	assert.Equal(t, []string{"beats", "term"}, fields)
}

func TestACopySendsNothing(t *testing.T) {
	w := newWorld(t)
	db := w.database(nil)
	original, _ := w.start(db)
	staging, _ := w.start(w.database(db))

	err := w.use(staging)
	require.ErrorIs(t, err, ErrCopy)
	assert.True(t, redisconn.Unsent(err))
	cmds, _ := staging.config.Redis.Pipelined(t.Context(), func(pipe redis.Pipeliner) error { return pipe.Incr(t.Context(), "used").Err() })
	assert.True(t, redisconn.Unsent(cmds[0].Err()))
	assert.False(t, w.redis.Exists("used"))
	assert.NoError(t, w.use(original))
}

func TestACopyDoesNotTakeAWipedRedis(t *testing.T) {
	w := newWorld(t)
	db := w.database(nil)
	original, _ := w.start(db)
	for _, wipe := range []func(){w.redis.FlushAll, func() { w.meanwhile = w.redis.FlushAll }} {
		wipe()
		staging, _ := w.start(w.database(db))
		require.ErrorIs(t, w.use(staging), ErrCopy)
		require.NoError(t, w.use(original))
	}
}

func TestACopyDoesNotTakeARedisThatComesBackFromASnapshot(t *testing.T) {
	w := newWorld(t)
	db := w.database(nil)
	original, _ := w.start(db)
	w.redis.SetError("LOADING Redis is loading the dataset in memory")
	w.meanwhile = func() {
		w.redis.FlushAll()
		w.redis.HSet("tenure", "term", "one that all holders had left")
		w.redis.SetError("")
	}
	staging, _ := w.start(w.database(db))
	require.ErrorIs(t, w.use(staging), ErrCopy)
	assert.NoError(t, w.use(original))
}

func TestAHolderWithoutSQLKeepsRedis(t *testing.T) {
	w := newWorld(t)
	db := w.database(nil)
	original, _ := w.start(db)
	dump := w.database(db)
	require.NoError(t, db.Close())
	w.redis.FlushAll()
	staging, _ := w.start(dump)
	assert.Error(t, w.use(staging))
	assert.NoError(t, w.use(original))
}

func TestAProofThatWasDumpedProvesNothing(t *testing.T) {
	w := newWorld(t)
	db := w.database(nil)
	w.start(db)
	w.live = nil
	var staging *Hold
	w.meanwhile = func() { staging, _ = w.start(w.database(db)) }
	restarted, _ := w.start(db)
	require.NoError(t, w.use(staging), "it was the first to outlast the silence")
	assert.ErrorIs(t, w.use(restarted), ErrCopy)
}

func TestARestoreThatTakesTheProofRefusesNobody(t *testing.T) {
	w := newWorld(t)
	db := w.database(nil)
	w.start(db)
	w.meanwhile = func() { db.Write.Proof.Delete().ExecX(t.Context()) }
	second, _ := w.start(db)
	assert.NoError(t, w.use(second))
}

func TestAStalledHolder(t *testing.T) {
	for name, c := range map[string]struct {
		stall         time.Duration
		copyCame      bool
		originalHolds bool
	}{
		"goes on if nobody came":           {time.Hour, false, true},
		"takes Redis back from a copy":     {10 * time.Second, true, true},
		"leaves it to a copy after a time": {time.Minute, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			db := w.database(nil)
			original, _ := w.start(db)
			w.live = nil
			var staging *Hold
			if c.copyCame {
				staging, _ = w.start(w.database(db))
				require.NoError(t, w.use(staging))
			}
			w.pass(c.stall)
			assert.Equal(t, c.originalHolds, w.use(original) == nil, "its very first command")
			if c.copyCame {
				w.pass(beatEvery)
				assert.Equal(t, !c.originalHolds, w.use(staging) == nil)
			}
		})
	}
}
