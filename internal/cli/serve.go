package cli

import (
	"context"
	"errors"

	"github.com/viewrank/viewrank/internal/app"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, in *invocation) error {
	server, err := app.Open(ctx, in.settings, in.env)
	if err != nil {
		return err
	}
	return errors.Join(server.Serve(ctx), server.Close())
}
