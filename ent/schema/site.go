package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Site is the one row of what all servers of a site must agree on.
type Site struct{ ent.Schema }

// Fields of the Site.
func (Site) Fields() []ent.Field {
	return []ent.Field{
		givenID("Always 1."),
		field.String("identity").Comment("Random; tells this site's Redis keys from another's."),
		field.Bytes("secret").Sensitive().Comment("Keys the hashes of visitors and addresses."),
		field.String("timezone"),
		field.Bool("own_store").Default(false).Comment("The views are in a store of the program that embeds viewrank, and not in these tables."),
	}
}

// Annotations of the Site.
func (Site) Annotations() []schema.Annotation { return table("site") }

// Proof is a random word by which a process shows those that hold Redis that it shares their database.
type Proof struct{ ent.Schema }

// Fields of the Proof.
func (Proof) Fields() []ent.Field { return []ent.Field{serialID(), field.String("token")} }

// Annotations of the Proof.
func (Proof) Annotations() []schema.Annotation { return table("tenure_proofs") }

// SiteDay is a day's readers, and the views that it left out.
type SiteDay struct{ ent.Schema }

// Fields of the SiteDay.
func (SiteDay) Fields() []ent.Field {
	fields := []ent.Field{givenID("The day, counted from 1970-01-01.")}
	for _, figure := range []string{"readers", "duplicates", "bots", "capped", "ignored", "unknown"} {
		fields = append(fields, field.Int64(figure).Default(0))
	}
	return append(fields, field.Bytes("sketch").MaxLen(1<<20).Optional().Comment("A HyperLogLog of the readers, until late on the next day."))
}
