package cli

import (
	"context"
	"errors"

	"github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transfer/exporter"
)

type exportCommand struct {
	File   string `arg:"" optional:"" env:"-" default:"-" help:"The CSV file to write. Standard output by default."`
	Totals bool   `env:"-" help:"Write one row for each post, and no days."`
}

func (c exportCommand) Run(ctx context.Context, in *invocation) error {
	s, err := site.Open(ctx, in.Config)
	if database.Unwritable(err) {
		return site.Rescue(ctx, in.Config, err, func(db *database.DB) error { return c.write(ctx, in, db) })
	}
	if err != nil {
		return err
	}
	if err := errors.Join(s.Posts.Purge(ctx), s.Counter.Flush(ctx)); err != nil {
		s.Log.Warn("the export lacks any views that still wait in Redis", "error", err)
	}
	return errors.Join(c.write(ctx, in, s.DB), s.Close())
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
