package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/viewrank/viewrank/internal/app"
	"github.com/viewrank/viewrank/internal/exporter"
)

type exportCommand struct {
	File   string `arg:"" optional:"" env:"-" default:"-" help:"The CSV file to write. Standard output by default."`
	Totals bool   `env:"-" help:"Write one row for each post, and no days."`
}

func (c exportCommand) Run(ctx context.Context, in *invocation) error {
	return in.withStores(ctx, func(stores *app.Stores) error {
		if err := stores.Counter.Flush(ctx); err != nil {
			stores.Log.Warn("the export lacks any views that still wait in Redis", "error", err)
		}
		options := exporter.Options{TotalsOnly: c.Totals, Progress: func(int64) {}}
		if c.File == "-" {
			_, err := exporter.Write(ctx, stores.DB, in.stdout, options)
			return err
		}
		line := in.newProgress()
		options.Progress = func(rows int64) { line.show("Writing: %s", counted(rows, "row")) }
		var written exporter.Written
		err := writeWhole(c.File, func(w io.Writer) (err error) {
			defer line.clear()
			written, err = exporter.Write(ctx, stores.DB, w, options)
			return err
		})
		if err == nil {
			in.say("Wrote %s and %s to %s.", counted(written.Posts, "post"), counted(written.Days, "daily amount"), c.File)
		}
		return err
	})
}

// writeWhole replaces a file only once all of it is written.
func writeWhole(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
