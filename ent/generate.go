// Package ent is the generated SQL client. Only ent/schema is written by hand.
package ent

//go:generate go tool ent generate --feature sql/upsert,sql/execquery,sql/modifier ./schema
