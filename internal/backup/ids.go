package backup

import (
	"context"
	"fmt"

	"entgo.io/ent/dialect"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/database"
)

// readLastIDs returns the highest id that each table has ever assigned. tx must be a transaction.
func readLastIDs(ctx context.Context, tx *ent.Client, kind string) (map[string]int64, error) {
	query := "SELECT name, seq FROM sqlite_sequence"
	if kind == dialect.MySQL {
		// MySQL would answer from figures that are up to a day old. MariaDB reads this as a comment.
		if _, err := tx.ExecContext(ctx, "/*!80003 SET SESSION information_schema_stats_expiry = 0 */"); err != nil {
			return nil, err
		}
		query = "SELECT table_name, auto_increment - 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND auto_increment > 0"
	}
	lastIDs := map[string]int64{}
	var table string
	var id int64
	return lastIDs, database.Each(ctx, tx, query, func() { lastIDs[table] = id }, &table, &id)
}

// reserveIDs makes each table assign only ids above its LastID. MySQL cannot do
// this within a transaction, but unused ids harm nothing if the restore then fails.
func reserveIDs(ctx context.Context, db *database.DB, tables []Table) error {
	for _, table := range tables {
		if table.LastID == 0 {
			continue
		}
		statement := fmt.Sprintf("ALTER TABLE `%s` AUTO_INCREMENT = %d", table.Name, table.LastID+1)
		if db.Dialect == dialect.SQLite {
			statement = fmt.Sprintf("DELETE FROM sqlite_sequence WHERE name = '%[1]s'; INSERT INTO sqlite_sequence VALUES ('%[1]s', %d)",
				table.Name, table.LastID)
		}
		if _, err := db.Write.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
