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

// longSnapshot is a read-only transaction that may pause between queries, as an export to a slow pipe does.
// A heartbeat tells the server that its process is not frozen. It ends itself rather than hold up a migration.
type longSnapshot struct {
	tx       *sql.Tx
	question string // for the connection that is migrating, or 0

	mu       sync.Mutex
	timer    *time.Timer
	rows     *sql.Rows // of the last query
	migrator int64     // the connection that was migrating at the last beat
	gaveWay  bool
}

func (db *DB) longSnapshot(ctx context.Context, fn func(tx *ent.Client) error) error {
	tx, err := db.read.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // there is nothing to commit
	s := &longSnapshot{tx: tx, question: "SELECT COALESCE(IS_USED_LOCK(" + migrationLock + "), 0)"}
	if db.Dialect == dialect.Postgres {
		s.question = "SELECT COALESCE(MAX(pid), 0) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
	}
	s.mu.Lock()
	s.timer = time.AfterFunc(heartbeat, func() { s.beat(ctx) })
	s.mu.Unlock()
	defer s.timer.Stop()
	return fn(ent.NewClient(ent.Driver(entsql.NewDriver(db.Dialect, entsql.Conn{ExecQuerier: s}))))
}

func (s *longSnapshot) beat(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rows != nil {
		if _, err := s.rows.Columns(); err == nil { // they are open, so the connection is taken
			s.timer.Reset(heartbeat)
			return
		}
	}
	before := s.migrator
	if s.tx.QueryRowContext(ctx, s.question).Scan(&s.migrator) != nil {
		return // the transaction is over
	}
	// A start may show for a moment. Only a migration does from one beat to the next.
	if s.gaveWay = before != 0 && before == s.migrator; s.gaveWay {
		_ = s.tx.Rollback()
		return
	}
	s.timer.Reset(heartbeat)
}

func (s *longSnapshot) QueryContext(ctx context.Context, query string, args ...any) (_ *sql.Rows, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gaveWay {
		return nil, errGaveWay
	}
	s.rows, err = s.tx.QueryContext(ctx, query, args...)
	return s.rows, err
}

func (s *longSnapshot) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tx.ExecContext(ctx, query, args...)
}
