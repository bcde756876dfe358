package database

import (
	"context"
	"crypto/rand"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/site"
)

// Site returns what all servers on this database share, and makes it on first use.
func (db *DB) Site(ctx context.Context, timezone string) (*ent.Site, error) {
	row, err := db.Read.Site.Get(ctx, 1)
	if !ent.IsNotFound(err) {
		return row, err
	}
	err = db.Write.Site.Create().SetID(1).
		SetIdentity(rand.Text()).SetSecret([]byte(rand.Text())).SetTimezone(timezone).
		OnConflictColumns(site.FieldID).Ignore().Exec(ctx)
	if err != nil {
		return nil, err
	}
	return db.Read.Site.Get(ctx, 1)
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.Read.Site.Get(ctx, 1)
	return err
}
