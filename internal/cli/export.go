package cli

import (
	"context"
	"errors"

	"github.com/viewrank/viewrank/internal/app"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/internal/exporter"
)

type exportCommand struct {
	File   string `arg:"" optional:"" env:"-" default:"-" help:"The CSV file to write. Standard output by default."`
	Totals bool   `env:"-" help:"Write one row for each post, and no days."`
}

func (c exportCommand) Run(ctx context.Context, in *invocation) error {
	stores, err := app.OpenSite(ctx, in.settings, in.env)
	if database.Unwritable(err) {
		return app.Rescue(ctx, in.settings, in.env, err, func(db *database.DB) error { return c.write(ctx, in, db) })
	}
	if err != nil {
		return err
	}
	if err := stores.Counter.Flush(ctx); err != nil {
		stores.Log.Warn("the export lacks any views that still wait in Redis", "error", err)
	}
	return errors.Join(c.write(ctx, in, stores.DB), stores.Close())
}

func (c exportCommand) write(ctx context.Context, in *invocation, db *database.DB) error {
	options := exporter.Options{TotalsOnly: c.Totals, Progress: func(int64) {}}
	if c.File == "-" {
		_, err := exporter.Write(ctx, db, in.stdout, options)
		return err
	}
	line := in.newProgress()
	options.Progress = func(rows int64) { line.show("Writing", counted(rows, "row")) }
	written, err := exporter.WriteFile(ctx, db, c.File, options)
	line.clear()
	if err == nil {
		in.say("Wrote %s and %s to %s.", counted(written.Posts, "post"), counted(written.Days, "daily amount"), c.File)
	}
	return err
}
