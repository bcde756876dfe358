package database

import (
	"context"
	"fmt"
	"strings"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/viewrank/viewrank/ent"
)

// This file holds all the SQL that differs by dialect, outside of opening and migrating a database.

// OnConflict returns the end of an INSERT that, where the id exists, adds to some columns and sets others.
func (db *DB) OnConflict(table string, add, set []string) string {
	clause, incoming := " ON CONFLICT (id) DO UPDATE SET ", "excluded.%s"
	if db.Dialect == dialect.MySQL {
		clause, incoming = " ON DUPLICATE KEY UPDATE ", "VALUES(%s)"
	}
	var assignments []string
	for _, column := range add {
		assignments = append(assignments, column+" = "+table+"."+column+" + "+fmt.Sprintf(incoming, column))
	}
	for _, column := range set {
		assignments = append(assignments, column+" = "+fmt.Sprintf(incoming, column))
	}
	return clause + strings.Join(assignments, ", ")
}

// OneWriter reports that a transaction locks the whole database, and that those who wait for it poll.
func (db *DB) OneWriter() bool { return db.Dialect == dialect.SQLite }

// ForUpdate makes a query keep other writers from its rows until the transaction ends.
func (db *DB) ForUpdate(query *entsql.Selector) {
	if !db.OneWriter() {
		query.ForUpdate()
	}
}

// Descending is the order that puts NULL last, as only PostgreSQL must be told to.
func (db *DB) Descending() []entsql.OrderTermOption {
	if db.Dialect == dialect.Postgres {
		return []entsql.OrderTermOption{entsql.OrderDesc(), entsql.OrderNullsLast()}
	}
	return []entsql.OrderTermOption{entsql.OrderDesc()}
}

// LastIDs returns the highest id that each table has ever assigned. tx must be a transaction.
func (db *DB) LastIDs(ctx context.Context, tx *ent.Client) (map[string]int64, error) {
	query := "SELECT name, seq FROM sqlite_sequence"
	if db.Dialect == dialect.Postgres {
		query = "SELECT LEFT(sequencename, -LENGTH('_id_seq')), last_value FROM pg_sequences WHERE schemaname = current_schema() AND last_value IS NOT NULL"
	}
	if db.Dialect == dialect.MySQL {
		// MySQL would answer from figures that are up to a day old. MariaDB reads this as a comment.
		if _, err := tx.ExecContext(ctx, "/*!80003 SET SESSION information_schema_stats_expiry = 0 */"); err != nil {
			return nil, err
		}
		query = "SELECT table_name, auto_increment - 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND auto_increment > 0"
	}
	lastIDs := map[string]int64{}
	var table string
	var id int64
	return lastIDs, Each(ctx, tx, query, func() { lastIDs[table] = id }, &table, &id)
}

// ReserveIDs makes a table assign only ids above last. MySQL cannot do this within a transaction.
func (db *DB) ReserveIDs(ctx context.Context, table string, last int64) error {
	statement := fmt.Sprintf("ALTER TABLE `%s` AUTO_INCREMENT = %d", table, last+1)
	if db.Dialect == dialect.SQLite {
		statement = fmt.Sprintf("DELETE FROM sqlite_sequence WHERE name = '%[1]s'; INSERT INTO sqlite_sequence VALUES ('%[1]s', %d)", table, last)
	}
	if db.Dialect == dialect.Postgres {
		statement = fmt.Sprintf("SELECT setval(pg_get_serial_sequence('%s', 'id'), %d)", table, last)
	}
	_, err := db.Write.ExecContext(ctx, statement)
	return err
}
