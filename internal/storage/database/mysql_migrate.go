package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

// migrationLock is the SQL for the name of the lock that a migration holds.
const migrationLock = "CONCAT('viewrank:', LEFT(DATABASE(), 55))"

// migrateMySQL does all its work on the connection that holds the lock. A long statement
// thus keeps the lock, and a process that has lost the lock can run nothing.
func migrateMySQL(ctx context.Context, config *mysql.Config) error {
	config = config.Clone()
	config.ReadTimeout = 0 // altering a large table takes as long as it takes
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(lockingConnector{sessionConnector{connector}})
	db.SetMaxOpenConns(1)
	defer func() { _ = db.Close() }() // frees the lock

	for reconnects := 2; ; {
		switch err := migrateLocked(ctx, db); {
		case LockTimeout(err):
			// A backup is reading the table. The queries that waited behind the migration get a turn.
			time.Sleep(time.Second)
		case Unreachable(err) && reconnects > 0:
			reconnects--
		default:
			return err
		}
	}
}

func migrateLocked(ctx context.Context, db *sql.DB) error {
	if err := refuseForeignTables(ctx, db, "SHOW TABLES"); err != nil {
		return err
	}
	// goose makes its table and then its first row, and cannot go on from a process that stopped in between.
	var versions int
	if db.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+versionTable).Scan(&versions) == nil && versions == 0 {
		if _, err := db.ExecContext(ctx, "INSERT INTO "+versionTable+" (version_id, is_applied) VALUES (0, 1)"); err != nil {
			return err
		}
	}
	return migrateUp(ctx, db, goose.DialectMySQL, "migrations/mysql")
}

// lockingConnector makes connections that hold migrationLock until they end.
type lockingConnector struct{ driver.Connector }

func (c lockingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	queryer := conn.(driver.QueryerContext) //nolint:forcetypeassert // The MySQL driver's connections are.
	for locked := []driver.Value{nil}; locked[0] != int64(1); {
		rows, err := queryer.QueryContext(ctx, "SELECT GET_LOCK("+migrationLock+", 1)", nil)
		if err == nil {
			err = errors.Join(rows.Next(locked), rows.Close())
		}
		if err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}
