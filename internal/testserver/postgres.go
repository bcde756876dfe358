package testserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver of Root
)

// nobody runs what refuses to run as root.
const nobody = 65534

// PostgresOptions configures a server. The zero value is PostgreSQL with its default durability.
type PostgresOptions struct {
	// Pooled puts PgBouncer in front, in transaction mode.
	Pooled bool
	// Posts makes the shared buffers large enough for so many.
	Posts int
}

// Postgres is one PostgreSQL server. Its sites are schemas of one database, beside another program's table "posts".
// Its time zone is not UTC, and its collation not the order of bytes, so that nothing may lean on either.
type Postgres struct {
	server, pooler *child
	program        string
	args           []string
	root           *sql.DB
}

// StartPostgres starts the latest of Debian's PostgreSQL servers, or else the one on PATH.
func StartPostgres(ctx context.Context, options PostgresOptions) (*Postgres, error) {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres") // The pattern is valid.
	slices.Reverse(installed)
	program, err := findProgram("apt install postgresql", append(installed, "postgres")...)
	if err != nil {
		return nil, err
	}
	server, err := newUnprivileged(ctx)
	if err != nil {
		return nil, err
	}
	p := &Postgres{server: server, program: program}
	return ready(p, p.setUp(ctx, options))
}

func newUnprivileged(ctx context.Context) (*child, error) {
	c, err := newChild(ctx, 0)
	if err != nil || os.Getuid() != 0 {
		return c, err
	}
	c.uid = nobody
	return c, os.Chown(c.dir, nobody, nobody)
}

func (p *Postgres) setUp(ctx context.Context, options PostgresOptions) (err error) {
	data := p.server.path("data")
	initdb := exec.CommandContext(ctx, filepath.Join(filepath.Dir(p.program), "initdb"), "--pgdata", data, "--username=root", "--auth=trust", "--no-sync",
		"--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en")
	initdb.Dir, initdb.SysProcAttr = p.server.dir, dieWithParent(p.server.uid)
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	p.args = []string{
		"-D", data, "-h", loopback, "-p", strconv.Itoa(p.server.port), "-k", "", "--max_connections=400", "--timezone=Asia/Kathmandu",
		fmt.Sprintf("--shared_buffers=%dMB", 128+options.Posts/128),
	}
	if p.root, err = sql.Open("pgx", "postgres://root@"+p.server.Addr()+"/postgres?sslmode=disable"); err != nil {
		return err
	}
	if err := p.Start(ctx); err != nil {
		return err
	}
	if err := execAll(ctx, p.root, "CREATE TABLE public.posts (headline text)", "CREATE ROLE pooled LOGIN", "GRANT CREATE ON DATABASE postgres TO pooled"); err != nil || !options.Pooled {
		return err
	}
	return p.startPooler(ctx)
}

func (p *Postgres) startPooler(ctx context.Context) error {
	program, err := findProgram("apt install pgbouncer", "pgbouncer", "/usr/sbin/pgbouncer")
	if err != nil {
		return err
	}
	if p.pooler, err = newUnprivileged(ctx); err != nil {
		return err
	}
	settings := fmt.Sprintf("[databases]\npostgres = host=%s port=%d user=pooled\n[pgbouncer]\nlisten_addr = %[1]s\nlisten_port = %[3]d\nunix_socket_dir =\n"+
		"auth_type = any\npool_mode = transaction\nserver_round_robin = 1\ndefault_pool_size = 60\nmax_client_conn = 1000\nserver_login_retry = 1\nquery_wait_timeout = 5\n"+
		"log_connections = 0\nlog_disconnections = 0\n", loopback, p.server.port, p.pooler.port)
	if err := os.WriteFile(p.pooler.path("pgbouncer.ini"), []byte(settings), 0o644); err != nil { //nolint:gosec // Another user reads it, and it holds no secret.
		return err
	}
	return p.pooler.start(ctx, program, []string{"pgbouncer.ini"}, nil, p.pooler.listening)
}

