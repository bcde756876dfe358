package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	hostileRow = "hostile"

	maxSiegeP99 = 250 * time.Millisecond
	maxSiegeRSS = 400_000_000
	// readerPace is the time between one kind of the other readers' requests.
	readerPace = 20 * time.Millisecond
	// refusedPause keeps an attack at about its rate limit.
	refusedPause = time.Second
)

// siege is what other readers saw of one side during one attack.
type siege struct {
	side, attack    string
	p99             [3]time.Duration // of recordView, post and the top ten
	failed, unready int
	admitted        int64  // requests of the attack that were answered within the window, and not refused outright
	peak            uint64 // RSS since the side's first attack
}

// besiege runs each attack on each shape. Each comes from a new address, and so has a whole rate limit to spend.
func (b *bench) besiege(ctx context.Context) (sieges []siege, err error) {
	for _, s := range []*side{b.viewrank, b.sqlite} {
		s.process.AddArgs("--public=all")
		if err := cmp.Or(s.seedLongTexts(ctx), s.process.Stop(ctx), s.process.Start(ctx)); err != nil {
			return sieges, err
		}
		// On SQLite the first view after a start reads the millions of visits that the other rows have left.
		if _, err := s.ask(ctx, 0, recordView); err != nil {
			return sieges, err
		}
		for i, a := range attacks(s, b.days) {
			result, err := s.withstand(ctx, a, netip.AddrFrom4([4]byte{12, 0, 0, byte(i)}), b.window)
			if err != nil {
				return sieges, fmt.Errorf("%s, %s: %w", s.name, a.title, err)
			}
			b.log.Info("measured", "side", s.name, "attack", a.title, "p99", result.p99, "peak", megabytes(result.peak), "wrong", s.wrong.take())
			sieges = append(sieges, result)
		}
	}
	return sieges, nil
}

func (s *side) withstand(ctx context.Context, a attack, from netip.Addr, window time.Duration) (siege, error) {
	result := siege{side: s.name, attack: a.title}
	attacking, stop := context.WithCancel(ctx)
	defer stop()
	var attackers, readers errgroup.Group
	var admitted, failed atomic.Int64
	for range a.connections {
		attackers.Go(func() error { return s.attack(attacking, a, from, &admitted) })
	}
	for i, w := range []workload{recordView, readPost, topTen("DAY", 1)} {
		readers.Go(func() error {
			r := newRequest(s, s.seeds.Add(1))
			latencies, err := s.paced(ctx, window, func() []byte { return r.next(w) }, func(status int, body []byte) {
				if !r.answeredBy(status, body) {
					failed.Add(1)
					s.wrong.note(status, body)
				}
			})
			if err == nil {
				result.p99[i] = quantile(latencies, 0.99)
			}
			return err
		})
	}
	readers.Go(func() error {
		probe := []byte("GET /readyz HTTP/1.1\r\nHost: " + s.addr + "\r\n\r\n")
		_, err := s.paced(ctx, window, func() []byte { return probe }, func(status int, _ []byte) {
			if status != http.StatusOK {
				result.unready++
			}
		})
		return err
	})
	err := readers.Wait()
	stop()
	if err = cmp.Or(err, attackers.Wait()); err != nil {
		return result, err
	}
	// Work that the attack left waiting would otherwise run into the next one.
	if err := retry(ctx, time.Minute, func() error { return s.idle(ctx) }); err != nil {
		return result, err
	}
	result.admitted, result.failed = admitted.Load(), int(failed.Load())
	held, err := s.memory()
	result.peak = held.peak
	return result, err
}

// paced sends requests on a timetable, and times each from when it was due, so that a stall counts for all that it delays.
func (s *side) paced(ctx context.Context, window time.Duration, next func() []byte, check func(int, []byte)) (latencies []time.Duration, err error) {
	c, err := dial(ctx, s.addr)
	if err != nil {
		return nil, err
	}
	defer c.close()
	for due, end := time.Now(), time.Now().Add(window); due.Before(end); due = due.Add(readerPace) {
		time.Sleep(time.Until(due))
		status, body, err := c.roundTrip(next())
		if err != nil {
			return nil, err
		}
		latencies = append(latencies, time.Since(due))
		check(status, body)
	}
	return latencies, nil
}

// attack keeps one connection at it until ctx ends. The server may drop it, and it then connects again.
func (s *side) attack(ctx context.Context, a attack, from netip.Addr, admitted *atomic.Int64) error {
	r := newRequest(s, s.seeds.Add(1))
	for ctx.Err() == nil {
		c, err := dial(ctx, s.addr)
		if err != nil {
			if ctx.Err() != nil {
				break
			}
			return err
		}
		_, _ = c.socket.Write(r.next(func(r *request) {
			// To a client that accepts this, an invalid document is status 400.
			if r.from, r.accept = from, "application/graphql-response+json"; a.stream {
				r.accept = "text/event-stream"
			}
			a.workload(r)
		}))
		var pause time.Duration
		switch status, length, err := c.readHead(); {
		case err == nil && status == http.StatusBadRequest:
			c.close()
			return fmt.Errorf("the attack is not a valid request: status %d", status)
		case err != nil || status != http.StatusOK:
			pause = refusedPause
		case a.unread:
			admitted.Add(1)
			pause = time.Hour
		case a.stream || length < 0:
			admitted.Add(1)
			_, _ = io.Copy(io.Discard, c.reader)
		default:
			admitted.Add(1)
			_, _ = c.reader.Discard(length)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		c.close()
	}
	return nil
}

// idle fails while costly work runs or waits.
func (s *side) idle(ctx context.Context) error {
	c, err := dial(ctx, s.pprofAddr)
	if err != nil {
		return err
	}
	defer c.close()
	_, metrics, err := c.roundTrip([]byte("GET /metrics HTTP/1.1\r\nHost: " + s.pprofAddr + "\r\n\r\n"))
	for line := range strings.Lines(string(metrics)) {
		if strings.HasPrefix(line, "viewrank_costly_work") && !strings.HasSuffix(line, " 0\n") {
			return fmt.Errorf("%s is still at work: %s", s.name, line)
		}
	}
	return err
}

func siegeTable(sieges []siege) (table string) {
	for i, s := range sieges {
		if i == 0 || s.side != sieges[i-1].side {
			table += fmt.Sprintf("\n| One hostile address, %s | Answered | p99 of `recordView` | `post` | top ten | Failed | Not ready | Peak RSS so far | Under %s and %s |\n",
				s.side, maxSiegeP99, megabytes(maxSiegeRSS))
			table += "| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | --- |\n"
		}
		held := max(s.p99[0], s.p99[1], s.p99[2]) < maxSiegeP99 && s.failed+s.unready == 0 && s.peak < maxSiegeRSS
		table += cells(s.attack, fmt.Sprint(s.admitted), milliseconds(float64(s.p99[0])), milliseconds(float64(s.p99[1])), milliseconds(float64(s.p99[2])),
			fmt.Sprint(s.failed), fmt.Sprint(s.unready), megabytes(s.peak), verdict(held, false))
	}
	return table
}
