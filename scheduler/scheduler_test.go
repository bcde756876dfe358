package scheduler_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/scheduler"
)

// runFor runs the jobs for d, and returns the log. Call it in a synctest bubble, where time is simulated.
func runFor(t *testing.T, d time.Duration, jobs ...scheduler.Job) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	var log strings.Builder
	scheduler.New(clockwork.NewRealClock(), slog.New(slog.NewTextHandler(&log, nil)), jobs...).Run(ctx)
	return log.String()
}

// noteStarts returns work that takes d, and appends to starts the millisecond at which each run began.
func noteStarts(starts *[]int64, d time.Duration) func(context.Context) error {
	zero := time.Now()
	return func(ctx context.Context) error {
		*starts = append(*starts, time.Since(zero).Milliseconds())
		time.Sleep(d)
		return ctx.Err()
	}
}

func TestJobsKeepTheirOwnPaceAndAreAwaited(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var quick, slow []int64
		began := time.Now()
		log := runFor(t, 4500*time.Millisecond,
			scheduler.Job{Name: "quick", Every: time.Second, Run: noteStarts(&quick, 0)},
			scheduler.Job{Name: "slow", Every: time.Second, Run: noteStarts(&slow, 2500*time.Millisecond)},
		)
		require.Equal(t, []int64{1000, 2000, 3000, 4000}, quick)
		require.Equal(t, []int64{1000, 3500}, slow)
		require.Equal(t, 6*time.Second, time.Since(began))
		require.Empty(t, log, "a run cut short by the shutdown has not failed")
	})
}

func TestWakesAreSpacedOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		wake := make(chan struct{}, 3)
		for range cap(wake) {
			wake <- struct{}{}
		}
		var starts []int64
		runFor(t, time.Minute, scheduler.Job{Name: "woken", Every: time.Hour, Wake: wake, Run: noteStarts(&starts, 0)})
		require.Equal(t, []int64{0, 100, 200}, starts)
	})
}

func TestAFailingJobLogsOnceAMinuteAndOnRecovery(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		log := runFor(t, 5*time.Minute, scheduler.Job{Name: "flaky", Every: time.Second, Run: func(context.Context) error {
			switch runs++; {
			case runs == 1:
				panic("broken")
			case runs <= 150:
				return errors.New("still broken")
			}
			return nil
		}})
		lines := strings.Split(strings.TrimSpace(log), "\n")
		require.Len(t, lines, 4)
		require.Contains(t, lines[0], `job=flaky failures=1 error="panic: broken`)
		require.Contains(t, lines[1], `failures=61 error="still broken"`)
		require.Contains(t, lines[2], "failures=121")
		require.Contains(t, lines[3], `msg="job recovered" job=flaky failures=150`)
	})
}
