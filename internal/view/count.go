package view

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"github.com/viewrank/viewrank/internal/access/viewcap"
	"github.com/viewrank/viewrank/ranking"
)

// count counts the visits whose results say Counted, and gives them their true status.
//
// Nearly always that is one round. A view that finds its address's share full tries again in
// the next, since the post's day may allow more, or the views before it may be duplicates.
func (s *Service) count(ctx context.Context, visits []checked, results []Result, version int64) error {
	waiting := withStatus(results, Counted)
	var dayViews map[int64]int64
	for stored := false; len(waiting) > 0; {
		r := s.seat(visits, results, waiting, dayViews)
		err := s.recordRound(ctx, visits, results, r, version)
		switch {
		case err != nil:
		case len(r.seated) > 0:
			stored, version, waiting = true, ranking.AnyCatalog, r.left
		case r.wait != nil:
			select {
			case <-r.wait:
			case <-ctx.Done():
				err = ctx.Err()
			}
		case dayViews != nil:
			setStatus(results, waiting, Capped)
			return nil
		}
		if err != nil && !stored {
			return err
		}
		if err != nil { // An error would say that none was counted.
			setStatus(results, waiting, Capped)
			return nil
		}
		dayViews = s.dayViews(ctx, results, waiting)
	}
	return nil
}

// round is views that are counted together, by their places in the request.
type round struct {
	seated []int
	seats  []viewcap.Seat
	left   []int
	wait   <-chan struct{} // set if one of those left may get a seat from another request
}

func (s *Service) seat(visits []checked, results []Result, waiting []int, dayViews map[int64]int64) round {
	r := round{seated: make([]int, 0, len(waiting)), seats: make([]viewcap.Seat, 0, len(waiting))}
	today := s.counter.Today()
	for _, i := range waiting {
		post := results[i].PostID
		seat, ok, wait := s.shares.Take(visits[i].Address, post, today, dayViews[post])
		if ok {
			r.seated, r.seats = append(r.seated, i), append(r.seats, seat)
		} else if r.left = append(r.left, i); wait != nil {
			r.wait = wait
		}
	}
	return r
}

func (s *Service) recordRound(ctx context.Context, visits []checked, results []Result, r round, version int64) error {
	counted := make([]ranking.Visit, len(r.seated))
	for n, i := range r.seated {
		counted[n] = ranking.Visit{Post: results[i].PostID, Hash: s.hash(results[i].PostID, visits[i])}
	}
	outcomes, err := s.counter.Record(ctx, version, counted)
	for n, i := range r.seated {
		r.seats[n].Leave(err == nil && outcomes[n].Verdict != ranking.Duplicate)
		if err == nil {
			results[i].Status, results[i].Count, results[i].Site = statusOf(outcomes[n].Verdict), outcomes[n].Total, outcomes[n].Site
		}
	}
	return err
}

func statusOf(verdict ranking.Verdict) Status {
	switch verdict {
	case ranking.Duplicate:
		return Duplicate
	case ranking.Queued:
		return Queued
	default:
		return Counted
	}
}

// dayViews returns today's views of some results' posts. While no store can tell, each share stays as it was.
func (s *Service) dayViews(ctx context.Context, results []Result, places []int) map[int64]int64 {
	if len(places) == 0 {
		return nil
	}
	posts, byPost := postsAt(results, places), map[int64]int64{}
	views, _ := s.counter.ViewsToday(ctx, posts)
	for n := range views {
		byPost[posts[n]] = views[n]
	}
	return byPost
}

// hash is SHA-256 of the secret and the visit, cut short so that it cannot be extended. Minus a day stands for any post on that day.
func (s *Service) hash(post int64, v checked) uint64 {
	text := append(make([]byte, 0, 256), s.secret...)
	text = append(binary.AppendVarint(text, post), v.kind)
	sum := sha256.Sum256(append(text, v.Visitor...))
	return binary.BigEndian.Uint64(sum[:])
}
