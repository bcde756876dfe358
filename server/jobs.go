package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"entgo.io/ent/dialect"

	"github.com/viewrank/viewrank/internal/demo"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/binlog"
	"github.com/viewrank/viewrank/scheduler"
)

// startJobs lists and starts everything that a server does in the background.
func (s *Server) startJobs(ctx context.Context) error {
	on, every := s.site, s.site.Settings.FlushInterval
	jobs := append(s.housekeeping(), scheduler.Job{Name: "queue", Every: 100 * time.Millisecond, Run: on.Counter.Drain})
	if upkeep, buffered := on.Counter.Upkeep(); buffered {
		jobs = append(jobs,
			scheduler.Job{Name: "flush", Every: every, Wake: upkeep.TickNow, Run: upkeep.Tick},
			scheduler.Job{Name: "reload", Every: time.Minute, Wake: upkeep.ReloadNow, Run: upkeep.Reload},
		)
	} else {
		jobs = append(jobs, scheduler.Job{Name: "fold", Every: min(every, time.Second), Run: on.Counter.Fold})
	}
	if on.Demo != nil {
		trickle := func(ctx context.Context) error { return on.Demo.Trickle(ctx, s.services.Views) }
		jobs = append(jobs, scheduler.Job{Name: "demo", Every: demo.TrickleEvery, Run: trickle})
	}
	for i, job := range jobs {
		jobs[i].Run = on.Tracing.Job(job.Name, job.Run)
	}
	jobs = append(jobs, s.services.Discovery.Jobs()...) // several turns a second would drown the traces
	if on.Settings.WatchBinlog {
		if on.DB.Dialect != dialect.MySQL {
			return errors.New("watch-binlog: needs MySQL or MariaDB as database-url")
		}
		watcher, err := binlog.Open(ctx, binlog.Config{
			URL: on.Settings.DatabaseURL, DB: on.DB, Posts: on.Posts, Redis: on.Redis, Prefix: on.Prefix(), Clock: on.Clock, Log: on.Log,
		})
		if err != nil {
			return fmt.Errorf("watch-binlog: %w", err)
		}
		// It runs until its connection fails, so its interval is the pause before it connects again.
		jobs = append(jobs, scheduler.Job{Name: "binlog", Every: 250 * time.Millisecond, Run: watcher.Follow})
	}

	lasting, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { scheduler.New(on.Clock, on.Log, jobs...).Run(lasting) })
	s.stopJobs = func() {
		cancel()
		running.Wait()
	}
	return nil
}

// housekeeping is the jobs that Flush also runs.
func (s *Server) housekeeping() []scheduler.Job {
	on, every := s.site, s.site.Settings.FlushInterval
	return []scheduler.Job{
		{Name: "catalog", Every: every, Run: on.Posts.Sync},
		{Name: "rescan", Every: post.RescanInterval, Run: on.Posts.Rescan},
		{Name: "facets", Every: post.RescanInterval, Wake: scheduler.AtStart(), Run: on.Posts.Catalog().RescanFacets},
		{Name: "sweep", Every: 10 * time.Second, Run: on.Counter.Sweep},
		{Name: "purge", Every: max(every, time.Second), Run: on.Posts.Purge},
		{Name: "tally", Every: every, Run: s.services.Tally.Flush},
		{Name: "orders", Every: time.Second, Run: s.services.Sales.Consume},
		{Name: "sales", Every: min(max(every, time.Second), 10*time.Second), Run: s.services.Sales.Check},
	}
}
