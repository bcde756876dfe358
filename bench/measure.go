package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// turn is one side's figures in one round.
type turn struct {
	rate      float64
	p99, lone time.Duration
}

// round is a turn of each side.
type round struct{ viewrank, baseline turn }

// measure returns what it has so far, even with an error.
func (b *bench) measure(ctx context.Context) (r report, err error) {
	r.options = b.options
	if r.machine, err = b.describeMachine(ctx); err != nil {
		return r, err
	}
	for _, s := range b.scenarios {
		if err := retry(ctx, b.patience(), func() error { return b.agree(ctx, s) }); err != nil {
			return r, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	for _, s := range b.scenarios {
		row, err := b.compare(ctx, s)
		switch {
		case ctx.Err() != nil:
			return r, ctx.Err()
		case err != nil:
			b.log.Error("not measured", "scenario", s.name, "error", err)
			row.wrong = fmt.Errorf("%s: %w", s.name, err)
			r.failed = append(r.failed, row)
		default:
			r.rows = append(r.rows, row)
		}
	}
	if len(b.scenarios) > 0 {
		err = b.measureMemory(ctx, &r)
	}
	if err == nil && b.blog {
		var p peakMemory
		if p, err = b.blogMemory(ctx); err == nil {
			r.peaks = append(r.peaks, p)
		}
	}
	if err == nil && b.hostile {
		r.sieges, err = b.besiege(ctx)
	}
	return r, err
}

func (b *bench) measureMemory(ctx context.Context, r *report) (err error) {
	for _, s := range []*side{b.viewrank, b.sqlite, b.postgres, b.baseline} {
		if s == nil {
			continue
		}
		held, err := s.memory()
		if err != nil {
			return err
		}
		p := peakMemory{side: s.name, resident: held}
		if s != b.baseline && b.posts <= 100_000 {
			p.must, p.aim = 128e6, 64e6
		}
		r.peaks = append(r.peaks, p)
	}
	r.visits, r.visitBytes, err = b.visitCost(ctx)
	return err
}

func (b *bench) patience() time.Duration { return time.Minute + 3*b.flushInterval }

// agree checks that both sides give the very same answers to a scenario's reads.
func (b *bench) agree(ctx context.Context, s scenario) error {
	if s.claims {
		return nil
	}
	one, other := b.sides(s)
	for seed := range uint64(5) {
		r := newRequest(one, seed)
		if r.next(s.workload); r.views > 0 || s.baseline != nil {
			continue
		}
		ours, err := one.ask(ctx, seed, s.workload)
		if err != nil {
			return err
		}
		theirs, err := other.ask(ctx, seed, s.workload)
		if err != nil {
			return err
		}
		if !bytes.Equal(bytes.TrimSpace(ours), bytes.TrimSpace(theirs)) {
			return fmt.Errorf("the sides disagree:\n%s\n%s", ours, theirs)
		}
	}
	return nil
}

func (b *bench) compare(ctx context.Context, s scenario) (row, error) {
	ours, theirs := b.sides(s)
	result := row{scenario: s}
	for i := range b.rounds {
		var r round
		var err error
		if r.viewrank, err = b.takeTurn(ctx, ours, s.workload); err != nil {
			return result, err
		}
		if r.baseline, err = b.takeTurn(ctx, theirs, s.baselineWorkload()); err != nil {
			return result, err
		}
		b.log.Info("measured", "scenario", s.name, "round", i+1, "viewrank", number(r.viewrank.rate), "baseline", number(r.baseline.rate))
		result.rounds = append(result.rounds, r)
	}
	if b.profiles != "" {
		if err := b.profile(ctx, ours, s); err != nil {
			return result, err
		}
	}
	for _, side := range []*side{ours, theirs} {
		if err := side.wrong.take(); err != nil {
			result.wrong = errors.Join(result.wrong, fmt.Errorf("%s: %s gave %w", s.name, side.name, err))
		}
	}
	return result, nil
}

// warm loads a side unmeasured, and returns the window that its workload needs.
// That also leaves a backlog, so that the flush in the window is a full one.
func (b *bench) warm(ctx context.Context, s *side, w workload) (time.Duration, error) {
	owed := s.owed.Load()
	_, err := s.load(ctx, w, b.connections, b.warmUp)
	if s.owed.Load() == owed {
		return b.readWindow, err
	}
	return b.window, err
}

func (b *bench) takeTurn(ctx context.Context, s *side, w workload) (turn, error) {
	window, err := b.warm(ctx, s, w)
	if err != nil {
		return turn{}, err
	}
	busy, err := s.load(ctx, w, b.connections, window)
	if err != nil {
		return turn{}, err
	}
	lone, err := s.load(ctx, w, 1, b.loneWindow)
	if err != nil {
		return turn{}, err
	}
	t := turn{rate: busy.rate(), p99: quantile(busy.latencies, 0.99), lone: quantile(lone.latencies, 0.5)}
	return t, s.settle(ctx, b.patience())
}

// visitCost measures how Redis grows with new visits to posts that it already holds.
func (b *bench) visitCost(ctx context.Context) (visits int, bytesEach float64, err error) {
	// An empty Redis has no keys that could expire meanwhile, and no spare room in its tables.
	if err := b.viewrank.process.Stop(ctx); err != nil {
		return 0, 0, err
	}
	if err := b.redis.Restart(ctx); err != nil {
		return 0, 0, err
	}
	if err := b.viewrank.process.Start(ctx); err != nil {
		return 0, 0, err
	}
	var used [2]int
	for i, window := range []time.Duration{b.warmUp, b.window} {
		s, err := b.viewrank.load(ctx, among(hotPosts, recordViews), b.connections, window)
		if err != nil {
			return 0, 0, err
		}
		if err := errors.Join(b.viewrank.settle(ctx, b.patience()), b.viewrank.wrong.take()); err != nil {
			return 0, 0, err
		}
		visits = s.units
		if used[i], err = strconv.Atoi(b.redis.Client().InfoMap(ctx, "memory").Item("Memory", "used_memory")); err != nil {
			return 0, 0, fmt.Errorf("read Redis's memory: %w", err)
		}
	}
	return visits, float64(used[1]-used[0]) / float64(visits), nil
}
