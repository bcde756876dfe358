package demo

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/ranking"
)

const (
	crawlChance = 1.0 / 12 // per day
	floodChance = 1.0 / 20
)

// missingPages are viewed now and then, and are no posts.
var missingPages = []string{"/newsletter/", "/recipes/plum-jam/", "/2019/old-address/"}

// figuresOf returns the readers and the left-out views that go with a day's views. None falls as the views grow.
func figuresOf(day ranking.Day, views float64) tally.Figures {
	dice := audience{}.dice(day)
	about := func(share float64) int64 { return int64(views * share * (0.9 + 0.2*dice.Float64())) }
	figures := tally.Figures{
		Readers: about(0.58), Duplicates: about(0.09), Bots: about(0.06), Capped: about(0.002), Ignored: about(0.006), Unknown: about(0.004),
	}
	if dice.Float64() < crawlChance {
		figures.Bots *= 3
	}
	if dice.Float64() < floodChance {
		figures.Capped *= 60
	}
	return figures
}

// fillFigures stores the figures of the past days that have fewer readers than they should, and today's.
func (s *Site) fillFigures(ctx context.Context, first ranking.Day, now time.Time) error {
	today := ranking.DayOf(now)
	stored, err := tally.Read(ctx, s.DB.Read, ranking.Span{From: first, To: today})
	for day := first; day < today && err == nil; day++ {
		var views float64
		for _, a := range s.audiences {
			views += a.daily(day)
		}
		if figures := figuresOf(day, views); stored[day].Readers < figures.Readers {
			err = tally.Import(ctx, s.DB, day, figures)
		}
	}
	if err != nil {
		return err
	}
	return s.raiseToday(ctx, seededUntil(now))
}

func (s *Site) raiseToday(ctx context.Context, at time.Time) error {
	var views float64
	for _, a := range s.audiences {
		views += a.until(at)
	}
	today := ranking.DayOf(at)
	return tally.Import(ctx, s.DB, today, figuresOf(today, views))
}

// missingPage returns a page that is no post, the first ones more often.
func missingPage() *string {
	return &missingPages[min(rand.IntN(len(missingPages)), rand.IntN(len(missingPages)))]
}
