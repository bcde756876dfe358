// Package scheduler runs a table of periodic jobs.
//
// Invariants:
//   - Runs of one job never overlap, and one job never delays another.
//   - A job that fails or panics runs again at its next turn.
//   - A failing job is logged when it starts to fail, at most once a minute
//     after that, and when it recovers.
package scheduler

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

const (
	wakeGap     = 100 * time.Millisecond
	remindEvery = time.Minute
)

// Job is one row of the table.
type Job struct {
	// Name identifies the job in the log.
	Name string
	// Every is the time between runs, and before the first. It must be positive.
	// A run that overruns it is followed by one more at once, not by one per missed turn.
	Every time.Duration
	// Wake, if set, asks for a run now, but no sooner than 100 ms after the last one began.
	Wake <-chan struct{}
	// Run does the work. It should return soon after its context ends.
	Run func(context.Context) error
}

// AtStart returns a Wake for a job whose first run should not wait.
func AtStart() <-chan struct{} {
	now := make(chan struct{}, 1)
	now <- struct{}{}
	return now
}

// Scheduler runs jobs.
type Scheduler struct {
	clock clockwork.Clock
	log   *slog.Logger
	jobs  []Job
}

// New returns a Scheduler. Nothing runs until Run is called.
func New(clock clockwork.Clock, log *slog.Logger, jobs ...Job) *Scheduler {
	return &Scheduler{clock: clock, log: log, jobs: jobs}
}

// Run runs the jobs, and returns once ctx is done and every job has returned.
func (s *Scheduler) Run(ctx context.Context) {
	var loops sync.WaitGroup
	for _, job := range s.jobs {
		loops.Go(func() { s.loop(ctx, job) })
	}
	<-ctx.Done()
	loops.Wait()
}

func (s *Scheduler) loop(ctx context.Context, job Job) {
	ticker := s.clock.NewTicker(job.Every)
	defer ticker.Stop()
	health := health{log: s.log.With("job", job.Name)}
	var began time.Time
	for {
		select {
		case <-ctx.Done():
		case <-ticker.Chan():
		case <-job.Wake:
			s.sleep(ctx, wakeGap-s.clock.Since(began))
		}
		if ctx.Err() != nil {
			return
		}
		began = s.clock.Now()
		err := runOnce(ctx, job)
		if ctx.Err() != nil {
			return // being interrupted by a shutdown is not a failure
		}
		health.report(s.clock.Now(), err)
	}
}

func (s *Scheduler) sleep(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-s.clock.After(d):
	}
}

func runOnce(ctx context.Context, job Job) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return job.Run(ctx)
}

// health logs one job's streaks of failures.
type health struct {
	log      *slog.Logger
	failures int
	logged   time.Time
}

func (h *health) report(now time.Time, err error) {
	if err == nil {
		if h.failures > 0 {
			h.log.Info("job recovered", "failures", h.failures)
		}
		h.failures = 0
		return
	}
	h.failures++
	if h.failures == 1 || now.Sub(h.logged) >= remindEvery {
		h.log.Error("job failed", "failures", h.failures, "error", err)
		h.logged = now
	}
}
