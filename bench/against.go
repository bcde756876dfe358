package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/prometheus/procfs"
)

// A trial sets other builds of viewrank against this one on a row, to learn what an optimisation buys.
type trial struct {
	scenario
	programs []string
}

func parseTrial(text string) (trial, error) {
	name, programs, _ := strings.Cut(text, "=")
	found, err := findScenarios([]string{name})
	if err != nil || programs == "" {
		return trial{}, cmp.Or(err, errors.New("name the programs after ="))
	}
	if found[0].on == onPostgres {
		return trial{}, errors.New("PostgreSQL's own CPU time is not measured; choose another row")
	}
	return trial{found[0], strings.Split(programs, ",")}, nil
}

// expense is what one build spent in one window.
type expense struct {
	rate, cpu, p99, peak float64 // requests or views a second, µs for each, ns, and bytes
}

// compareBuilds lets the builds take turns on the same stores, and prints medians. Ratios are taken within each round.
func (b *bench) compareBuilds(ctx context.Context, out io.Writer) error {
	text := "| Row | Build | A second | Against this build | CPU for each, µs | Against this build | p99 | Against this build | Peak RSS | Against this build |\n| --- | --- |" + strings.Repeat(" ---: |", 8) + "\n"
	for _, t := range b.against {
		programs := append([]string{""}, t.programs...)
		expenses := make([][]expense, len(programs))
		for range b.rounds {
			for i, program := range programs {
				e, err := b.spend(ctx, t.scenario, program)
				if err != nil {
					return fmt.Errorf("%s, %s: %w", t.name, program, err)
				}
				b.log.Info("measured", "row", t.name, "build", program, "cpu", number(e.cpu))
				expenses[i] = append(expenses[i], e)
			}
		}
		for i, program := range programs {
			figure := func(of func(expense) float64, format func(float64) string) string {
				var values, ratios []float64
				for round, e := range expenses[i] {
					values, ratios = append(values, of(e)), append(ratios, of(e)/of(expenses[0][round]))
				}
				return format(median(values)) + " | " + times(median(ratios))
			}
			text += cells(t.name, filepath.Base(cmp.Or(program, "this build")), figure(func(e expense) float64 { return e.rate }, number),
				figure(func(e expense) float64 { return e.cpu }, number),
				figure(func(e expense) float64 { return e.p99 }, milliseconds),
				figure(func(e expense) float64 { return e.peak }, func(bytes float64) string { return megabytes(uint64(bytes)) }))
		}
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
		text = ""
	}
	return nil
}

// spend starts a build afresh, and loads it for one window.
func (b *bench) spend(ctx context.Context, row scenario, program string) (expense, error) {
	s, _ := b.sides(row)
	s.process.SetProgram(program)
	if err := cmp.Or(s.process.Stop(ctx), s.process.Start(ctx)); err != nil {
		return expense{}, err
	}
	window, err := b.warm(ctx, s, row.workload)
	if err != nil {
		return expense{}, err
	}
	processes := []int{s.process.PID(), b.redis.PID(), b.mysql.PID()}
	before, beforeErr := cpuSeconds(processes)
	busy, loadErr := s.load(ctx, row.workload, b.connections, window)
	after, afterErr := cpuSeconds(processes)
	held, err := s.memory()
	if err = cmp.Or(beforeErr, loadErr, afterErr, err, s.wrong.take()); err != nil {
		return expense{}, err
	}
	return expense{busy.rate(), 1e6 * (after - before) / float64(busy.units), float64(quantile(busy.latencies, 0.99)), float64(held.peak)}, nil
}

func cpuSeconds(processes []int) (total float64, err error) {
	for _, pid := range processes {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return 0, err
		}
		stat, err := process.Stat()
		if err != nil {
			return 0, err
		}
		total += stat.CPUTime()
	}
	return total, nil
}
