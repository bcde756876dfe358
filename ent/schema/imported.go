package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// ImportedDay is the part of a post's views on one day that came from a file.
type ImportedDay struct{ ent.Schema }

// Fields of the ImportedDay.
func (ImportedDay) Fields() []ent.Field {
	return []ent.Field{givenID("post_id << 20 | day, so that a post's rows lie together."), field.Int64("views")}
}

// ImportedTotal is what files have said of a post. The larger of its two
// numbers is the imported part of the post's count.
type ImportedTotal struct{ ent.Schema }

// Fields of the ImportedTotal.
func (ImportedTotal) Fields() []ent.Field {
	return []ent.Field{
		givenID("The post's id."),
		field.Int64("total").Comment("The last undated total."),
		field.Int64("dated").Comment("The sum of its imported days."),
	}
}

// CorrectedDay is a post's day whose views the admin has set, and which imports therefore skip.
type CorrectedDay struct{ ent.Schema }

// Fields of the CorrectedDay.
func (CorrectedDay) Fields() []ent.Field {
	return []ent.Field{givenID("post_id << 20 | day."), field.Int64("removed").Comment("The views that corrections took away.")}
}
