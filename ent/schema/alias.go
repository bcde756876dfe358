package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// PostAlias is a former slug or external id, which still leads to a post.
type PostAlias struct{ ent.Schema }

// Fields of the PostAlias.
func (PostAlias) Fields() []ent.Field {
	return []ent.Field{
		serialID(),
		field.Int64("post_id"),
		field.Text("slug").Optional().Nillable().Comment("As it was written."),
		field.String("slug_key").SchemaType(keyLength()).Optional().Nillable().Unique(),
		field.String("external_id").Optional().Nillable().Unique().Comment("Set where slug is not."),
		field.Int64("former_id").Default(0).Comment("The merged post that it named, or 0."),
	}
}

// Edges of the PostAlias.
func (PostAlias) Edges() []ent.Edge {
	return []ent.Edge{edge.From("post", Post.Type).Ref("aliases").Field("post_id").Unique().Required()}
}

// Indexes of the PostAlias.
func (PostAlias) Indexes() []ent.Index { return []ent.Index{index.Fields("post_id")} }

// Annotations of the PostAlias.
func (PostAlias) Annotations() []schema.Annotation { return table("post_aliases") }

// PostMerge leads from a post that was merged to the one that now has its views.
type PostMerge struct{ ent.Schema }

// Fields of the PostMerge.
func (PostMerge) Fields() []ent.Field {
	return []ent.Field{
		givenID("The merged post's id."),
		field.Int64("post_id"),
		field.Text("slug_key").Comment("The merged post's, so that an alias that is given again is still known as its."),
		field.Time("created_at").SchemaType(datetime()).Comment("The merged post's, by which its exports are known."),
	}
}

// Edges of the PostMerge.
func (PostMerge) Edges() []ent.Edge {
	return []ent.Edge{edge.From("post", Post.Type).Ref("merges").Field("post_id").Unique().Required()}
}

// Indexes of the PostMerge.
func (PostMerge) Indexes() []ent.Index { return []ent.Index{index.Fields("post_id")} }
