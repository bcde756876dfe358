package database

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/go-sql-driver/mysql"
)

const (
	mysqlReaders = 16
	mysqlWriters = 8
)

// A server that freezes keeps its locks until MySQL ends its connections. A statement that it
// has sent waits at most lockWait, and its connection is then silent: 25 s in all. Were lockWait
// the longer one, its waiting transactions would each take the lock in turn.
const (
	lockWait   = 10 * time.Second
	maxSilence = 15 * time.Second
)

var errMySQLURL = errors.New("want mysql://user:password@host:port/database, with special characters percent-encoded, or the driver's DSN")

// ParseMySQL reads a mysql:// URL or the driver's own DSN, and applies the
// settings that viewrank relies on. Its errors never quote the password.
func ParseMySQL(address string) (*mysql.Config, error) {
	if strings.Contains(address, "://") {
		address = strings.TrimPrefix(address, "jdbc:")
	}
	config, err := parseMySQLAddress(address)
	if err != nil {
		return nil, err
	}
	if config.DBName == "" {
		return nil, errors.New("names no database")
	}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	if err := translateParams(config, strings.HasPrefix(address, "mariadb://")); err != nil {
		return nil, err
	}
	config.ParseTime = true
	config.Loc = time.UTC
	config.InterpolateParams = true // one round trip per query, not three
	config.Timeout = cmp.Or(config.Timeout, 3*time.Second)
	config.ReadTimeout = cmp.Or(config.ReadTimeout, 60*time.Second)
	config.WriteTimeout = cmp.Or(config.WriteTimeout, 30*time.Second)
	config.Logger = &mysql.NopLogger{} // every failure also comes back as an error
	return config, config.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin"))
}

func parseMySQLAddress(address string) (*mysql.Config, error) {
	if !strings.Contains(address, "://") {
		config, err := mysql.ParseDSN(address)
		if err != nil {
			return nil, errMySQLURL
		}
		return config, nil
	}
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "mysql" && u.Scheme != "mariadb") || u.Hostname() == "" || u.Fragment != "" {
		return nil, errMySQLURL
	}
	// A parameter that was dropped or overruled might be the one that asks for TLS.
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errMySQLURL
	}
	for name, values := range query {
		if len(slices.Compact(slices.Clone(values))) > 1 {
			return nil, fmt.Errorf("%s is given twice", name)
		}
	}
	host := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config, err := mysql.ParseDSN(fmt.Sprintf("tcp(%s)/%s?%s", host, url.PathEscape(strings.TrimPrefix(u.Path, "/")), query.Encode()))
	if err != nil {
		return nil, err
	}
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	return config, nil
}

func openMySQL(ctx context.Context, address string) (*DB, error) {
	config, err := ParseMySQL(address)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	// Writers have a pool of their own, so that a crowd of readers cannot starve the flush.
	db := newDB(dialect.MySQL, mysqlPool(connector, mysqlReaders), mysqlPool(connector, mysqlWriters))
	if err := db.write.PingContext(ctx); err != nil { // unlike a migration, this times out
		return nil, errors.Join(withTLSCure(err), db.Close())
	}
	if err := migrateMySQL(ctx, config); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func mysqlPool(connector driver.Connector, size int) *sql.DB {
	pool := sql.OpenDB(sessionConnector{connector})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxLifetime(5 * time.Minute)
	pool.SetConnMaxIdleTime(maxSilence - 2*time.Second)
	return pool
}

// sessionSettings make snapshots hold on a server whose default isolation is weaker, and bound every lock.
var sessionSettings = []string{
	"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
	fmt.Sprintf("SET SESSION wait_timeout = %[1]d, net_read_timeout = %[1]d, net_write_timeout = %[1]d, "+
		"innodb_lock_wait_timeout = %[2]d, lock_wait_timeout = %[2]d", maxSilence/time.Second, lockWait/time.Second),
}

// lockLatest keeps MariaDB from failing a write to a row that changed since the transaction's first read.
// The locks taken here rely on seeing the latest row, as in MySQL, which lacks the variable.
const lockLatest = "SET SESSION innodb_snapshot_isolation = OFF"

// sessionConnector applies sessionSettings to each connection.
type sessionConnector struct{ driver.Connector }

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	execer := conn.(driver.ExecerContext) //nolint:forcetypeassert // The MySQL driver's connections are.
	for _, setting := range sessionSettings {
		if _, err := execer.ExecContext(ctx, setting, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	// A server or proxy that lacks the variable refuses this, which does no harm.
	if _, err := execer.ExecContext(ctx, lockLatest, nil); connectionLost(err) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err(), conn.Close())
	}
	return conn, nil
}
