package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Ledger is the one row that says which views SQL holds. Every transaction
// that changes a count locks it first.
type Ledger struct{ ent.Schema }

// Fields of the Ledger.
func (Ledger) Fields() []ent.Field {
	return []ent.Field{
		givenID("Always 1."),
		field.Int64("epoch").Comment("The life of Redis from which batches are accepted."),
		field.Int64("batch").Comment("The last batch stored in this epoch."),
		field.String("token").Comment("That batch's random token."),
		field.Int64("version").Comment("Rises when counts change by any way but a batch."),
		field.Int64("total").Default(0).Comment("The sum of view_counts and view_pending."),
	}
}

// Annotations of the Ledger.
func (Ledger) Annotations() []schema.Annotation { return table("view_ledger") }

// ViewCount is a post's stored total.
type ViewCount struct{ ent.Schema }

// Fields of the ViewCount.
func (ViewCount) Fields() []ent.Field {
	return []ent.Field{
		givenID("The post's id."),
		field.Int64("views"),
		field.Int64("undated").Default(0).Comment("The part of views that belongs to no day."),
		field.Int64("trend").Default(0).Comment("The Unix microsecond at which its decaying score falls to 1."),
	}
}

// Indexes of the ViewCount.
func (ViewCount) Indexes() []ent.Index { return []ent.Index{index.Fields("views")} }

// ViewRollup is a post's views in one day, week, month or year.
type ViewRollup struct{ ent.Schema }

// Fields of the ViewRollup.
func (ViewRollup) Fields() []ent.Field {
	return []ent.Field{
		givenID("board << 40 | post_id, so that a board's rows lie together."),
		field.Int32("board").Comment("The period << 20 | its first day, counted from 1970-01-01."),
		field.Int64("post_id"),
		field.Int64("views"),
	}
}

// Indexes of the ViewRollup.
func (ViewRollup) Indexes() []ent.Index { return []ent.Index{index.Fields("board", "views")} }

// ViewDay is the whole site's views in one day.
type ViewDay struct{ ent.Schema }

// Fields of the ViewDay.
func (ViewDay) Fields() []ent.Field {
	return []ent.Field{givenID("The day, counted from 1970-01-01."), field.Int64("views")}
}

// ViewPending is a post's counted views that are not yet in its total and rollups.
type ViewPending struct{ ent.Schema }

// Fields of the ViewPending.
func (ViewPending) Fields() []ent.Field {
	return []ent.Field{
		givenID("The post's id."),
		field.Int32("day"),
		field.Int64("views"),
		field.Int64("at").Comment("When they count as read, for trending, in Unix milliseconds."),
	}
}

// Annotations of the ViewPending.
func (ViewPending) Annotations() []schema.Annotation { return table("view_pending") }

// ViewVisit is the visits that one call counted straight into SQL. It is read
// only after a restart, and deleted after the duplicate window.
type ViewVisit struct{ ent.Schema }

// Fields of the ViewVisit.
func (ViewVisit) Fields() []ent.Field {
	return []ent.Field{
		serialID(),
		field.Int64("at").Comment("The call's last view, in Unix milliseconds."),
		field.Bytes("hashes").Comment("Eight bytes each, big-endian."),
	}
}

// Indexes of the ViewVisit.
func (ViewVisit) Indexes() []ent.Index { return []ent.Index{index.Fields("at")} }

// ViewWriter is the last call that a server applied straight to SQL. It makes
// sending that call again harmless.
type ViewWriter struct{ ent.Schema }

// Fields of the ViewWriter.
func (ViewWriter) Fields() []ent.Field {
	return []ent.Field{
		givenID("Random, one per server process. The row -1 holds, as its seq, the time up to which writers were deleted."),
		field.Int64("seq"),
		field.Bytes("verdicts"),
		field.Int64("noticed").Default(0).Comment("When upkeep first saw this call, in Unix milliseconds; 0 until then."),
	}
}

// ParkedCall is a call to Redis that was unanswered when its server stopped.
type ParkedCall struct{ ent.Schema }

// Fields of the ParkedCall.
func (ParkedCall) Fields() []ent.Field {
	return []ent.Field{givenID("The call's writer."), field.Text("payload").Comment("The call as JSON.")}
}
