package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

var errPostgresURL = errors.New("want postgres://user:password@host:port/database, with special characters percent-encoded")

// These name the schema in the URLs of Prisma, libpq and JDBC.
var schemaParameters = []string{"schema", "search_path", "currentSchema"}

// Hosts put these in the URL for other clients, and PostgreSQL would refuse them.
var foreignParameters = []string{"pgbouncer", "connection_limit", "pool_timeout", "supa", "workaround"}

// parsePostgres returns the connection's settings, and the schema if the URL names one. Its errors never quote the password.
func parsePostgres(address string) (config *pgx.ConnConfig, schema string, err error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, "", errPostgresURL
	}
	query := u.Query()
	for _, name := range schemaParameters {
		schema = cmp.Or(schema, query.Get(name))
	}
	if strings.Contains(schema, ",") {
		return nil, "", errors.New("must name one schema, which is viewrank's own")
	}
	for _, name := range slices.Concat(schemaParameters, foreignParameters) {
		query.Del(name)
	}
	u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	if config, err = pgx.ParseConfig(u.String()); err != nil {
		return nil, "", cmp.Or(errors.Unwrap(err), errPostgresURL) // err itself quotes the URL
	}
	// One round trip, and no statement that outlives it, as a pooler in transaction mode needs.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "viewrank")
	config.RuntimeParams["client_encoding"] = "UTF8"
	return config, schema, nil
}

func openPostgres(ctx context.Context, address string) (*DB, error) {
	config, schema, err := parsePostgres(address)
	if err != nil {
		return nil, err
	}
	connector := &postgresConnector{Connector: stdlib.GetConnector(*config)}
	if schema, err = connector.useSchema(ctx, schema); err != nil {
		return nil, err
	}
	pool := func(size int) *sql.DB {
		pool := sql.OpenDB(connector)
		pool.SetMaxOpenConns(size)
		pool.SetMaxIdleConns(size)
		pool.SetConnMaxLifetime(30 * time.Minute)
		pool.SetConnMaxIdleTime(time.Minute)
		return pool
	}
	db := newDB(dialect.Postgres, pool(mysqlReaders), pool(mysqlWriters))
	if err := migratePostgres(ctx, db, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// useSchema checks the server, and returns the schema that statements will run in.
func (c *postgresConnector) useSchema(ctx context.Context, wanted string) (string, error) {
	probe := sql.OpenDB(c)
	defer func() { _ = probe.Close() }()
	var usual, encoding string
	var version int
	err := probe.QueryRowContext(ctx, "SELECT COALESCE(current_schema(), ''), current_setting('server_encoding'), current_setting('server_version_num')").
		Scan(&usual, &encoding, &version)
	switch {
	case err != nil:
		return "", err
	case version < 140000:
		return "", errors.New("PostgreSQL must be version 14 or later")
	case encoding != "UTF8":
		return "", fmt.Errorf("the database's encoding is %s; make one with ENCODING 'UTF8'", encoding)
	case wanted == "" && usual == "":
		return "", errors.New("this user has no schema; name one with ?schema=viewrank")
	case wanted != "" && wanted != usual:
		c.setSchema = "; SET LOCAL search_path = " + pgx.Identifier{wanted}.Sanitize()
	}
	return cmp.Or(wanted, usual), nil
}

// postgresPassing lists the errors, and the classes of errors, that say nothing against the request.
var postgresPassing = []string{
	"08", "53", "57", "58", // the connection, resources, the operator or a time limit, the disk
	"40001", "40P01", lockNotAvailable, // a conflict, a deadlock, or a lock timeout
	"25006", "25P03", // read-only, or idle in a transaction for too long
}

const lockNotAvailable = "55P03"

func isPostgres(err error, codes ...string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(codes, func(code string) bool { return strings.HasPrefix(e.Code, code) })
}
