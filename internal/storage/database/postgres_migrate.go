package database

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"github.com/viewrank/viewrank/ent"
)

// migratePostgres does all in one transaction, under a lock that ends with it. goose
// would need a lock that outlasts a transaction, which a pooler does not keep.
func migratePostgres(ctx context.Context, db *DB, schema string) error {
	ctx, cancel := context.WithTimeout(ctx, 24*time.Hour) // altering a large table takes as long as it takes
	defer cancel()
	for reconnects := 2; ; {
		switch err := db.Update(ctx, func(tx *ent.Client) error { return migrateSchema(ctx, tx, schema) }); {
		case LockTimeout(err):
			// A backup or another migration is at work. The queries that waited behind this one get a turn.
			time.Sleep(time.Second)
		case Unreachable(err) && reconnects > 0:
			reconnects--
		default:
			return err
		}
	}
}

func migrateSchema(ctx context.Context, tx *ent.Client, schema string) error {
	if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtext($1))", "viewrank:"+schema); err != nil {
		return err
	}
	var current string
	if err := Each(ctx, tx, "SELECT COALESCE(current_schema(), '')", func() {}, &current); err != nil {
		return err
	}
	// IF NOT EXISTS would still need the right to create one.
	if current == "" {
		if _, err := tx.ExecContext(ctx, "CREATE SCHEMA "+pgx.Identifier{schema}.Sanitize()); err != nil {
			return err
		}
	}
	if err := refuseForeignTables(ctx, tx, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+versionTable+" (version_id bigint PRIMARY KEY)"); err != nil {
		return err
	}
	var stored int64
	if err := Each(ctx, tx, "SELECT COALESCE(MAX(version_id), 0) FROM "+versionTable, func() {}, &stored); err != nil {
		return err
	}
	if err := refuseNewer(stored); err != nil {
		return err
	}
	const dir = "migrations/postgres"
	files, _ := migrations.ReadDir(dir) // embedded, and sorted by name
	for _, file := range files {
		if version, _ := goose.NumericComponent(file.Name()); version > stored {
			statements, _ := migrations.ReadFile(dir + "/" + file.Name())
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nINSERT INTO %s VALUES (%d)", statements, versionTable, version)); err != nil {
				return fmt.Errorf("migrating: %w", err)
			}
		}
	}
	return nil
}
