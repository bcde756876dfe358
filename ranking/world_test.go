package ranking_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/storetest"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/rankingtest"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

var (
	errLost    = errors.New("the reply was lost")
	errRefused = fmt.Errorf("%w: connection refused", ranking.ErrNotApplied)
)

// world is a site on miniredis whose servers reach their stores through links that a test controls.
type world struct {
	*storetest.Site
	t     *testing.T
	redis *miniredis.Miniredis
}

func newWorld(t *testing.T, options rankingtest.Options) *world {
	t.Helper()
	redis := miniredis.RunT(t)
	return &world{storetest.NewSite(t, storetest.Backend{RedisURL: "redis://" + redis.Addr()}, options), t, redis}
}

// step is one call to a store, such as "redis.Apply".
type step struct {
	name       string
	call       *ranking.Call   // for redis.Apply
	correction *ranking.Amount // for sql.Correct
	run        func() error
}

// server is a service whose every step passes through link, if that is set.
type server struct {
	*rankingtest.Server
	ranking.Upkeep
	link func(context.Context, step) error
}

func (w *world) serve() *server { return w.serveThrough(nil) }

func (w *world) serveThrough(link func(context.Context, step) error) *server {
	s, config := &server{link: link}, w.Config()
	config.Store, config.Buffer = linkedStore{w.Store, s}, linkedBuffer{w.Buffer, s}
	s.Server = w.Serve(config)
	s.Upkeep, _ = s.Service.Upkeep()
	return s
}

// on sends the steps whose names start with prefix through fault, in place of any earlier fault.
func (s *server) on(prefix string, fault func(run func() error) error) {
	s.link = func(_ context.Context, st step) error {
		if strings.HasPrefix(st.name, prefix) {
			return fault(st.run)
		}
		return st.run()
	}
}

// before runs meanwhile just before the next such step.
func (s *server) before(prefix string, meanwhile func()) {
	s.on(prefix, func(run func() error) error {
		s.link = nil
		meanwhile()
		return run()
	})
}

func refuse(func() error) error { return errRefused }

func loseRequest(func() error) error { return errLost }

func loseReply(run func() error) error {
	_ = run()
	return errLost
}

// snapshot returns a function that puts Redis back as it is now.
func (w *world) snapshot() (rollBack func()) {
	hashes, sets := map[string][]string{}, map[string]map[string]float64{}
	for _, key := range w.redis.Keys() {
		if set, err := w.redis.SortedSet(key); err == nil {
			sets[key] = map[string]float64{}
			for member, score := range set {
				sets[key][member] = score
			}
			continue
		}
		fields, err := w.redis.HKeys(key)
		require.NoError(w.t, err)
		for _, field := range fields {
			hashes[key] = append(hashes[key], field, w.redis.HGet(key, field))
		}
	}
	return func() {
		w.redis.FlushAll()
		for key, pairs := range hashes {
			w.redis.HSet(key, pairs...)
		}
		for key, set := range sets {
			for member, score := range set {
				_, err := w.redis.ZAdd(key, score, member)
				require.NoError(w.t, err)
			}
		}
	}
}

func (w *world) key(name string) string { return w.Prefix + ":{" + w.Prefix + "}:" + name }

func (w *world) epoch() int64 {
	position, err := w.Store.Position(w.t.Context())
	require.NoError(w.t, err)
	return position.Epoch
}

func pass[T any](ctx context.Context, s *server, st step, run func(context.Context) (T, error)) (result T, err error) {
	lasting := context.WithoutCancel(ctx) // a late step outlives its caller
	if s.link == nil {
		return run(lasting)
	}
	var got T
	st.run = func() (err error) {
		got, err = run(lasting)
		return err
	}
	if err := s.link(ctx, st); err != nil {
		return result, err
	}
	return got, nil
}

func do(ctx context.Context, s *server, name string, run func(context.Context) error) error {
	_, err := pass(ctx, s, step{name: name}, func(ctx context.Context) (struct{}, error) { return struct{}{}, run(ctx) })
	return err
}

type linkedStore struct {
	*sqlstore.Store
	s *server
}

func (l linkedStore) Position(ctx context.Context) (ranking.Position, error) {
	return pass(ctx, l.s, step{name: "sql.Position"}, l.Store.Position)
}

func (l linkedStore) Commit(ctx context.Context, batch *ranking.Batch) error {
	return do(ctx, l.s, "sql.Commit", func(ctx context.Context) error { return l.Store.Commit(ctx, batch) })
}

