package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// lastAnswer bounds the wait for answers after a window. The baseline's year boards need minutes.
const lastAnswer = 15 * time.Minute

// sample is the outcome of one window.
type sample struct {
	units     int             // requests answered rightly, or their views where they carry several
	latencies []time.Duration // of the right answers, per unit
	elapsed   time.Duration
}

func (s sample) rate() float64 { return float64(s.units) / s.elapsed.Seconds() }

// load keeps each connection busy for the window. The time runs until the last
// answer is in, so that requests slower than the window are measured fairly.
func (s *side) load(ctx context.Context, w workload, connections int, window time.Duration) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, window+lastAnswer)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	parts := make([]sample, connections)
	start := time.Now()
	for i := range parts {
		r := newRequest(s, s.seeds.Add(1))
		group.Go(func() (err error) {
			parts[i], err = s.drive(ctx, w, r, start.Add(window))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return sample{}, fmt.Errorf("load %s: %w", s.name, err)
	}
	total := sample{elapsed: time.Since(start)}
	for _, part := range parts {
		total.units += part.units
		total.latencies = append(total.latencies, part.latencies...)
	}
	if total.units == 0 {
		return total, fmt.Errorf("%s gave no right answer: %w", s.name, s.wrong.take())
	}
	return total, nil
}

// drive sends requests on one connection, at least one, until end.
func (s *side) drive(ctx context.Context, w workload, r *request, end time.Time) (part sample, err error) {
	c, err := dial(ctx, s.addr)
	if err != nil {
		return part, err
	}
	defer c.close()
	for {
		wire := r.next(w)
		sent := time.Now()
		status, body, err := c.roundTrip(wire)
		took := time.Since(sent)
		if err != nil {
			return part, cmp.Or(ctx.Err(), err)
		}
		if r.claims && bytes.Contains(body, []byte(claimed)) {
			s.shop.told.Add(1)
		}
		if r.answeredBy(status, body) {
			units := max(r.views, 1)
			part.units += units
			part.latencies = append(part.latencies, took/time.Duration(units))
			s.owed.Add(int64(r.views))
		} else {
			s.wrong.note(status, body)
			s.owed.Add(int64(bytes.Count(body, []byte(counted)) + bytes.Count(body, []byte(`"status":"QUEUED"`))))
		}
		if sent.Add(took).After(end) {
			return part, nil
		}
	}
}

// quantile returns the value that a share q of values does not exceed. It sorts them.
func quantile[T cmp.Ordered](values []T, q float64) T {
	slices.Sort(values)
	return values[min(int(q*float64(len(values))), len(values)-1)]
}

// ask sends one request, the same for the same seed, and returns its right answer.
func (s *side) ask(ctx context.Context, seed uint64, w workload) ([]byte, error) {
	c, err := dial(ctx, s.addr)
	if err != nil {
		return nil, err
	}
	defer c.close()
	r := newRequest(s, seed)
	status, body, err := c.roundTrip(r.next(w))
	if err != nil {
		return nil, err
	}
	if !r.answeredBy(status, body) {
		return nil, fmt.Errorf("%s answered %d %.300q", s.name, status, body)
	}
	s.owed.Add(int64(r.views))
	return body, nil
}
