package database

import (
	"context"
	"crypto/rand"
	"fmt"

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

// ChangeTimezone stores another time zone. Days that are already cut stay as
// they are, so once there are dated views the change must be accepted.
func (db *DB) ChangeTimezone(ctx context.Context, from, to string, accepted bool) error {
	dated, err := db.Read.ViewDay.Query().Exist(ctx)
	if err != nil {
		return err
	}
	if dated && !accepted {
		return fmt.Errorf("timezone: stored views were dated in %s, not %s; pass --timezone %s, "+
			"or --accept-timezone-change to cut new days in %s and leave past days as they are", from, to, from, to)
	}
	return db.Write.Site.UpdateOneID(1).SetTimezone(to).Exec(ctx)
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.Read.Site.Get(ctx, 1)
	return err
}
