package sqlstore

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/viewvisit"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// maxVisits bounds each generation of visits to about 36 MB. Past that the oldest are forgotten early.
const maxVisits = 1_500_000

// visits remembers, in memory, when each visit was last counted. It keeps two
// generations and drops the older one whole, once all of it has expired.
type visits struct {
	window int64 // milliseconds; 0 remembers nothing

	sync.Mutex
	recalled          bool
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
		if v.window > 0 && counts[i] {
			v.put(view.Visit, view.At)
		}
	}
}

func (v *visits) put(visit uint64, at int64) {
	if v.current == nil || at-v.since >= v.window || len(v.current) >= maxVisits {
		v.previous, v.current, v.since = v.current, map[uint64]int64{}, at
	}
	v.current[visit] = at
}

// recall reads the visits that earlier processes counted, once.
func (v *visits) recall(ctx context.Context, client *ent.Client, now int64) error {
	if v.recalled || v.window == 0 {
		return nil
	}
	var at int64
	var hashes []byte
	err := database.Each(ctx, client, fmt.Sprintf("SELECT at, hashes FROM view_visits WHERE at > %d ORDER BY at", now-v.window), func() {
		for hash := range slices.Chunk(hashes, 8) {
			v.put(binary.BigEndian.Uint64(hash), at)
		}
	}, &at, &hashes)
	v.recalled = err == nil
	return err
}

// store writes a call's counted visits for the next process to recall.
func (v *visits) store(ctx context.Context, tx *ent.Client, views []ranking.View, counts []bool) error {
	var hashes []byte
	for i, view := range views {
		if v.window > 0 && counts[i] {
			hashes = binary.BigEndian.AppendUint64(hashes, view.Visit)
		}
	}
	if hashes == nil {
		return nil
	}
	return tx.ViewVisit.Create().SetAt(views[len(views)-1].At).SetHashes(hashes).Exec(ctx)
}

// Sweep implements ranking.Sweeper. It deletes the stored visits whose duplicate window
// has passed, and the writers that have long been silent.
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	if err := s.expireWriters(ctx, now); err != nil {
		return err
	}
	expired := viewvisit.AtLTE(now.Add(-s.config.DedupeWindow).UnixMilli())
	if some, err := s.read.ViewVisit.Query().Where(expired).Exist(ctx); err != nil || !some {
		return err
	}
	_, err := s.write.ViewVisit.Delete().Where(expired).Exec(ctx)
	return err
}
