package sqlstore

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/viewrank/viewrank/ent"
)

const rowsPerStatement = 2000

// upsert describes a bulk insert of numbers, keyed by id.
type upsert struct {
	table   string
	columns []string // id first
	add     []string // on a conflict, the new value is added to these
	set     []string // and replaces these
}

// exec writes the rows, whose values follow each other in one slice.
func (u upsert) exec(ctx context.Context, tx *ent.Client, db DB, values []int64) error {
	head := fmt.Sprintf("INSERT INTO %s (%s) VALUES ", u.table, strings.Join(u.columns, ", "))
	tail := db.OnConflict(u.table, u.add, u.set)
	var text []byte
	for chunk := range slices.Chunk(u.distinct(values), rowsPerStatement*len(u.columns)) {
		text = append(text[:0], head...)
		for row := range slices.Chunk(chunk, len(u.columns)) {
			text = append(text, '(')
			for _, value := range row {
				text = append(strconv.AppendInt(text, value, 10), ',')
			}
			text = append(text[:len(text)-1], ')', ',')
		}
		text = append(text[:len(text)-1], tail...)
		if _, err := tx.ExecContext(ctx, string(text)); err != nil {
			return err
		}
	}
	return nil
}

// distinct joins the rows that have one id, since PostgreSQL changes a row only once in a statement.
func (u upsert) distinct(values []int64) []int64 {
	width, rising := len(u.columns), true
	for i := width; i < len(values) && rising; i += width {
		rising = values[i] > values[i-width]
	}
	if rising {
		return values
	}
	joined, places := make([]int64, 0, len(values)), map[int64]int{}
	for row := range slices.Chunk(values, width) {
		at, seen := places[row[0]]
		if !seen {
			places[row[0]], joined = len(joined), append(joined, row...)
			continue
		}
		for i, column := range u.columns {
			if slices.Contains(u.add, column) {
				joined[at+i] += row[i]
			} else {
				joined[at+i] = row[i]
			}
		}
	}
	return joined
}
