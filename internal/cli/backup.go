package cli

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/transfer/backup"
)

type backupCommand struct {
	File string `arg:"" env:"-" help:"The file to write. It holds drafts and the site's secret."`
}

func (c backupCommand) Run(ctx context.Context, in *invocation) error {
	rows, err := site.Backup(ctx, in.Config, c.File)
	if err == nil {
		in.say("Wrote %d rows to %s.", rows, c.File)
	}
	return err
}

type restoreCommand struct {
	File       string `arg:"" env:"-" help:"A file that viewrank backup wrote."`
	ResetRedis bool   `env:"-" help:"Drop the views that Redis holds for another database under redis-prefix. Stop that database's servers first."`
}

func (c restoreCommand) Run(ctx context.Context, in *invocation) error {
	file, err := backup.Open(ctx, c.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := site.Restore(ctx, in.Config, file, c.ResetRedis); err != nil {
		return err
	}
	in.say("Restored %d rows from the backup of %s.", file.Rows, file.Created.Format(time.RFC3339))
	if file.Timezone != in.Settings.Timezone.String() {
		in.say("Serve it with --timezone %s.", file.Timezone)
	}
	return nil
}
