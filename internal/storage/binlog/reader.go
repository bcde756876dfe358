package binlog

import (
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/viewrank/viewrank/ent/catalog"
	"github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/posttag"
	"github.com/viewrank/viewrank/ent/tag"
	"github.com/viewrank/viewrank/ent/user"
)

// The log names no columns by default, so they are found by their place in the table.
const (
	idColumn     = 0
	postIDColumn = 1 // of post_tags
)

// place is a point between two transactions in one server's log.
type place struct {
	Server uint32 `json:"server"` // its server_id
	File   string `json:"file"`
	Offset uint32 `json:"offset"`
}

// decodeRowsOf returns a decoder that leaves other databases and tables without
// rows. A flush's events then cost no more than their headers.
func decodeRowsOf(schema string) func(*replication.RowsEvent, []byte) error {
	return func(event *replication.RowsEvent, data []byte) error {
		start, err := event.DecodeHeader(data)
		if err != nil || string(event.Table.Schema) != schema {
			return err
		}
		switch string(event.Table.Table) {
		case catalog.Table, post.Table, posttag.Table, tag.Table, user.Table:
			return event.DecodeData(start, data)
		}
		return nil
	}
}

// reader turns events into changes.
type reader struct {
	at      place // after the last whole transaction
	own     bool  // the current transaction is viewrank's
	changes changes
}

func (r *reader) read(event *replication.BinlogEvent) {
	switch e := event.Event.(type) {
	case *replication.RotateEvent:
		r.at.File, r.at.Offset = string(e.NextLogName), uint32(e.Position) //nolint:gosec // The protocol's offsets have 32 bits.
	case *replication.XIDEvent:
		r.at.Offset, r.own = event.Header.LogPos, false
	case *replication.TransactionPayloadEvent:
		for _, inner := range e.Events {
			r.read(inner)
		}
	case *replication.RowsEvent:
		if !r.own && len(e.Rows) > 0 {
			r.readRows(e)
		}
	}
}

func (r *reader) readRows(event *replication.RowsEvent) {
	c, kind := &r.changes, event.Type()
	switch table := string(event.Table.Table); {
	case table == catalog.Table:
		r.own = true
	case table == post.Table:
		c.posts = appendColumn(c.posts, event, idColumn)
	case table == posttag.Table:
		c.posts = appendColumn(c.posts, event, postIDColumn)
	case kind == replication.EnumRowsEventTypeInsert:
		// No post shows a new tag or user yet.
	case table == tag.Table && kind == replication.EnumRowsEventTypeDelete:
		// The log leaves out what a foreign key does, so nothing says which posts had the tag.
		c.everything = true
	case table == tag.Table:
		c.tags = appendColumn(c.tags, event, idColumn)
	case kind == replication.EnumRowsEventTypeDelete:
		c.authorless = true
	default:
		c.users = appendColumn(c.users, event, idColumn)
	}
}

// appendColumn takes a column from each row as it was before and after.
func appendColumn(ids []int64, event *replication.RowsEvent, column int) []int64 {
	for _, row := range event.Rows {
		if id, ok := row[column].(int64); ok {
			ids = append(ids, id)
		}
	}
	return ids
}
