package app

import (
	"context"
	"fmt"

	"github.com/viewrank/viewrank/internal/config"
	"github.com/viewrank/viewrank/internal/demo"
	"github.com/viewrank/viewrank/scheduler"
)

// seedDemo fills the demo's store. given is the settings as the user gave them.
func (s *Stores) seedDemo(ctx context.Context, given config.Settings) error {
	if given.DatabaseURL != "" || given.RedisURL != "" {
		s.Log.Warn("database-url and redis-url are ignored: the demo has a store of its own", "folder", s.Settings.DataDir)
	}
	s.demo = &demo.Site{DB: s.DB, SQL: s.SQL, Posts: s.Posts, Zone: s.Counter.Zone(), Clock: s.Clock}
	if err := s.demo.Seed(ctx); err != nil {
		return fmt.Errorf("demo: %w", err)
	}
	return nil
}

func (a *App) demoJob() scheduler.Job {
	return scheduler.Job{Name: "demo", Every: demo.TrickleEvery, Run: func(ctx context.Context) error {
		return a.demo.Trickle(ctx, a.services.Views)
	}}
}