func (l linkedStore) Adopt(ctx context.Context, from, to int64) error {
	return do(ctx, l.s, "sql.Adopt", func(ctx context.Context) error { return l.Store.Adopt(ctx, from, to) })
}

func (l linkedStore) Snapshot(ctx context.Context, today ranking.Day, after int64, limit int) (*ranking.Snapshot, error) {
	return pass(ctx, l.s, step{name: "sql.Snapshot"}, func(ctx context.Context) (*ranking.Snapshot, error) {
		return l.Store.Snapshot(ctx, today, after, limit)
	})
}

func (l linkedStore) Unpark(ctx context.Context, call *ranking.Call) error {
	return do(ctx, l.s, "sql.Unpark", func(ctx context.Context) error { return l.Store.Unpark(ctx, call) })
}

func (l linkedStore) Merge(ctx context.Context, from, into int64) error {
	return do(ctx, l.s, "sql.Merge", func(ctx context.Context) error { return l.Store.Merge(ctx, from, into) })
}

func (l linkedStore) Correct(ctx context.Context, amount ranking.Amount, now time.Time) error {
	_, err := pass(ctx, l.s, step{name: "sql.Correct", correction: &amount}, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, l.Store.Correct(ctx, amount, now)
	})
	return err
}

type linkedBuffer struct {
	ranking.Buffer
	s *server
}

func (l linkedBuffer) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	sent := *call
	return pass(ctx, l.s, step{name: "redis.Apply", call: &sent}, func(ctx context.Context) (ranking.Receipt, error) {
		return l.Buffer.Apply(ctx, &sent)
	})
}

func (l linkedBuffer) Scores(ctx context.Context, board ranking.Board, posts []int64) (ranking.Scores, error) {
	return pass(ctx, l.s, step{name: "redis.Scores"}, func(ctx context.Context) (ranking.Scores, error) {
		return l.Buffer.Scores(ctx, board, posts)
	})
}

func (l linkedBuffer) Range(ctx context.Context, board ranking.Board, offset, limit int) (ranking.Page, error) {
	return pass(ctx, l.s, step{name: "redis.Range"}, func(ctx context.Context) (ranking.Page, error) {
		return l.Buffer.Range(ctx, board, offset, limit)
	})
}

func (l linkedBuffer) Seal(ctx context.Context, epoch int64) (*ranking.Batch, error) {
	return pass(ctx, l.s, step{name: "redis.Seal"}, func(ctx context.Context) (*ranking.Batch, error) { return l.Buffer.Seal(ctx, epoch) })
}

func (l linkedBuffer) Release(ctx context.Context, mark ranking.Mark) error {
	return do(ctx, l.s, "redis.Release", func(ctx context.Context) error { return l.Buffer.Release(ctx, mark) })
}

func (l linkedBuffer) State(ctx context.Context, today ranking.Day) (ranking.State, error) {
	return pass(ctx, l.s, step{name: "redis.State"}, func(ctx context.Context) (ranking.State, error) { return l.Buffer.State(ctx, today) })
}

func (l linkedBuffer) Reset(ctx context.Context, today ranking.Day, from, base int64) error {
	return do(ctx, l.s, "redis.Reset", func(ctx context.Context) error { return l.Buffer.Reset(ctx, today, from, base) })
}

func (l linkedBuffer) BeginLoad(ctx context.Context, load ranking.Load) error {
	return do(ctx, l.s, "redis.BeginLoad", func(ctx context.Context) error { return l.Buffer.BeginLoad(ctx, load) })
}

func (l linkedBuffer) LoadRows(ctx context.Context, load ranking.Load, snapshot *ranking.Snapshot) error {
	return do(ctx, l.s, "redis.LoadRows", func(ctx context.Context) error { return l.Buffer.LoadRows(ctx, load, snapshot) })
}

func (l linkedBuffer) FinishLoad(ctx context.Context, load ranking.Load, last int64, ahead bool) error {
	return do(ctx, l.s, "redis.FinishLoad", func(ctx context.Context) error { return l.Buffer.FinishLoad(ctx, load, last, ahead) })
}

func (l linkedBuffer) Amend(ctx context.Context, snapshot *ranking.Snapshot) error {
	return do(ctx, l.s, "redis.Amend", func(ctx context.Context) error { return l.Buffer.Amend(ctx, snapshot) })
}
