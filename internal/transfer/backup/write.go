package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/schema"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/siteday"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transfer/wholefile"
)

// Write stores one snapshot of db in a file that only its owner can read, and
// returns the number of rows. It replaces an earlier backup, but no other file.
func Write(ctx context.Context, db *database.DB, path string, now time.Time) (rows int64, err error) {
	if err := checkReplaceable(path); err != nil {
		return 0, err
	}
	err = wholefile.Write(path, func(file io.Writer) error {
		buffer := bufio.NewWriterSize(file, 1<<16)
		packer := gzip.NewWriter(buffer)
		err := db.Snapshot(ctx, func(tx *ent.Client) (err error) {
			rows, err = dump(ctx, db, tx, packer, now)
			return err
		})
		return errors.Join(err, packer.Close(), buffer.Flush())
	})
	return rows, err
}

func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		if info.Size() == 0 {
			return nil
		}
		if earlier, err := openFile(path); err == nil {
			return earlier.Close()
		}
	}
	return fmt.Errorf("%s exists and is not a backup; name another file", path)
}

func dump(ctx context.Context, db *database.DB, tx *ent.Client, out io.Writer, now time.Time) (rows int64, err error) {
	// This first read fixes the snapshot, so that no id in it is above the counters read below.
	site, err := tx.Site.Get(ctx, 1)
	if err != nil {
		return 0, err
	}
	lastIDs, err := db.LastIDs(ctx, tx)
	if err != nil {
		return 0, err
	}
	header := Header{
		Format: formatName, Version: formatVersion, Migration: database.Version(),
		Created: now.UTC().Truncate(time.Second), Timezone: site.Timezone,
	}
	tables := dataTables()
	for _, table := range tables {
		// A sketch of readers must not outlive the next day.
		columns := slices.DeleteFunc(names(table.Columns), func(name string) bool { return table.Name == siteday.Table && name == siteday.FieldSketch })
		header.Tables = append(header.Tables, Table{table.Name, columns, lastIDs[table.Name]})
	}
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(header); err != nil {
		return 0, err
	}
	for i, table := range header.Tables {
		query, _ := entsql.Dialect(db.Dialect).Select(table.Columns...).From(entsql.Table(table.Name)).
			OrderBy(names(tables[i].PrimaryKey)...).Query()
		n, err := dumpTable(ctx, tx, table, query, lines)
		if err != nil {
			return 0, fmt.Errorf("copying %s: %w", table.Name, err)
		}
		rows += n
	}
	return rows, nil
}

func dumpTable(ctx context.Context, tx *ent.Client, table Table, query string, lines *json.Encoder) (n int64, err error) {
	types, err := table.types()
	if err != nil {
		return 0, err
	}
	row := newRow(types)
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	for ; rows.Next(); n++ {
		if err := rows.Scan(row...); err != nil {
			return 0, err
		}
		if err := lines.Encode(row); err != nil {
			return 0, err
		}
	}
	if err := rows.Err(); err != nil {
		return 0, err
	}
	return n, lines.Encode(row[:0])
}

func names(columns []*schema.Column) []string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = column.Name
	}
	return list
}
