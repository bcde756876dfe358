package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/bench/baseline"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
)

// bench owns the servers. Each side has a database and a Redis of its own, so
// that neither scans or waits behind the other's keys.
type bench struct {
	options
	log *slog.Logger

	days                                 []time.Time // that have seeded views
	mysql                                *testserver.MySQL
	redis                                *testserver.Redis // viewrank's
	viewrank, sqlite, postgres, baseline *side
	closers                              []func()
}

func (b *bench) setUp(ctx context.Context) (err error) {
	// The servers inherit the environment, and must run on their defaults.
	for _, name := range []string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS"} {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	b.days = seededDays(time.Now().UTC(), b.months)
	if b.archive > 0 {
		b.days = lastDays(time.Now().UTC(), b.archive)
	}
	if b.desk == "sqlite" {
		b.viewrank, err = b.startViewrank(ctx, "viewrank on SQLite", "", "--public=all")
		return err
	}
	if b.mysql, err = testserver.StartMySQL(ctx, testserver.MySQLOptions{Posts: b.posts}); err != nil {
		return err
	}
	b.onClose(b.mysql.Close)

	var url string
	if url, b.redis, err = b.newStorage(ctx, b.mysql); err != nil {
		return err
	}
	args := []string{"--database-url", url, "--redis-url", b.redis.URL()}
	if b.archive > 0 || b.desk != "" {
		args = append(args, "--public=all")
	}
	if b.viewrank, err = b.startViewrank(ctx, "viewrank", url, args...); err != nil {
		return err
	}
	if b.soak > 0 || b.archive > 0 || b.desk != "" {
		return nil
	}
	if b.hostile || b.needs(onSQLite) {
		if b.sqlite, err = b.startViewrank(ctx, "viewrank on SQLite", ""); err != nil {
			return err
		}
	}
	if b.needs(onPostgres) {
		if b.postgres, err = b.startOnPostgres(ctx); err != nil {
			return err
		}
	}
	if len(b.scenarios) > 0 {
		b.baseline, err = b.startBaseline(ctx)
	}
	return err
}

func (b *bench) needs(on shape) bool {
	return slices.ContainsFunc(b.against, func(t trial) bool { return t.on == on }) ||
		slices.ContainsFunc(b.scenarios, func(s scenario) bool { return s.on == on })
}

// sides returns the one that a scenario measures, and the one that it is set against.
func (b *bench) sides(s scenario) (ours, theirs *side) {
	switch s.on {
	case onSQLite:
		return b.sqlite, b.baseline
	case onPostgres:
		return b.postgres, b.viewrank
	default:
		return b.viewrank, b.baseline
	}
}

func (b *bench) startOnPostgres(ctx context.Context) (*side, error) {
	server, err := testserver.StartPostgres(ctx, testserver.PostgresOptions{Posts: b.posts})
	if err != nil {
		return nil, err
	}
	b.onClose(server.Close)
	url, redis, err := b.newStorage(ctx, server)
	if err != nil {
		return nil, err
	}
	s, err := b.startViewrank(ctx, "viewrank on PostgreSQL", url, "--database-url", url, "--redis-url", redis.URL())
	if err != nil {
		return nil, err
	}
	// Or PostgreSQL would do so by itself, in another side's window.
	if _, err = server.Root().ExecContext(ctx, "VACUUM ANALYZE"); err == nil {
		_, err = server.Root().ExecContext(ctx, "CHECKPOINT")
	}
	return s, err
}

func (b *bench) newStorage(ctx context.Context, server testserver.SQL) (databaseURL string, redis *testserver.Redis, err error) {
	if redis, err = testserver.StartRedis(ctx, testserver.RedisOptions{}); err != nil {
		return "", nil, err
	}
	b.onClose(redis.Close)
	databaseURL, err = server.CreateDatabase(ctx)
	return databaseURL, redis, err
}

