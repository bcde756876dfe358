package testserver

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
)

const sqlUser = "viewrank"

// MySQLOptions configures a server. The zero value is MySQL with its default durability and binary log.
type MySQLOptions struct {
	// MariaDB runs MariaDB instead.
	MariaDB bool
	// TLS makes the server refuse plain connections. Its URLs name its authority in tls-ca.
	TLS bool
	// Posts makes the buffer pool large enough for so many, as on a server that is sized for its data.
	Posts int
	// Args holds more options for the server, such as "--max-connections=500".
	Args []string
}

// MySQL is one MySQL or MariaDB server.
//
// MySQL's mysqld is the one that VIEWRANK_TEST_MYSQLD names, else the one that .ci/install
// puts in viewrank/mysql-8.4 under the user's cache folder, else the one on PATH.
type MySQL struct {
	*child
	program  string
	args     []string
	cert     *certificate
	password string
	root     *sql.DB
}

// StartMySQL starts a server that has no databases yet.
func StartMySQL(ctx context.Context, options MySQLOptions) (*MySQL, error) {
	install, err := findSQLServer(ctx, options.MariaDB)
	if err != nil {
		return nil, err
	}
	c, err := newChild(ctx, 0)
	if err != nil {
		return nil, err
	}
	m := &MySQL{child: c, program: install.server, password: rand.Text()}
	return ready(m, m.setUp(ctx, install, options))
}

// NewMySQL is StartMySQL for a test.
func NewMySQL(tb testing.TB, options MySQLOptions) *MySQL {
	tb.Helper()
	return forTest(tb, StartMySQL, options)
}

func (m *MySQL) setUp(ctx context.Context, install sqlInstall, options MySQLOptions) (err error) {
	m.args = append(serverArgs(m.path("data")), "--bind-address="+loopback, fmt.Sprint("--port=", m.port),
		"--socket="+m.path("socket"), "--pid-file="+m.path("pid"), "--tmpdir="+m.dir, "--skip-name-resolve", "--secure-file-priv=")
	if !options.MariaDB {
		m.args = append(m.args, "--mysqlx=OFF")
	}
	if options.TLS {
		if m.cert, err = newCertificate(m.dir); err != nil {
			return err
		}
		m.args = append(m.args, "--require-secure-transport=ON",
			"--ssl-ca="+m.cert.caFile, "--ssl-cert="+m.cert.certFile, "--ssl-key="+m.cert.keyFile)
	}
	m.args = append(append(m.args, fmt.Sprintf("--innodb-buffer-pool-size=%dM", 128+options.Posts/128)), options.Args...)

	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.Logger = "root", "unix", m.path("socket"), &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	m.root = sql.OpenDB(connector)

	empty, err := install.emptyData(ctx)
	if err != nil {
		return err
	}
	if err := os.CopyFS(m.path("data"), os.DirFS(empty)); err != nil {
		return err
	}
	if err := m.Start(ctx); err != nil {
		return err
	}
	_, err = m.root.ExecContext(ctx, "CREATE USER "+sqlUser+" IDENTIFIED BY '"+m.password+"'")
	return err
}

// Root is a pool of the root user's connections, with no database chosen. Close closes it.
func (m *MySQL) Root() *sql.DB { return m.root }

// CreateDatabase makes an empty database and returns its database-url,
// mysql://user:password@127.0.0.1:port/name. The user has no rights beyond such databases.
func (m *MySQL) CreateDatabase(ctx context.Context) (string, error) {
	name := "db" + strings.ToLower(rand.Text()[:12])
	for _, statement := range []string{"CREATE DATABASE " + name, "GRANT ALL ON " + name + ".* TO " + sqlUser} {
		if _, err := m.root.ExecContext(ctx, statement); err != nil {
			return "", err
		}
	}
	u := url.URL{Scheme: "mysql", User: url.UserPassword(sqlUser, m.password), Host: m.Addr(), Path: name}
	if m.cert != nil {
		u.RawQuery = url.Values{"tls-ca": {m.cert.caFile}}.Encode()
	}
	return u.String(), nil
}

// NewDatabase is CreateDatabase for a test.
func (m *MySQL) NewDatabase(tb testing.TB) string {
	tb.Helper()
	return newDatabase(tb, m)
}

func mysqlName(databaseURL string) string { return path.Base(strings.Split(databaseURL, "?")[0]) }

// Enter implements SQL.
func (*MySQL) Enter(databaseURL string) string { return "USE " + mysqlName(databaseURL) }

// Copy implements SQL.
func (m *MySQL) Copy(ctx context.Context, fromURL, toURL string) error {
	var tables string
	const list = "SELECT GROUP_CONCAT(table_name) FROM information_schema.tables WHERE table_schema = ?"
	if err := m.root.QueryRowContext(ctx, list, mysqlName(fromURL)).Scan(&tables); err != nil {
		return err
	}
	var create, fill []string
	for table := range strings.SplitSeq(tables, ",") {
		source, target := mysqlName(fromURL)+"."+table, mysqlName(toURL)+"."+table
		create = append(create, "CREATE TABLE IF NOT EXISTS "+target+" LIKE "+source)
		fill = append(fill, "DELETE FROM "+target, "INSERT INTO "+target+" SELECT * FROM "+source)
	}
	return execAll(ctx, m.root, slices.Concat(create, []string{"SET foreign_key_checks = 0", "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "BEGIN"},
		fill, []string{"COMMIT", "SET foreign_key_checks = 1"})...)
}

// Start starts a stopped server on the same port and data.
func (m *MySQL) Start(ctx context.Context) error {
	return m.start(ctx, m.program, m.args, nil, m.root.PingContext)
}

// Stop kills the server. What it had committed is there after Start.
func (m *MySQL) Stop() { m.kill() }

// Close stops the server and deletes its files.
func (m *MySQL) Close() {
	if m.root != nil {
		_ = m.root.Close()
	}
	m.remove()
}
