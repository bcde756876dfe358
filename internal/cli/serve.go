package cli

import (
	"context"
	"errors"

	"github.com/viewrank/viewrank/internal/app"
	"github.com/viewrank/viewrank/internal/heap"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, in *invocation) error {
	heap.Pace(ctx)
	server, err := app.Open(ctx, in.settings, in.env)
	if err != nil {
		return err
	}
	return errors.Join(server.Serve(ctx), server.Close())
}
