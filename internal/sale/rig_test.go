package sale

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
)

// rig is one sale, on stores that several servers share.
type rig struct {
	*testing.T
	id      int64
	dir     string
	db      *database.DB
	redis   *miniredis.Miniredis
	clock   *clockwork.FakeClock
	tickets int64
}

// server is a Service whose links to the stores can fail.
type server struct {
	*Service
	rig *rig
	// lose is how many of the next replies from Redis are lost.
	lose atomic.Int32
}

func newRig(t *testing.T, stock int) (*rig, *server) {
	t.Parallel()
	r := &rig{T: t, dir: t.TempDir(), redis: miniredis.RunT(t), clock: clockwork.NewFakeClockAt(time.Date(2027, 1, 15, 12, 0, 0, 0, time.UTC))}
	r.db = r.openDB()
	_, err := r.db.Site(t.Context(), "UTC")
	require.NoError(t, err)
	r.advance(0)
	s := r.start()
	created, err := s.Create(t.Context(), Input{Title: "Seats", Stock: stock})
	require.NoError(t, err)
	r.id = created.ID
	return r, s
}

func (r *rig) openDB() *database.DB {
	db, err := database.Open(r.Context(), database.Config{DataDir: r.dir})
	require.NoError(r, err)
	r.Cleanup(func() { _ = db.Close() })
	return db
}

func (r *rig) start() *server {
	client := redis.NewClient(&redis.Options{Addr: r.redis.Addr(), MaxRetries: -1, Protocol: 2})
	r.Cleanup(func() { _ = client.Close() })
	s := &server{rig: r, Service: NewService(Config{
		DB: r.db, Redis: client, Prefix: "p", Clock: r.clock, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
	})}
	client.AddHook(s)
	return s
}

func (r *rig) advance(d time.Duration) {
	r.clock.Advance(d)
	r.redis.FastForward(d)
	r.redis.SetTime(r.clock.Now())
}

func (r *rig) exec(statement string, args ...any) {
	_, err := r.db.Write.ExecContext(r.Context(), statement, args...)
	require.NoError(r, err)
}

// restoreSQL takes the sale back to when it was open and had sold so many.
func (r *rig) restoreSQL(sold int) {
	r.exec("DELETE FROM sale_orders WHERE place > ?", sold)
	r.exec("UPDATE sales SET sold = ?, closed = false, ends_at = NULL", sold)
}

// snapshotRedis returns a function that rolls Redis back to now.
func (r *rig) snapshotRedis() func() {
	hash, stream, copied := keys("p", r.id)[0], keys("p", r.id)[1], r.redis.DB(1)
	copied.FlushDB()
	_ = r.redis.Copy(0, hash, 1, hash) // there may be none
	entries, _ := r.redis.Stream(stream)
	entries = slices.Clone(entries)
	return func() {
		r.redis.FlushDB()
		_ = r.redis.Copy(1, hash, 0, hash)
		for _, entry := range entries {
			_, err := r.redis.XAdd(stream, entry.ID, entry.Values)
			require.NoError(r, err)
		}
	}
}

// buyers returns the subjects of the orders in SQL.
func (r *rig) buyers() (subjects []string) {
	orders, err := orderBook{r.db}.orders(r.Context(), r.id, 0, MaxStock)
	require.NoError(r, err)
	for _, order := range orders {
		subjects = append(subjects, order.Subject)
	}
	return subjects
}

func (r *rig) newClaims(subjects ...string) (claims []Order) {
	for _, subject := range subjects {
		r.tickets++
		claims = append(claims, Order{Subject: subject, ClaimedAt: r.clock.Now(), ticket: r.tickets})
	}
	return claims
}

func (s *server) claim(subject string) Status {
	s.rig.Helper()
	status, _, err := s.Claim(s.rig.Context(), s.rig.id, subject)
	require.NoError(s.rig, err)
	return status
}

func (s *server) get(subject string) Standing {
	s.rig.Helper()
	standing, err := s.Get(s.rig.Context(), s.rig.id, subject)
	require.NoError(s.rig, err)
	return standing
}

func (s *server) runCheck() {
	s.rig.Helper()
	require.NoError(s.rig, s.Check(s.rig.Context()))
}

// reserveOnly is the first step of a claim, after which a server may die.
func (s *server) reserveOnly(subjects ...string) (reservations []Order) {
	answer, err := s.askRedis(s.rig.Context(), s.rig.id, s.rig.newClaims(subjects...))
	require.NoError(s.rig, err)
	for _, order := range answer.held {
		if order != nil && !order.Confirmed {
			reservations = append(reservations, *order)
		}
	}
	return reservations
}

// placeOnly is the second step, of which Redis is not told.
func (s *server) placeOnly(claims []Order) placement {
	p, err := s.orderBook.place(s.rig.Context(), s.rig.id, claims)
	require.NoError(s.rig, err)
	return p
}

// cutSQL makes every call to SQL fail, until restore.
func (s *server) cutSQL() (restore func()) {
	s.orderBook.db = s.rig.openDB()
	require.NoError(s.rig, s.orderBook.db.Close())
	s.lookCalls.call = s.orderBook.look
	return func() {
		s.orderBook.db = s.rig.db
		s.lookCalls.call = s.orderBook.look
	}
}

func (s *server) DialHook(next redis.DialHook) redis.DialHook { return next }

func (s *server) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (s *server) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		if err == nil && s.lose.Load() > 0 {
			s.lose.Add(-1)
			return io.EOF
		}
		return err
	}
}
