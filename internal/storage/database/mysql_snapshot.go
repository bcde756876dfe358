package database

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/viewrank/viewrank/ent"
)

const heartbeat = maxSilence / 3

var errGaveWay = errors.New("this long read was ended so that another viewrank could migrate the database; run it again")

// mysqlSnapshot is a read-only transaction that may pause between queries, as an export to a slow pipe does.
// A heartbeat tells MySQL that its process is not frozen. It ends itself rather than hold up a migration.
type mysqlSnapshot struct {
	tx *sql.Tx

	mu       sync.Mutex
	timer    *time.Timer
	rows     *sql.Rows // of the last query
	migrator int64     // the connection that held migrationLock at the last beat
	gaveWay  bool
}

func snapshotMySQL(ctx context.Context, pool *sql.DB, fn func(tx *ent.Client) error) error {
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // there is nothing to commit
	s := &mysqlSnapshot{tx: tx}
	s.mu.Lock()
	s.timer = time.AfterFunc(heartbeat, func() { s.beat(ctx) })
	s.mu.Unlock()
	defer s.timer.Stop()
	return fn(ent.NewClient(ent.Driver(entsql.NewDriver(dialect.MySQL, entsql.Conn{ExecQuerier: s}))))
}

func (s *mysqlSnapshot) beat(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rows != nil {
		if _, err := s.rows.Columns(); err == nil { // they are open, so the connection is taken
			s.timer.Reset(heartbeat)
			return
		}
	}
	before := s.migrator
	if s.tx.QueryRowContext(ctx, "SELECT COALESCE(IS_USED_LOCK("+migrationLock+"), 0)").Scan(&s.migrator) != nil {
		return // the transaction is over
	}
	// Every start takes the lock for a moment. Only a migration holds it from one beat to the next.
	if s.gaveWay = before != 0 && before == s.migrator; s.gaveWay {
		_ = s.tx.Rollback()
		return
	}
	s.timer.Reset(heartbeat)
}

func (s *mysqlSnapshot) QueryContext(ctx context.Context, query string, args ...any) (_ *sql.Rows, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gaveWay {
		return nil, errGaveWay
	}
	s.rows, err = s.tx.QueryContext(ctx, query, args...)
	return s.rows, err
}

func (s *mysqlSnapshot) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tx.ExecContext(ctx, query, args...)
}