func (b *bench) startSide(ctx context.Context, name, program string, args ...string) (*side, error) {
	b.log.Info("starting and seeding", "side", name)
	jwtSecret := rand.Text() + rand.Text()
	process, err := testserver.StartProcess(ctx, testserver.ProcessOptions{
		Program: program, Args: append(args, "--flush-interval", b.flushInterval.String(), "--jwt-secret", jwtSecret),
	})
	if err != nil {
		return nil, err
	}
	b.onClose(process.Close)
	return &side{name: name, addr: process.Addr(), process: process, crowd: newCrowd(), shop: shop{jwtSecret: []byte(jwtSecret)}}, nil
}

func (b *bench) startViewrank(ctx context.Context, name, databaseURL string, args ...string) (*side, error) {
	port, err := testserver.FreePort(ctx)
	if err != nil {
		return nil, err
	}
	adminToken, serverToken, pprofAddr := rand.Text()+rand.Text(), rand.Text()+rand.Text(), fmt.Sprint("127.0.0.1:", port)
	s, err := b.startSide(ctx, name, "",
		append(args, "--admin-token", adminToken, "--server-token", serverToken, "--metrics-listen", pprofAddr)...)
	if err != nil {
		return nil, err
	}
	s.adminToken, s.serverToken, s.pprofAddr = adminToken, serverToken, pprofAddr
	if err := b.seedPosts(ctx, s, adminToken); err != nil {
		return nil, err
	}
	// The history goes in while it is stopped, so that it loads its boards once, as it starts.
	if err := s.process.Stop(ctx); err != nil {
		return nil, err
	}
	db, err := database.Open(ctx, database.Config{URL: databaseURL, DataDir: filepath.Join(s.process.Dir(), "data")})
	if err != nil {
		return nil, err
	}
	b.onClose(func() { _ = db.Close() })
	s.db = db
	s.stored = func(ctx context.Context) (views int64, err error) {
		err = database.Each(ctx, db.Read, "SELECT SUM(views) FROM (SELECT views FROM view_counts UNION ALL SELECT views FROM view_pending) stored_views", func() {}, &views)
		return views, err
	}
	s.shop.open = func(stock int) (int64, error) { return s.createSale(ctx, adminToken, stock) }
	s.shop.stored = func(ctx context.Context) (int, error) { return db.Read.SaleOrder.Query().Count(ctx) }
	if err := b.seedHistory(ctx, s, db); err != nil {
		return nil, err
	}
	return s, s.process.Start(ctx)
}

func (b *bench) startBaseline(ctx context.Context) (*side, error) {
	dir, err := os.MkdirTemp("", "viewrank-baseline-")
	if err != nil {
		return nil, err
	}
	b.onClose(func() { _ = os.RemoveAll(dir) })
	program := filepath.Join(dir, "baseline")
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", program, "github.com/viewrank/viewrank/bench/baseline/serve")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build the baseline: %w\n%s", err, output)
	}
	url, redis, err := b.newStorage(ctx, b.mysql)
	if err != nil {
		return nil, err
	}
	config, err := database.ParseMySQL(url)
	if err != nil {
		return nil, err
	}
	service, err := baseline.Open(config.FormatDSN(), redis.URL(), clockwork.NewRealClock())
	if err != nil {
		return nil, err
	}
	b.onClose(func() { _ = service.Close() })
	s, err := b.startSide(ctx, "the baseline", program, "--database-url", config.FormatDSN(), "--redis-url", redis.URL())
	if err != nil {
		return nil, err
	}
	s.ids, s.stored = b.viewrank.ids, service.StoredViews
	s.shop.open = func(stock int) (int64, error) { return service.CreateSale(ctx, stock) }
	s.shop.stored = service.StoredOrders
	return s, b.seedBaseline(ctx, s, service)
}

func (b *bench) onClose(closer func()) { b.closers = append(b.closers, closer) }

func (b *bench) close() {
	for _, closer := range slices.Backward(b.closers) {
		closer()
	}
}
