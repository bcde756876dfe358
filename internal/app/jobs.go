package app

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/scheduler"
)

// jobs is everything that a server does in the background.
func (a *App) jobs() []scheduler.Job {
	every := a.Settings.FlushInterval
	jobs := append(a.housekeeping(), scheduler.Job{Name: "queue", Every: 100 * time.Millisecond, Run: a.Counter.Drain})
	if upkeep, buffered := a.Counter.Upkeep(); buffered {
		jobs = append(jobs,
			scheduler.Job{Name: "flush", Every: every, Wake: upkeep.TickNow, Run: upkeep.Tick},
			scheduler.Job{Name: "reload", Every: time.Minute, Wake: upkeep.ReloadNow, Run: upkeep.Reload},
		)
	} else {
		jobs = append(jobs, scheduler.Job{Name: "fold", Every: min(every, time.Second), Run: a.SQL.Fold})
	}
	if a.demo != nil {
		jobs = append(jobs, a.demoJob())
	}
	for i, job := range jobs {
		jobs[i].Run = a.Tracing.Job(job.Name, job.Run)
	}
	return jobs
}

// housekeeping is the jobs that Flush also runs.
func (a *App) housekeeping() []scheduler.Job {
	every := a.Settings.FlushInterval
	return []scheduler.Job{
		{Name: "catalog", Every: every, Run: a.Posts.Sync},
		{Name: "rescan", Every: post.RescanInterval, Run: a.Posts.Rescan},
		{Name: "visits", Every: 10 * time.Second, Run: func(ctx context.Context) error { return a.SQL.ExpireVisits(ctx, a.Clock.Now()) }},
		{Name: "purge", Every: max(every, time.Second), Run: a.Posts.Purge},
		{Name: "orders", Every: time.Second, Run: a.services.Sales.Consume},
		{Name: "sales", Every: min(max(every, time.Second), 10*time.Second), Run: a.services.Sales.Check},
	}
}