// Addr implements SQL.
func (p *Postgres) Addr() string { return cmp.Or(p.pooler, p.server).Addr() }

// Root implements SQL. It goes around the pooler.
func (p *Postgres) Root() *sql.DB { return p.root }

// CreateDatabase implements SQL. Directly, a site has a user of its own with a schema of that name. Through
// the pooler, all sites share one user and its connections, and each URL names a schema.
func (p *Postgres) CreateDatabase(ctx context.Context) (string, error) {
	name := "db" + strings.ToLower(rand.Text()[:12])
	if p.pooler != nil {
		return "postgresql://pooled@" + p.Addr() + "/postgres?pgbouncer=true&schema=" + name, execAll(ctx, p.root, "CREATE SCHEMA "+name+" AUTHORIZATION pooled")
	}
	return "postgres://" + name + "@" + p.Addr() + "/postgres", execAll(ctx, p.root, "CREATE ROLE "+name+" LOGIN", "CREATE SCHEMA AUTHORIZATION "+name)
}

// NewDatabase implements SQL.
func (p *Postgres) NewDatabase(tb testing.TB) string {
	tb.Helper()
	return newDatabase(tb, p)
}

// placeOf reads a URL that CreateDatabase made.
func placeOf(databaseURL string) (schema, user string) {
	u, _ := url.Parse(databaseURL)
	return cmp.Or(u.Query().Get("schema"), u.User.Username()), u.User.Username()
}

// Enter implements SQL.
func (*Postgres) Enter(databaseURL string) string {
	schema, _ := placeOf(databaseURL)
	return "SET LOCAL search_path = " + schema
}

// Copy implements SQL.
func (p *Postgres) Copy(ctx context.Context, fromURL, toURL string) error {
	from, _ := placeOf(fromURL)
	to, owner := placeOf(toURL)
	var tables string
	if err := p.root.QueryRowContext(ctx, "SELECT string_agg(tablename, ',') FROM pg_tables WHERE schemaname = $1", from).Scan(&tables); err != nil {
		return err
	}
	var create, targets, fill []string
	for table := range strings.SplitSeq(tables, ",") {
		source, target := from+"."+table, to+"."+table
		create, targets = append(create, "CREATE TABLE IF NOT EXISTS "+target+" (LIKE "+source+" INCLUDING ALL)"), append(targets, target)
		fill = append(fill, "DELETE FROM "+target, "INSERT INTO "+target+" SELECT * FROM "+source)
	}
	sequences := fmt.Sprintf("SELECT setval('%s.' || sequencename, last_value) FROM pg_sequences WHERE schemaname = '%s'", to, from)
	return execAll(ctx, p.root, slices.Concat([]string{"BEGIN", "SET LOCAL session_replication_role = replica"}, create, fill,
		[]string{sequences, "GRANT ALL ON " + strings.Join(targets, ", ") + " TO " + owner, "COMMIT"})...)
}

// Start implements SQL. A pooler turns its clients away for a while after it has lost the server, so that is waited out.
func (p *Postgres) Start(ctx context.Context) error {
	probe := p.root
	if p.pooler != nil {
		var err error
		if probe, err = sql.Open("pgx", "postgres://pooled@"+p.Addr()+"/postgres?sslmode=disable"); err != nil {
			return err
		}
		defer func() { _ = probe.Close() }()
	}
	return p.server.start(ctx, p.program, p.args, nil, probe.PingContext)
}

// Stop implements SQL. Unlike a kill, SIGQUIT also ends the server's other processes.
func (p *Postgres) Stop() {
	if p.server.signal(syscall.SIGQUIT) == nil {
		<-p.server.exited
	}
}

// Close implements SQL.
func (p *Postgres) Close() {
	if p.root != nil {
		_ = p.root.Close()
	}
	if p.pooler != nil {
		p.pooler.remove()
	}
	p.Stop()
	p.server.remove()
}
