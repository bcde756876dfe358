package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Sale is limited stock offered to readers. Every transaction that adds orders locks its row first.
type Sale struct{ ent.Schema }

// Fields of the Sale.
func (Sale) Fields() []ent.Field {
	return []ent.Field{
		serialID(),
		field.String("title"),
		field.Int64("post_id").Optional().Nillable().Comment("Cleared when the post is deleted."),
		field.Int("stock"),
		field.Int("sold").Default(0),
		field.Time("starts_at").SchemaType(datetime()).Optional().Nillable(),
		field.Time("ends_at").SchemaType(datetime()).Optional().Nillable(),
		field.Bool("closed").Default(false).Comment("The admin ended it, whatever a server's clock says."),
		field.Bool("settled").Default(false).Comment("It has ended, and no reservation waits in Redis."),
	}
}

// Edges of the Sale.
func (Sale) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("post", Post.Type).Field("post_id").Unique(),
		edge.To("orders", SaleOrder.Type),
	}
}

// Indexes of the Sale.
func (Sale) Indexes() []ent.Index {
	return []ent.Index{index.Fields("settled"), index.Fields("post_id")}
}

// SaleOrder is one item sold to one reader. It is never changed.
type SaleOrder struct{ ent.Schema }

// Fields of the SaleOrder.
func (SaleOrder) Fields() []ent.Field {
	return []ent.Field{
		serialID(),
		field.Int64("sale_id"),
		field.Int("place").Comment("1 for a sale's first order, and so on up to sold."),
		// Even utf8mb4_bin ignores trailing spaces.
		field.String("subject").SchemaType(map[string]string{dialect.MySQL: "varbinary(1020)"}),
		field.Int64("ticket").Comment("Random; tells the claim that made the order from the reader's other claims."),
		field.Time("claimed_at").SchemaType(datetime()),
	}
}

// Edges of the SaleOrder.
func (SaleOrder) Edges() []ent.Edge {
	return []ent.Edge{edge.From("sale", Sale.Type).Ref("orders").Field("sale_id").Unique().Required()}
}

// Indexes of the SaleOrder.
func (SaleOrder) Indexes() []ent.Index {
	return []ent.Index{index.Fields("sale_id", "place").Unique(), index.Fields("sale_id", "subject").Unique()}
}
