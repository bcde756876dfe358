package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// SitePage is a page that the site has named or a reader has viewed. Times are Unix milliseconds.
type SitePage struct{ ent.Schema }

// Fields of the SitePage.
func (SitePage) Fields() []ent.Field {
	number := func(name, comment string) ent.Field { return field.Int64(name).Default(0).Comment(comment) }
	flag := func(name, comment string) ent.Field { return field.Bool(name).Default(false).Comment(comment) }
	return []ent.Field{
		serialID(),
		field.String("page_key").SchemaType(keyLength()).Unique().Comment("Its slug key, with the query if that names a post or a list's page."),
		field.Text("url"),
		flag("named", "The site has named it, at any time."),
		number("sitemap", "A hash of the URL of the sitemap that names it now."),
		field.String("lastmod").Default(""),
		field.Text("feed").Optional().Comment("What a feed has said of it, as JSON."),

		number("queue", "Where it waits to be read; see discovery's queue.go."),
		number("asks", "Rises with each request to read it, so that one made during a read is not lost."),
		number("not_before", "When to try again."),
		number("failures", "In a row."),

		number("read_at", ""),
		field.Text("validators").Optional().Comment("Its ETag and Last-Modified, a line each."),
		field.String("reason").Default("").Comment("Why it is no post."),
		number("post_id", "Its post, which may since be merged or deleted."),
		number("leads_to", "The post that its redirect or canonical leads to."),
		number("gone_at", "Since when it has answered 404 or 410."),
		flag("doubtful", "It is an article only while the site has no marked page."),

		number("pending", "What the end of the pass is to do to its post; see discovery's settle.go."),
		field.String("title").Default("").Comment("The title for that change."),
		flag("approved", "The admin asked for the read, so its change does not wait."),
	}
}

// Indexes of the SitePage.
func (SitePage) Indexes() []ent.Index {
	return []ent.Index{index.Fields("queue", "not_before"), index.Fields("named"), index.Fields("sitemap"), index.Fields("leads_to"), index.Fields("pending")}
}

// Discovery is the one row that all servers' discovery shares.
type Discovery struct{ ent.Schema }

// Fields of the Discovery.
func (Discovery) Fields() []ent.Field {
	return []ent.Field{
		givenID("Always 1."),
		field.Int64("holder").Default(0).Comment("Random; the server that fetches."),
		field.Int64("beat").Default(0).Comment("Rises while the holder lives."),
		field.Int64("surveys_asked").Default(0).Comment("The number of the survey that a view waits for."),
		field.Int64("surveys_forced").Default(0).Comment("The same for the admin."),
		field.Int64("surveys_begun").Default(0),
		field.Int64("surveys_done").Default(0),
		field.Bool("answers_all").Default(false).Comment("The site answers 200 to any path."),
		field.Bool("marked").Default(false).Comment("The site marks its articles."),
		field.Text("problem").Optional().Comment("What the last survey ran into."),
		field.Int64("rules").Default(0).Comment("A hash of the settings under which pages were read."),
		field.Int64("passed_at").Default(0).Comment("When all pages were last queued, in Unix milliseconds."),
	}
}

// Annotations of the Discovery.
func (Discovery) Annotations() []schema.Annotation { return table("discovery") }

// DeletedName is a slug key of a post that the admin deleted, or ?p= and its external id. Discovery makes no post of it.
type DeletedName struct{ ent.Schema }

// Fields of the DeletedName.
func (DeletedName) Fields() []ent.Field {
	return []ent.Field{serialID(), field.String("name_key").SchemaType(keyLength()).Unique()}
}
