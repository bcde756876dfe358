// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/alecthomas/kong"
	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/telemetry"
	"github.com/viewrank/viewrank/server/config"
)

// Exit codes.
const (
	exitFailed = 1
	exitUsage  = 2
)

type commandLine struct {
	config.Settings `embed:""`

	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Serve   serveCommand   `cmd:"" default:"1" help:"Serve the API. This is the default."`
	Import  importCommand  `cmd:"" help:"Bring in view counts from another counter's export, a CSV or JSON file, or a workbook. Safe while servers run."`
	Export  exportCommand  `cmd:"" help:"Write totals and per-day views as CSV that imports again."`
	Flush   flushCommand   `cmd:"" help:"Move the views that wait in Redis to SQL now."`
	Rebuild rebuildCommand `cmd:"" help:"Load the boards in Redis again from SQL. No view is lost."`
	Check   checkCommand   `cmd:"" help:"Compare totals, per-day rows and boards, and name any post that differs."`
	Backup  backupCommand  `cmd:"" help:"Write all data to a file. Safe while servers run."`
	Restore restoreCommand `cmd:"" help:"Fill an empty database from a backup."`
	Health  healthCommand  `cmd:"" help:"Exit with 0 if the server at the listen address is ready."`
}

// invocation is what every command's Run is given.
type invocation struct {
	site.Config
	stdout, stderr io.Writer
}

// withSite runs a command on the site that these settings name.
func (in *invocation) withSite(ctx context.Context, run func(*site.Site) error) error {
	s, err := site.Open(ctx, in.Config)
	if err != nil {
		return err
	}
	return errors.Join(run(s), s.Close())
}

func (in *invocation) say(format string, args ...any) {
	_, _ = fmt.Fprintf(in.stdout, format+"\n", args...)
}

// Run runs the command that args name, and returns the exit code. version is
// that of a release build, or empty.
func Run(ctx context.Context, version string, args []string, stdout, stderr io.Writer) int {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	var line commandLine
	answered := false // by --help or --version
	parser := kong.Must(&line,
		kong.Name("viewrank"),
		kong.Description("Exact, live view counts and rankings over GraphQL."),
		kong.DefaultEnvars("VIEWRANK"),
		kong.Vars{"version": "viewrank " + version},
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command, err := parser.Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "viewrank: %v\nSee viewrank --help.\n", err)
		return exitUsage
	}
	in := &invocation{Config: site.Config{Settings: line.Settings}, stdout: stdout, stderr: stderr}
	if err := in.run(ctx, command, version); err != nil {
		_, _ = fmt.Fprintf(stderr, "viewrank: %v\n", err)
		return exitFailed
	}
	return 0
}

func (in *invocation) run(ctx context.Context, command *kong.Context, version string) (err error) {
	options := &slog.HandlerOptions{Level: in.Settings.LogLevel}
	var handler slog.Handler = slog.NewTextHandler(in.stderr, options)
	if in.Settings.LogFormat == "json" {
		handler = slog.NewJSONHandler(in.stderr, options)
	}
	in.Clock = clockwork.NewRealClock()
	in.Log = slog.New(telemetry.QuietHandler(handler, in.Clock))
	if in.Tracing, err = telemetry.Setup(ctx, version, in.Log); err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if err := in.Tracing.Shutdown(ctx); err != nil {
			in.Log.Warn("the last traces were not exported", "error", err)
		}
	}()
	return command.Run(in)
}
