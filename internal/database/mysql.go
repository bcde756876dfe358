package database

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

const (
	mysqlReaders = 16
	mysqlWriters = 8
)

var errMySQLURL = errors.New("want mysql://user:password@host:port/database, with special characters percent-encoded, or the driver's DSN")

// ParseMySQL reads a mysql:// URL or the driver's own DSN, and applies the
// settings that viewrank relies on. Its errors never quote the password.
func ParseMySQL(address string) (*mysql.Config, error) {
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
	if err := trustCA(config); err != nil {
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
	if err != nil || (u.Scheme != "mysql" && u.Scheme != "mariadb") || u.Hostname() == "" {
		return nil, errMySQLURL
	}
	host := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config, err := mysql.ParseDSN(fmt.Sprintf("tcp(%s)/%s?%s", host, url.PathEscape(strings.TrimPrefix(u.Path, "/")), u.Query().Encode()))
	if err != nil {
		return nil, err
	}
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	return config, nil
}

// trustCA turns the tls-ca parameter into TLS that is verified against that file.
func trustCA(config *mysql.Config) error {
	path, ok := config.Params["tls-ca"]
	if !ok {
		return nil
	}
	delete(config.Params, "tls-ca")
	pem, err := os.ReadFile(path) //nolint:gosec // The operator names the file.
	if err != nil {
		return fmt.Errorf("tls-ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return fmt.Errorf("tls-ca: %s holds no PEM certificate", path)
	}
	host, _, err := net.SplitHostPort(config.Addr)
	if err != nil {
		return fmt.Errorf("tls-ca: %w", err)
	}
	config.TLS = &tls.Config{RootCAs: roots, ServerName: host, MinVersion: tls.VersionTLS12}
	config.AllowFallbackToPlaintext = false
	return nil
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
	if err := migrateMySQL(ctx, db.write); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func mysqlPool(connector driver.Connector, size int) *sql.DB {
	pool := sql.OpenDB(sessionConnector{connector})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxLifetime(5 * time.Minute)
	return pool
}

// sessionConnector makes snapshots hold on a server whose default isolation is weaker.
type sessionConnector struct{ driver.Connector }

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	execer := conn.(driver.ExecerContext) //nolint:forcetypeassert // The MySQL driver's connections are.
	if _, err := execer.ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// migrateMySQL holds a named lock, which MySQL frees by itself if this process dies.
func migrateMySQL(ctx context.Context, db *sql.DB) error {
	const name = "CONCAT('viewrank:', LEFT(DATABASE(), 55))"
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	for locked := false; !locked; {
		if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK("+name+", 1)").Scan(&locked); err != nil {
			return err
		}
	}
	defer func() { _, _ = conn.ExecContext(ctx, "DO RELEASE_LOCK("+name+")") }()

	if err := refuseForeignTables(ctx, db, "SHOW TABLES"); err != nil {
		return err
	}
	return migrateUp(ctx, db, goose.DialectMySQL, "migrations/mysql")
}

func mysqlUnreachable(err error) bool {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		// Too many connections, shutting down, lock timeout, deadlock, read-only (twice), killed.
		return slices.Contains([]uint16{1040, 1053, 1205, 1213, 1290, 1836, 1927}, e.Number)
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn)
}
