// Package backup copies a site's SQL data to a file and back, between any two databases.
//
// A backup is gzipped JSON Lines: a [Header], then each table that it lists as
// one array per row, closed by an empty array. gzip's checksum covers all of it.
// Times are RFC 3339 and bytes are base64.
//
// Invariants:
//
//   - Tables and columns come from ent's schema, so a new one needs no code here.
//   - Columns are matched by name. One that an older backup lacks takes its SQL
//     default, so a migration that rewrites rows must also do so in [Restore].
//   - Neither direction holds more than a few rows in memory.
//   - A file appears whole or not at all, and so do restored rows.
package backup

import (
	"fmt"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql/schema"
	"entgo.io/ent/schema/field"

	"github.com/viewrank/viewrank/ent/discovery"
	"github.com/viewrank/viewrank/ent/ledger"
	"github.com/viewrank/viewrank/ent/migrate"
	"github.com/viewrank/viewrank/ent/parkedcall"
	"github.com/viewrank/viewrank/ent/proof"
	"github.com/viewrank/viewrank/ent/viewwriter"
)

const (
	formatName    = "viewrank-backup"
	formatVersion = 1
)

// Header is the first line of a backup.
type Header struct {
	Format    string    `json:"format"`
	Version   int       `json:"version"`   // of the format
	Migration int64     `json:"migration"` // the version of the tables
	Created   time.Time `json:"created"`
	Timezone  string    `json:"timezone"`
	Tables    []Table   `json:"tables"` // each after those that it refers to
}

// Table describes the rows of one table.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	LastID  int64    `json:"lastId,omitempty"` // the highest id ever assigned, deleted rows included
}

// dataTables returns the tables that a backup holds, each after those that it
// refers to. The others describe running servers and their Redis.
func dataTables() []*schema.Table {
	seen := map[string]bool{discovery.Table: true, ledger.Table: true, parkedcall.Table: true, proof.Table: true, viewwriter.Table: true}
	var ordered []*schema.Table
	var visit func(*schema.Table)
	visit = func(table *schema.Table) {
		if seen[table.Name] {
			return
		}
		seen[table.Name] = true
		for _, key := range table.ForeignKeys {
			visit(key.RefTable)
		}
		ordered = append(ordered, table)
	}
	for _, table := range migrate.Tables {
		visit(table)
	}
	return ordered
}

// types returns the type that each column has in this version.
func (t Table) types() ([]field.Type, error) {
	tables := dataTables()
	at := slices.IndexFunc(tables, func(known *schema.Table) bool { return known.Name == t.Name })
	if at < 0 {
		return nil, fmt.Errorf("there is no table %q", t.Name)
	}
	types := make([]field.Type, len(t.Columns))
	for i, name := range t.Columns {
		column, known := tables[at].Column(name)
		if !known {
			return nil, fmt.Errorf("the table %s has no column %q", t.Name, name)
		}
		types[i] = column.Type
	}
	return types, nil
}

// newRow returns a place for each value, which both SQL and JSON can read and fill.
func newRow(types []field.Type) []any {
	row := make([]any, len(types))
	for i, kind := range types {
		row[i] = newValue(kind)
	}
	return row
}

// newValue returns a pointer to a pointer, which is nil for NULL.
func newValue(kind field.Type) any {
	switch {
	case kind == field.TypeBool:
		return new(*bool)
	case kind == field.TypeTime:
		return new(*time.Time)
	case kind == field.TypeBytes:
		return new(*[]byte)
	case kind.Integer():
		return new(*int64)
	case kind.Float():
		return new(*float64)
	}
	return new(*string)
}
