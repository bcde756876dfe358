package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Post is a page whose views are counted. Views never touch its row.
type Post struct{ ent.Schema }

// Fields of the Post.
func (Post) Fields() []ent.Field {
	return []ent.Field{
		serialID(),
		field.String("external_id").Optional().Nillable().Unique(),
		field.Text("slug").Comment("As it was written."),
		field.String("slug_key").SchemaType(keyLength()).Unique().Comment("The slug's normal form."),
		field.String("title"),
		field.Text("body"),
		field.Enum("status").Values("DRAFT", "PUBLISHED", "SCHEDULED", "UNLISTED"),
		field.Int64("author_id").Optional().Nillable(),
		field.Time("created_at").SchemaType(datetime()),
		field.Time("published_at").SchemaType(datetime()).Optional().Nillable(),
		field.Time("updated_at").SchemaType(datetime()),
		field.Int64("revision").Default(0).Comment("The catalog version of its last edit."),
		field.Text("url").Optional().Nillable(),
		field.Text("excerpt").Optional().Nillable(),
		field.Text("image_url").Optional().Nillable(),
		field.Int64("discovered").Default(0).Comment("A bit for each field that discovery wrote last, and so may change."),
	}
}

// Edges of the Post.
func (Post) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("author", User.Type).Field("author_id").Unique(),
		edge.To("taggings", PostTag.Type).Annotations(cascade()),
		edge.To("comments", Comment.Type).Annotations(cascade()),
		edge.To("aliases", PostAlias.Type).Annotations(cascade()),
		edge.To("merges", PostMerge.Type).Annotations(cascade()),
	}
}

// Indexes of the Post.
func (Post) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("status", "published_at"),
		index.Fields("author_id", "status", "published_at"),
		index.Fields("revision"),
	}
}

// User is an author of posts or comments.
type User struct{ ent.Schema }

// Fields of the User.
func (User) Fields() []ent.Field {
	return []ent.Field{
		serialID(),
		field.String("name"),
		field.String("subject").Optional().Nillable().Unique().Comment("The sub of the user's own token."),
	}
}

// Indexes of the User.
func (User) Indexes() []ent.Index { return []ent.Index{index.Fields("name")} }

// Tag groups posts.
type Tag struct{ ent.Schema }

// Fields of the Tag.
func (Tag) Fields() []ent.Field {
	return []ent.Field{
		serialID(),
		field.String("name").Comment("As it was first written."),
		field.String("name_key").SchemaType(keyLength()).Unique().Comment("The name in one letter case."),
	}
}

// PostTag puts a tag on a post. The ids keep a post's tags in the order given.
type PostTag struct{ ent.Schema }

// Fields of the PostTag.
func (PostTag) Fields() []ent.Field {
	return []ent.Field{serialID(), field.Int64("post_id"), field.Int64("tag_id")}
}

// Edges of the PostTag.
func (PostTag) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("post", Post.Type).Ref("taggings").Field("post_id").Unique().Required(),
		edge.To("tag", Tag.Type).Field("tag_id").Unique().Required().Annotations(cascade()),
	}
}

// Indexes of the PostTag.
func (PostTag) Indexes() []ent.Index {
	return []ent.Index{index.Fields("post_id", "tag_id").Unique(), index.Fields("tag_id", "post_id")}
}

// Catalog is the one row that every edit of posts locks and raises.
type Catalog struct{ ent.Schema }

// Fields of the Catalog.
func (Catalog) Fields() []ent.Field {
	return []ent.Field{
		givenID("Always 1."),
		field.Int64("version"),
		field.Int64("listing").Comment("The last version that changed which posts a list holds, or their order."),
	}
}

// Annotations of the Catalog.
func (Catalog) Annotations() []schema.Annotation { return table("post_catalog") }

// DeletedPost tells the other servers of a deletion, and is kept for a day.
type DeletedPost struct{ ent.Schema }

// Fields of the DeletedPost.
func (DeletedPost) Fields() []ent.Field {
	return []ent.Field{
		givenID("The post's id."),
		field.Int64("revision"),
		field.Time("deleted_at").SchemaType(datetime()),
		field.Bool("purged").Default(false).Comment("Its views have been removed."),
	}
}

// Indexes of the DeletedPost.
func (DeletedPost) Indexes() []ent.Index { return []ent.Index{index.Fields("revision")} }
