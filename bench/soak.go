package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// soakTest loads viewrank with a mix of the scenarios, and prints a row after each window.
func (b *bench) soakTest(ctx context.Context, out io.Writer) error {
	var workloads []workload
	for _, s := range b.scenarios {
		workloads = append(workloads, s.workload)
	}
	if _, err := fmt.Fprint(out, "| Time | Requests a second | RSS | Peak RSS |\n| ---: | ---: | ---: | ---: |\n"); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < b.soak; {
		s, err := b.viewrank.load(ctx, mix(workloads...), b.connections, b.window)
		if err != nil {
			return err
		}
		held, err := b.viewrank.memory()
		if err != nil {
			return err
		}
		rate := float64(len(s.latencies)) / s.elapsed.Seconds()
		if _, err := fmt.Fprint(out, cells(time.Since(start).Round(time.Second).String(), number(rate), megabytes(held.now), megabytes(held.peak))); err != nil {
			return err
		}
	}
	return errors.Join(b.viewrank.settle(ctx, b.patience()), b.viewrank.wrong.take())
}
