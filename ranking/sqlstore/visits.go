package sqlstore

import (
	"sync"

	"github.com/viewrank/viewrank/ranking"
)

// maxVisits bounds each generation of visits to about 70 MB. Past that the oldest are forgotten early.
const maxVisits = 1_750_000

// visits remembers, in memory, when each visit was last counted. It keeps two
// generations and drops the older one whole, once all of it has expired.
type visits struct {
	window int64 // milliseconds; 0 remembers nothing

	sync.Mutex
	since             int64
	current, previous map[uint64]int64
}

// judge returns which views count. It changes nothing.
func (v *visits) judge(views []ranking.View) []bool {
	counts := make([]bool, len(views))
	inCall := make(map[uint64]int64, len(views))
	for i, view := range views {
		if counts[i] = v.window == 0 || !v.recent(inCall, view) && !v.recent(v.current, view) && !v.recent(v.previous, view); counts[i] {
			inCall[view.Visit] = view.At
		}
	}
	return counts
}

func (v *visits) recent(generation map[uint64]int64, view ranking.View) bool {
	at, seen := generation[view.Visit]
	return seen && view.At-at < v.window
}

func (v *visits) remember(views []ranking.View, counts []bool) {
	for i, view := range views {
		if v.window == 0 || !counts[i] {
			continue
		}
		if v.current == nil || view.At-v.since >= v.window || len(v.current) >= maxVisits {
			v.previous, v.current, v.since = v.current, map[uint64]int64{}, view.At
		}
		v.current[view.Visit] = view.At
	}
}
