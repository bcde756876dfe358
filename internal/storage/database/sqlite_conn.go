package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strings"

	"modernc.org/sqlite"
)

// SQLite takes longer to compile a small statement than to run it, so each connection keeps its latest ones.
const keptStatements, longestKept = 24, 1024

func openSQLitePool(url string) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(url)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(sqliteConnector{connector}), nil
}

type sqliteConnector struct{ driver.Connector }

func (c sqliteConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &sqliteConn{driverConn: conn.(driverConn)}, nil //nolint:forcetypeassert // The driver's connections are.
}

// What the driver's types can do.
type (
	driverConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.ConnPrepareContext
		driver.ExecerContext
		driver.QueryerContext
		driver.Pinger
		driver.SessionResetter
		driver.Validator
		IsReadOnly(schema string) (bool, error)
	}
	driverStmt interface {
		driver.StmtExecContext
		driver.StmtQueryContext
		Close() error
	}
	driverRows interface {
		driver.RowsColumnTypeDatabaseTypeName
		driver.RowsColumnTypeScanType
	}
)

type sqliteConn struct {
	driverConn
	idle []statement // the least recently used first
}

type statement struct {
	driverStmt
	text string
}

// take returns a compiled statement, which is its caller's alone until it is put back.
func (c *sqliteConn) take(ctx context.Context, text string) (statement, error) {
	if at := slices.IndexFunc(c.idle, func(s statement) bool { return s.text == text }); at >= 0 {
		found := c.idle[at]
		c.idle = slices.Delete(c.idle, at, at+1)
		return found, nil
	}
	compiled, err := c.PrepareContext(ctx, text)
	if err != nil {
		return statement{}, err
	}
	return statement{compiled.(driverStmt), text}, nil //nolint:forcetypeassert // The driver's statements are.
}

func (c *sqliteConn) put(s statement) {
	if c.idle = append(c.idle, s); len(c.idle) > keptStatements {
		_ = c.idle[0].Close() // could only repeat the error of its last run
		c.idle = slices.Delete(c.idle, 0, 1)
	}
}

// worthKeeping leaves out such statements as PRAGMA, which acts as it is compiled.
func worthKeeping(text string) bool {
	verb, _, _ := strings.Cut(text, " ")
	return len(text) <= longestKept && (verb == "SELECT" || verb == "INSERT" || verb == "UPDATE")
}

// bindIDs makes an argument of each list from [IDs], so that the text is the same for any ids.
func bindIDs(text string, args []driver.NamedValue) (string, []driver.NamedValue) {
	if len(args) > 0 {
		return text, args
	}
	parts := strings.Split(text, idsMark)
	for i := 1; i < len(parts); i++ {
		end := strings.IndexByte(parts[i], ')')
		args = append(args, driver.NamedValue{Ordinal: i, Value: "[" + parts[i][:end] + "]"})
		parts[i] = parts[i][end:]
	}
	return strings.Join(parts, "SELECT value FROM json_each(?)"), args
}

func (c *sqliteConn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if !worthKeeping(text) {
		return c.driverConn.ExecContext(ctx, text, args)
	}
	s, err := c.take(ctx, text)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(ctx, args)
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	c.put(s)
	return result, nil
}

func (c *sqliteConn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	if text, args = bindIDs(text, args); !worthKeeping(text) {
		return c.driverConn.QueryContext(ctx, text, args)
	}
	s, err := c.take(ctx, text)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(ctx, args)
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return &sqliteRows{rows.(driverRows), c, s}, nil //nolint:forcetypeassert // The driver's rows are.
}

func (c *sqliteConn) Close() error {
	for _, s := range c.idle {
		_ = s.Close()
	}
	c.idle = nil
	return c.driverConn.Close()
}

type sqliteRows struct {
	driverRows
	conn *sqliteConn
	of   statement
}

func (r *sqliteRows) Close() error {
	if err := r.driverRows.Close(); err != nil {
		_ = r.of.Close()
		return err
	}
	r.conn.put(r.of)
	return nil
}
