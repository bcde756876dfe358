package cli

import (
	"context"

	"github.com/viewrank/viewrank/internal/heap"
	"github.com/viewrank/viewrank/server"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, in *invocation) error {
	heap.Pace(ctx)
	s, err := server.New(ctx, server.Config{Settings: in.Settings, Log: in.Log, Traces: in.Tracing.Provider(), Clock: in.Clock})
	if err != nil {
		return err
	}
	return s.ListenAndServe(ctx)
}
