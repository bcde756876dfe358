package database

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"github.com/viewrank/viewrank/ent/migrate"
)

// MySQL cannot roll back DDL, so each of its migrations must be safe to run twice.
//
//go:embed migrations
var migrations embed.FS

const versionTable = "viewrank_migrations"

// Version returns the number of the last migration, which every open database has reached.
func Version() int64 {
	files, _ := migrations.ReadDir("migrations/sqlite") // embedded, and sorted by name
	version, _ := goose.NumericComponent(files[len(files)-1].Name())
	return version
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func refuseNewer(stored int64) error {
	if stored > Version() {
		return fmt.Errorf("the database is at version %d, but this viewrank knows only up to %d; upgrade viewrank", stored, Version())
	}
	return nil
}

// refuseForeignTables fails if a database that viewrank never migrated already
// has a table under one of its names.
func refuseForeignTables(ctx context.Context, db querier, listTables string) error {
	rows, err := db.QueryContext(ctx, listTables)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	present := map[string]bool{}
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return err
		}
		present[strings.ToLower(name)] = true
	}
	if err := rows.Err(); err != nil || present[versionTable] {
		return err
	}
	for _, table := range migrate.Tables {
		if present[table.Name] {
			return fmt.Errorf("the database already holds a table %q that viewrank did not make; give viewrank a database of its own, or on PostgreSQL a schema with ?schema=viewrank", table.Name)
		}
	}
	return nil
}

func migrateUp(ctx context.Context, db *sql.DB, dialect goose.Dialect, dir string) error {
	files, err := fs.Sub(migrations, dir)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, _, err := provider.GetVersions(ctx)
	if err := cmp.Or(err, refuseNewer(stored)); err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	return nil
}
