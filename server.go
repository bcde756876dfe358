// Viewrank serves exact, live view counts and rankings over GraphQL.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/viewrank/viewrank/internal/cli"
)

// version is set by release builds.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, version, os.Args[1:], os.Stdout, os.Stderr))
}
