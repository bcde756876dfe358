// Package schema describes the SQL tables. A change here needs a migration in
// internal/storage/database/migrations.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// datetime replaces MySQL's TIMESTAMP, which has no fractions and ends in 2038. Times are in UTC, whatever a session's zone.
func datetime() map[string]string {
	return map[string]string{dialect.MySQL: "datetime(6)", dialect.Postgres: "timestamp"}
}

// keyLength leaves room for a name of 255 characters to grow by case folding,
// and is the longest utf8mb4 column that MySQL can index.
func keyLength() map[string]string { return map[string]string{dialect.MySQL: "varchar(768)"} }

// serialID is an id that SQL assigns and never reuses.
func serialID() ent.Field { return field.Int64("id") }

// givenID is an id that the writer supplies.
func givenID(comment string) ent.Field {
	incremental := false
	return field.Int64("id").Comment(comment).Annotations(entsql.Annotation{Incremental: &incremental})
}

func table(name string) []schema.Annotation {
	return []schema.Annotation{entsql.Annotation{Table: name}}
}

func cascade() entsql.Annotation { return entsql.Annotation{OnDelete: entsql.Cascade} }
