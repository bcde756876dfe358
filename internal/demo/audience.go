package demo

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/viewrank/viewrank/ranking"
)

const (
	// viewsPerAppeal makes about one view a second in all, so that the boards are seen to move.
	viewsPerAppeal = 90
	spikeChance    = 1.0 / 250 // per post and day
	spikeDays      = 5
)

// audience is the made-up readership of one post. The same day always gives the same numbers.
type audience struct {
	post      int64
	appeal    float64
	published ranking.Day
}

// daily returns a day's views: a steady level, a launch that fades, and now and
// then a spike, all lower at weekends.
func (a audience) daily(day ranking.Day) float64 {
	if day < a.published {
		return 0
	}
	level := 1 + 2.5*math.Exp(-float64(day-a.published)/4)
	for ago := range min(spikeDays, day-a.published) {
		if dice := a.dice(day - ago); dice.Float64() < spikeChance {
			level += (4 + 10*dice.Float64()) / math.Exp2(float64(ago))
		}
	}
	week := [...]float64{0.74, 1.08, 1.14, 1.11, 1.04, 0.92, 0.68} // from Sunday
	noise := 0.8 + 0.4*a.dice(-day).Float64()
	return viewsPerAppeal * a.appeal * a.appeal * level * week[day.Start(time.UTC).Weekday()] * noise
}

// until returns the views of at's day up to at. Each post has its own busiest
// hour, so trending differs from the day's board.
func (a audience) until(at time.Time) float64 {
	hour, minute, second := at.Clock()
	past, peak := float64(hour*3600+minute*60+second)/86400, a.dice(0).Float64()
	swing := math.Sin(2*math.Pi*(past-peak)) + math.Sin(2*math.Pi*peak)
	return a.daily(ranking.DayOf(at)) * (past + 0.8*swing/(2*math.Pi))
}

func (a audience) dice(day ranking.Day) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(a.post), uint64(day)))
}
