package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/config"
	"github.com/viewrank/viewrank/internal/database"
)

// ErrNoSite means that a server with these settings would make a new site.
var ErrNoSite = errors.New("there is no site here; give the same data-dir or database-url as the server has")

// OpenSite is OpenStores for a command. A forgotten setting must not pass for an
// empty site or move its days, so it makes no site, and keeps the site's time zone.
func OpenSite(ctx context.Context, settings config.Settings, env Env) (*Stores, error) {
	zone, err := storedTimezone(ctx, settings.Effective())
	if errors.Is(err, ErrNoSite) && settings.Demo {
		return OpenStores(ctx, settings, env)
	}
	if err != nil {
		return nil, err
	}
	if given := settings.Timezone.String(); given != zone && given != "UTC" {
		env.Log.Warn("using the site's own time zone; only a server can change it", "timezone", zone)
	}
	if err := settings.Timezone.UnmarshalText([]byte(zone)); err != nil {
		return nil, err
	}
	return OpenStores(ctx, settings, env)
}

func storedTimezone(ctx context.Context, settings config.Settings) (zone string, err error) {
	if _, err := os.Stat(filepath.Join(settings.DataDir, database.SQLiteFile)); settings.DatabaseURL == "" && errors.Is(err, os.ErrNotExist) {
		return "", ErrNoSite
	}
	err = withDatabase(ctx, settings, func(db *database.DB) error {
		site, err := db.Read.Site.Get(ctx, 1)
		if ent.IsNotFound(err) {
			return ErrNoSite
		}
		if err == nil {
			zone = site.Timezone
		}
		return err
	})
	return zone, err
}

func withDatabase(ctx context.Context, settings config.Settings, run func(*database.DB) error) error {
	db, err := database.Open(ctx, database.Config{URL: settings.DatabaseURL, DataDir: settings.DataDir})
	if err != nil {
		return err
	}
	return errors.Join(run(db), db.Close())
}
