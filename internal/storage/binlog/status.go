package binlog

import (
	"cmp"
	"context"
	"errors"

	"github.com/viewrank/viewrank/ent"
)

// scanStatus reads the first columns of a statement's one row. Versions differ in
// what follows them: MySQL adds its GTIDs, and so does MariaDB from 12.3.
func scanStatus(ctx context.Context, client *ent.Client, statement string, dest ...any) error {
	rows, err := client.QueryContext(ctx, statement)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	for len(dest) < len(columns) {
		dest = append(dest, new(any))
	}
	if !rows.Next() {
		return cmp.Or(rows.Err(), errors.New("the database server reports no binary log"))
	}
	return rows.Scan(dest...)
}
