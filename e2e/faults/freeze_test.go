//go:build e2e

package faults_test

import (
	"database/sql"
	"net/url"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

const (
	// longestDelay is the most that a frozen server may cost the others.
	longestDelay = 30 * time.Second
	// longPause is more than the server lets a connection of viewrank be silent.
	longPause = 17 * time.Second

	edit  = `mutation($title: String) { updatePost(id: 1, input: {title: $title}) { id } }`
	claim = `mutation { claim(saleId: 1) { status } }`
)

// These wait for the server's own timers and do little else, so they all run at once, whatever -parallel allows.
func TestLocksAreBounded(t *testing.T) {
	t.Parallel()
	var running sync.WaitGroup
	for _, engine := range engines() {
		server := testserver.NewSQL(t, engine)
		tests := map[string]func(*testing.T, sqlSite){"frozen in a flush, edits and a sale": testFrozenServer, "a snapshot may pause": testPausedSnapshot}
		if _, isMySQL := server.(*testserver.MySQL); isMySQL {
			tests["frozen in a migration"], tests["stopped before the first migration"] = testFrozenMigration, testStoppedBeforeMigrating
			tests["a paused snapshot yields to migrations"], tests["a slow migration keeps its lock"] = testSnapshotYields, testSlowMigration
		} else {
			tests["frozen in a migration"], tests["a paused snapshot yields to migrations"] = testFrozenPostgresMigration, testPostgresSnapshotYields
		}
		for name, test := range tests {
			running.Go(func() {
				t.Run(string(engine)+"/"+name, func(t *testing.T) { test(t, sqlSite{t, server, server.NewDatabase(t)}) })
			})
		}
	}
	running.Wait()
}

func testFrozenServer(t *testing.T, s sqlSite) {
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	tr := newTrial(t, site.Options{DatabaseURL: s.url, RedisURL: redis.URL()}, 1, countEveryView)
	frozen := tr.servers[0]
	frozen.Admin().Must(t, `mutation { createSale(input: {title: "Mugs", stock: 5}) { id } }`, nil, nil)

	release := s.hold("SELECT id FROM view_ledger FOR UPDATE", "SELECT id FROM post_catalog FOR UPDATE", "SELECT id FROM sales FOR UPDATE")
	tr.send(100, frozen)
	var requests sync.WaitGroup
	first := reader(t, frozen, "first")
	requests.Go(func() { _ = first.Query(t.Context(), claim, nil, nil) })
	// Several edits wait for one lock, and must not each hold it in turn.
	for range 3 {
		requests.Go(func() { _ = frozen.Admin().Query(t.Context(), edit, site.Vars{"title": "Frozen"}, nil) })
	}
	s.awaitWaiting("UPDATE _view_ledger_%", 1)
	s.awaitWaiting("UPDATE _post_catalog_%", 3)
	s.awaitWaiting("%_sales_%FOR UPDATE", 1)
	require.NoError(t, frozen.Pause())
	began := time.Now()
	release()

	other := tr.site.Start(countEveryView)
	second := reader(t, other, "second")
	tr.await("a flush", func() bool { return tr.stored().total() == 100 })
	tr.await("an edit", func() bool { return other.Admin().Query(t.Context(), edit, site.Vars{"title": "Other"}, nil) == nil })
	tr.await("an order", func() bool {
		var data struct{ Claim struct{ Status string } }
		return second.Query(t.Context(), claim, nil, &data) == nil && data.Claim.Status != "PENDING"
	})
	t.Logf("the other server was held up for %s", time.Since(began))
	assert.Less(t, time.Since(began), longestDelay)

	require.NoError(t, frozen.Resume())
	requests.Wait()
	require.NoError(t, other.Stop(t.Context()))
	tr.send(100, frozen)
	tr.await("the thawed server to flush", func() bool { return tr.stored().total() >= 200 })
	assert.Equal(t, "Other", tr.db.Read.Post.GetX(t.Context(), 1).Title, "the frozen edits were undone")
	frozen.Admin().Must(t, edit, site.Vars{"title": "Thawed"}, nil)
	first.Must(t, claim, nil, nil)
	tr.assertExact()
	assert.Equal(t, 2, tr.db.Read.SaleOrder.Query().CountX(t.Context()))
}

func testFrozenMigration(t *testing.T, s sqlSite) {
	servers := site.New(t, site.Options{DatabaseURL: s.url})
	require.NoError(t, servers.Start().Stop(t.Context()))
	s.exec("DELETE FROM viewrank_migrations ORDER BY version_id DESC LIMIT 1")
	release := s.hold("SELECT id FROM viewrank_migrations FOR UPDATE")
	frozen := servers.Command("check")
	frozen.Stderr = t.Output()
	require.NoError(t, frozen.Start())
	s.awaitWaiting("INSERT INTO viewrank_migrations%", 1)
	require.NoError(t, frozen.Process.Signal(syscall.SIGSTOP))
	began := time.Now()
	release()

	require.NoError(t, s.migrate())
	t.Logf("the other server was held up for %s", time.Since(began))
	require.NoError(t, frozen.Process.Signal(syscall.SIGCONT))
	require.NoError(t, frozen.Wait())
	assert.EqualValues(t, 1, s.number("SELECT COUNT(*) FROM "+s.name()+".viewrank_migrations WHERE version_id = ?", database.Version()))
}

func testStoppedBeforeMigrating(t *testing.T, s sqlSite) {
	s.exec("CREATE TABLE viewrank_migrations (id serial, version_id bigint NOT NULL, is_applied boolean NOT NULL, tstamp timestamp NULL DEFAULT now())")
	require.NoError(t, s.migrate())
}

func testPausedSnapshot(t *testing.T, s sqlSite) {
	db := s.open()
	require.NoError(t, db.Snapshot(t.Context(), func(tx *ent.Client) error {
		assert.Zero(t, tx.Tag.Query().CountX(t.Context()))
		s.exec("INSERT INTO tags (name, name_key) VALUES ('late', 'late')")
		require.NoError(t, s.migrate(), "a start that migrates nothing does not end it")
		time.Sleep(longPause)
		tags, err := tx.Tag.Query().Count(t.Context())
		assert.Zero(t, tags)
		return err
	}))
}

func testSnapshotYields(t *testing.T, s sqlSite) {
	db := s.open()
	s.undoWriterAge()
	err := db.Snapshot(t.Context(), func(tx *ent.Client) error {
		tx.ViewWriter.Query().CountX(t.Context())
		require.NoError(t, s.migrate())
		_, err := tx.Tag.Query().Count(t.Context())
		return err
	})
	assert.ErrorContains(t, err, "so that another viewrank could migrate")
}

func testSlowMigration(t *testing.T, s sqlSite) {
	require.NoError(t, s.migrate())
	s.undoWriterAge()
	release := s.hold("SELECT id FROM view_writers")
	migrated := make(chan error, 1)
	go func() { migrated <- s.migrate() }()
	s.awaitWaiting("%ALTER TABLE%", 1)
	holder := func() int64 { return s.number("SELECT COALESCE(IS_USED_LOCK(?), 0)", "viewrank:"+s.name()) }
	before := holder()
	require.NotZero(t, before)
	time.Sleep(longPause)
	assert.Equal(t, before, holder())
	release()
	assert.NoError(t, <-migrated)
}

func TestTooManyConnectionsOfAUser(t *testing.T) {
	t.Parallel()
	mysql := testserver.NewSQL(t, testserver.EngineMySQL)
	s := sqlSite{t, mysql, mysql.NewDatabase(t)}
	user := s.name()
	s.exec("CREATE USER "+user, "GRANT ALL ON "+s.name()+".* TO "+user)
	address, err := url.Parse(s.url)
	require.NoError(t, err)
	address.User = url.User(user)
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: mysql.Addr()})
	server := site.New(t, site.Options{DatabaseURL: link.Reroute(address.String())}).Start()

	link.Cut()
	only, err := sql.Open("mysql", user+"@tcp("+mysql.Addr()+")/")
	require.NoError(t, err)
	defer only.Close()
	s.exec("ALTER USER " + user + " WITH MAX_USER_CONNECTIONS 1")
	require.Eventually(t, func() bool { return only.PingContext(t.Context()) == nil }, time.Minute, breather)
	link.Restore()

	response, err := server.Admin().Do(t.Context(), `mutation { createPost(input: {title: "New"}) { id } }`, nil)
	require.NoError(t, err)
	assert.Equal(t, "UNAVAILABLE", response.Code())
	assert.Contains(t, server.Log(), "Error 1226")
}

func reader(t *testing.T, server *site.Server, subject string) *site.Client {
	t.Helper()
	claims := jwt.MapClaims{"sub": subject, "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(viewranktest.JWTSecret))
	require.NoError(t, err)
	client := server.Anonymous()
	client.Header.Set("Authorization", "Bearer "+token)
	return client
}
