// Command bench measures viewrank against the textbook design in bench/baseline.
//
// It starts MySQL, Redis and both servers, gives them the same posts and
// history, and loads them in turn over HTTP. Only right answers count, and a
// side's turn ends only when SQL holds exactly the views that it counted. The
// report goes to standard output as Markdown, and progress to standard error.
//
// Run it from inside the module, on Linux: go run ./bench -help
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	scenarios                          []scenario
	posts, months, connections, rounds int
	hostile, blog                      bool
	archive                            int
	warmUp, window, loneWindow         time.Duration
	readWindow                         time.Duration
	flushInterval, soak                time.Duration
	against                            []trial
	profiles, chart, desk              string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	b := &bench{options: o, log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	defer b.close()
	if err := b.setUp(ctx); err != nil {
		return err
	}
	if o.soak > 0 {
		return b.soakTest(ctx, os.Stdout)
	}
	if len(o.against) > 0 {
		return b.compareBuilds(ctx, os.Stdout)
	}
	if o.desk != "" {
		return b.deskTest(ctx, os.Stdout)
	}
	if o.archive > 0 {
		return b.archiveTest(ctx, os.Stdout)
	}
	// What was measured before a failure is still worth printing.
	r, err := b.measure(ctx)
	fmt.Print(r.markdown())
	if o.chart != "" {
		err = errors.Join(err, os.WriteFile(o.chart, []byte(chart(r.rows)), 0o644)) //nolint:gosec // A picture to publish.
	}
	return errors.Join(err, r.wrongAnswers())
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	names := flags.String("scenarios", strings.Join(append(scenarioNames(), blogRow, hostileRow), ","), "the rows to measure")
	flags.IntVar(&o.posts, "posts", 100_000, "posts to seed")
	flags.IntVar(&o.months, "months", 12, "months of this year in which every post has views")
	flags.IntVar(&o.connections, "connections", 64, "concurrent connections")
	flags.IntVar(&o.rounds, "rounds", 3, "turns of each side per scenario")
	flags.DurationVar(&o.warmUp, "warm-up", 2*time.Second, "unmeasured load before each window")
	flags.DurationVar(&o.window, "window", 10*time.Second, "measured load; a multiple of the flush interval is fairest")
	flags.DurationVar(&o.readWindow, "read-window", 4*time.Second, "the window of a scenario that records no views, and so has no flush")
	flags.DurationVar(&o.loneWindow, "lone-window", time.Second, "measured load at one connection")
	flags.DurationVar(&o.flushInterval, "flush-interval", 10*time.Second, "for both sides")
	flags.DurationVar(&o.soak, "soak", 0, "instead of comparing, load viewrank with a mix of the scenarios for this long and print its memory")
	flags.IntVar(&o.archive, "archive", 0, "instead of comparing, give every post views on this many `days`, and time the boards that come from SQL")
	flags.StringVar(&o.desk, "desk", "", "instead of comparing, time authors, tags, filters and search beside plain SQL, on `mysql` or sqlite")
	flags.StringVar(&o.profiles, "profiles", "", "`folder` for viewrank's CPU and heap profiles of each scenario, taken in an extra window")
	flags.StringVar(&o.chart, "chart", "", "`file` for an SVG chart of the ratios")
	flags.Func("against", "instead of the baseline, compare other builds of viewrank on one row: `row=program,program`; may be repeated", func(text string) error {
		t, err := parseTrial(text)
		o.against = append(o.against, t)
		return err
	})
	_ = flags.Parse(args) // It exits on an error.

	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.posts < hotPosts:
		return o, fmt.Errorf("-posts must be at least %d", hotPosts)
	case o.desk != "" && o.desk != "mysql" && o.desk != "sqlite":
		return o, errors.New("-desk must be mysql or sqlite")
	case o.months < 1 || o.months > 12:
		return o, errors.New("-months must be from 1 to 12")
	case o.connections < 1 || o.rounds < 1:
		return o, errors.New("-connections and -rounds must be at least 1")
	case min(o.warmUp, o.window, o.readWindow, o.loneWindow, o.flushInterval) <= 0:
		return o, errors.New("-warm-up, -window, -read-window, -lone-window and -flush-interval must be positive")
	}
	if len(o.against) > 0 {
		return o, nil
	}
	rows := strings.Split(*names, ",")
	o.hostile, o.blog = slices.Contains(rows, hostileRow), slices.Contains(rows, blogRow)
	o.scenarios, err = findScenarios(slices.DeleteFunc(rows, func(name string) bool { return name == hostileRow || name == blogRow }))
	return o, err
}
