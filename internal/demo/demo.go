// Package demo fills a store with a made-up site, and keeps readers coming.
//
// Invariants:
//
//   - Posts and comments are stored once, into an empty store. Edits to them stay.
//   - Views, readers and left-out views follow a fixed function of time. Seeding adds
//     only what the store lacks of that, so it is safe to repeat, and fills any missed days.
package demo

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/view"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

// TrickleEvery is how often Trickle is to be called.
const TrickleEvery = time.Second

const (
	historyDays = 366
	// lead is how far seeding may run ahead of the clock, so that no board is empty just after midnight.
	lead = 15 * time.Minute
	// step is the grain of today's views, which trending weighs by their age.
	step = 3 * time.Hour
	// missEvery is the number of seconds between two views of missing pages.
	missEvery = 5
)

// Site is the demo, on a store with no Redis.
type Site struct {
	DB    *database.DB
	Store *sqlstore.Store
	Posts *post.Service
	Zone  *time.Location
	Clock clockwork.Clock

	audiences []audience
}

// Seed makes the store hold the samples, and their views from a year ago until now.
func (s *Site) Seed(ctx context.Context) error {
	samples, err := readSamples()
	if err != nil {
		return err
	}
	seeded, err := s.DB.Read.Post.Query().Exist(ctx)
	if err == nil && !seeded {
		err = s.publish(ctx, samples)
	}
	if err == nil {
		s.audiences, err = s.findAudiences(ctx, samples)
	}
	if err != nil || len(s.audiences) == 0 {
		return err
	}
	return s.fill(ctx)
}

// findAudiences leaves out the samples that have been deleted or made drafts.
func (s *Site) findAudiences(ctx context.Context, samples []sample) (audiences []audience, err error) {
	samples = append(slices.Clip(samples), home)
	ids := make([]int64, len(samples))
	for i, p := range samples {
		ids[i] = s.Posts.Catalog().ByExternalID(p.externalID).ID
	}
	posts, err := s.Posts.Load(ctx, ids, post.Want{Unlisted: true})
	for i, p := range posts {
		if p != nil && p.PublishedAt != nil {
			audiences = append(audiences, audience{p.ID, samples[i].appeal, ranking.DayOf(p.PublishedAt.In(s.Zone))})
		}
	}
	return audiences, err
}

func (s *Site) fill(ctx context.Context) error {
	now := s.Clock.Now().In(s.Zone)
	today := ranking.DayOf(now)
	first := today - historyDays
	ids := make([]int64, len(s.audiences))
	for i, a := range s.audiences {
		ids[i] = a.post
	}
	stored, err := s.Store.History(ctx, ids, ranking.Span{From: first, To: today})
	if err != nil {
		return err
	}
	topUp := func(from, to ranking.Day, at time.Time, views func(audience, ranking.Day) float64) error {
		var missing []ranking.Amount
		for i, a := range s.audiences {
			for day := from; day <= to; day++ {
				if lack := int64(views(a, day)) - stored[i][day-first]; lack > 0 {
					missing = append(missing, ranking.Amount{Post: a.post, Day: day, Views: lack})
					stored[i][day-first] += lack
				}
			}
		}
		return s.Store.Add(ctx, missing, at)
	}

	err = topUp(first, today-1, now, audience.daily)
	end := seededUntil(now)
	for at := end.Add(-end.Sub(today.Start(s.Zone)).Truncate(step)); err == nil && !at.After(end); at = at.Add(step) {
		err = topUp(today, today, at, func(a audience, _ ranking.Day) float64 { return a.until(at) })
	}
	if err != nil {
		return err
	}
	return s.fillFigures(ctx, first, now)
}

func seededUntil(now time.Time) time.Time { return now.Truncate(lead).Add(lead - time.Second) }

// Trickle records the views of one TrickleEvery, each by a new visitor. Call Seed first.
func (s *Site) Trickle(ctx context.Context, views *view.Service) error {
	now := s.Clock.Now().In(s.Zone)
	var requests []view.Request
	for _, a := range s.audiences {
		// Adding a random fraction rounds up as often as the remainder asks.
		for range int(a.until(now.Add(TrickleEvery)) - a.until(now) + rand.Float64()) {
			requests = append(requests, view.Request{Name: post.Name{ID: &a.post}, Visitor: strconv.FormatUint(rand.Uint64(), 36)})
		}
	}
	if now.Unix()%missEvery == 0 {
		requests = append(requests, view.Request{Name: post.Name{Slug: missingPage()}, Visitor: "lost"})
	}
	if _, err := views.RecordAll(ctx, requests); err != nil {
		return err
	}
	return s.raiseToday(ctx, now)
}
