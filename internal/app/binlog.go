package app

import (
	"context"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/internal/binlog"
	"github.com/viewrank/viewrank/scheduler"
)

// binlogJobs returns the job of watch-binlog, if that is set. It runs until its
// connection fails, so its interval is the pause before it connects again.
func (a *App) binlogJobs(ctx context.Context) ([]scheduler.Job, error) {
	if !a.Settings.WatchBinlog {
		return nil, nil
	}
	watcher, err := binlog.Open(ctx, binlog.Config{
		URL: a.Settings.DatabaseURL, DB: a.DB, Posts: a.Posts, Redis: a.Redis, Prefix: a.Prefix(), Clock: a.Clock, Log: a.Log,
	})
	if err != nil {
		return nil, fmt.Errorf("watch-binlog: %w", err)
	}
	return []scheduler.Job{{Name: "binlog", Every: 250 * time.Millisecond, Run: watcher.Follow}}, nil
}
