package database

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// answerWait bounds a statement whose caller has set no deadline, so that a dead link is noticed.
const answerWait = time.Minute

// postgresLimits bound a frozen server's locks, as on MySQL. Nothing is ever set for a session, which a pooler would hand to another client.
var postgresLimits = fmt.Sprintf("; SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %d; "+
	"SET LOCAL tcp_user_timeout = %[2]d; SET LOCAL jit = off", lockWait.Milliseconds(), maxSilence.Milliseconds())

// PostgreSQL's text cannot hold NUL, which a comment or a token's subject may. It is stored after a character that is none.
var (
	escapeNUL   = strings.NewReplacer("\x00", "\uFFFF0", "\uFFFF", "\uFFFF1")
	unescapeNUL = strings.NewReplacer("\uFFFF0", "\x00", "\uFFFF1", "\uFFFF")
)

// postgresConnector makes pgx's connections behave as the other two databases' do.
type postgresConnector struct {
	driver.Connector
	// setSchema follows BEGIN, unless the schema is the user's usual one. A lone statement then needs a transaction too.
	setSchema string
}

func (c *postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errLinkFailed, err)
	}
	return &postgresConn{stdConn: conn.(*stdlib.Conn), setSchema: c.setSchema}, nil //nolint:forcetypeassert // pgx's connections are.
}

type stdConn = stdlib.Conn

type postgresConn struct {
	*stdConn
	setSchema string
	inTx      bool
}

var errLinkFailed = errors.New("the connection to PostgreSQL failed")

// explain marks a failure that has cost the connection.
func (c *postgresConn) explain(err error) error {
	if err != nil && c.Conn().IsClosed() && !errors.Is(err, driver.ErrBadConn) {
		return fmt.Errorf("%w: %w", errLinkFailed, err)
	}
	return err
}

// patient returns a context that ends if answered is not called in time.
func patient(ctx context.Context) (_ context.Context, answered func() bool, cancel func()) {
	if _, bounded := ctx.Deadline(); bounded {
		return ctx, func() bool { return true }, func() {}
	}
	ctx, end := context.WithCancel(ctx)
	timer := time.AfterFunc(answerWait, end)
	return ctx, timer.Stop, func() { timer.Stop(); end() }
}

func (c *postgresConn) run(ctx context.Context, statements string) (pgconn.CommandTag, error) {
	ctx, _, cancel := patient(ctx)
	defer cancel()
	tag, err := c.Conn().Exec(ctx, statements)
	return tag, c.explain(err)
}

// BeginTx lets a writer see all that was committed before it got its lock, and a reader one state.
func (c *postgresConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	begin := "BEGIN ISOLATION LEVEL READ COMMITTED"
	if options.ReadOnly {
		begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	}
	if _, err := c.run(ctx, begin+postgresLimits+c.setSchema); errors.Is(err, errLinkFailed) && ctx.Err() == nil {
		return nil, driver.ErrBadConn // nothing has happened, so another connection may try
	} else if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.inTx = true
	return postgresTx{c}, nil
}

type postgresTx struct{ conn *postgresConn }

func (tx postgresTx) Commit() error {
	tag, err := tx.end("COMMIT")
	if err == nil && tag.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	return err
}

func (tx postgresTx) Rollback() error {
	_, err := tx.end("ROLLBACK")
	return err
}

func (tx postgresTx) end(how string) (pgconn.CommandTag, error) {
	tx.conn.inTx = false
	return tx.conn.run(context.Background(), how)
}

// before prepares a statement's arguments, and returns what to call with its outcome.
func (c *postgresConn) before(ctx context.Context, args []driver.NamedValue) (after func(error) error, err error) {
	for i, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg.Value)
		if err != nil {
			return nil, err
		}
		switch value := value.(type) {
		case string:
			args[i].Value = escapeNUL.Replace(value)
		case time.Time:
			args[i].Value = value.UTC()
		default:
			args[i].Value = value
		}
	}
	if c.inTx || c.setSchema == "" {
		return c.explain, nil
	}
	tx, err := c.BeginTx(ctx, driver.TxOptions{})
	return func(err error) error {
		if err != nil {
			_ = tx.Rollback()
			return c.explain(err)
		}
		return tx.Commit()
	}, err
}

func (c *postgresConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	after, err := c.before(ctx, args)
	if err != nil {
		return nil, err
	}
	ctx, _, cancel := patient(ctx)
	defer cancel()
	result, err := c.stdConn.ExecContext(ctx, query, args)
	return result, after(err)
}

func (c *postgresConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	after, err := c.before(ctx, args)
	if err != nil {
		return nil, err
	}
	ctx, answered, cancel := patient(ctx)
	rows, err := c.stdConn.QueryContext(ctx, query, args)
	if answered(); err != nil {
		cancel()
		return nil, after(err)
	}
	return &postgresRows{Rows: rows, after: after, cancel: cancel}, nil
}

type postgresRows struct {
	driver.Rows
	after  func(error) error // nil once it is called
	cancel func()
}

// Next fails at the end if the statement's own transaction does, so that an INSERT which returns its id is never taken for stored.
func (r *postgresRows) Next(values []driver.Value) error {
	switch err := r.Rows.Next(values); {
	case err == io.EOF: //nolint:errorlint // A wrapped one is a broken link.
		return cmp.Or(r.finish(nil), io.EOF)
	case err != nil:
		return r.finish(err)
	}
	for i, value := range values {
		if text, ok := value.(string); ok && strings.Contains(text, "\uFFFF") {
			values[i] = unescapeNUL.Replace(text)
		}
	}
	return nil
}

func (r *postgresRows) Close() error { return r.finish(nil) }

func (r *postgresRows) finish(err error) error {
	after := r.after
	if r.after = nil; after == nil {
		return err
	}
	defer r.cancel()
	return after(cmp.Or(err, r.Rows.Close()))
}
