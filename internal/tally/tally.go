// Package tally keeps each day's readers, and the numbers of the views that were left out.
//
// Invariants:
//
//   - Each server gathers in memory, and adds to SQL at each flush.
//   - Readers are a HyperLogLog, so a reader counts once however many servers or flushes add them.
//   - A day's sketch is deleted before the next day ends. Only the number stays.
package tally

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/axiomhq/hyperloglog"
	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/access/viewcap"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

// Figures is a day's numbers.
type Figures struct {
	Readers, Duplicates, Bots, Capped, Ignored, Unknown int64
}

// Fields returns the numbers in the order of [Columns].
func (f *Figures) Fields() [len(Columns)]*int64 {
	return [...]*int64{&f.Readers, &f.Duplicates, &f.Bots, &f.Capped, &f.Ignored, &f.Unknown}
}

// Columns names the Figures in SQL and in an export.
var Columns = [...]string{"readers", "duplicates", "bots", "capped", "ignored", "unknown"}

func (f *Figures) add(more Figures) {
	others := more.Fields()
	for i, field := range f.Fields() {
		*field += *others[i]
	}
}

// gathered is what a server has seen of a day since its last flush. Its Readers is not used.
type gathered struct {
	Figures
	sketch *hyperloglog.Sketch
}

// Tally is safe for concurrent use.
type Tally struct {
	db     *database.DB
	clock  clockwork.Clock
	zone   *time.Location
	shares *viewcap.Readers

	stored atomic.Pointer[stored]

	flushing sync.Mutex
	mu       sync.Mutex
	days     map[ranking.Day]*gathered
}

// stored is what the last flush read.
type stored struct {
	day          ranking.Day
	today, total int64 // readers
}

// Open reads the site's total of readers.
func Open(ctx context.Context, db *database.DB, clock clockwork.Clock, zone *time.Location, limit config.AddressCap) (*Tally, error) {
	t := &Tally{db: db, clock: clock, zone: zone, shares: viewcap.NewReaders(limit), days: map[ranking.Day]*gathered{}}
	return t, t.readStored(ctx)
}

// ReaderCount returns the sum of each day's readers, as of the last flush.
func (t *Tally) ReaderCount() int64 { return t.stored.Load().total }

// AddReader notes a reader, given as a hash that holds for one day. One without an address is not capped.
func (t *Tally) AddReader(day ranking.Day, reader uint64, address netip.Addr) {
	var dayReaders int64
	if last := t.stored.Load(); last.day == day {
		dayReaders = last.today
	}
	if t.shares.Admit(address, reader, day, dayReaders) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.on(day).sketch.InsertHash(reader)
	}
}

// AddLeftOut adds to a day's views that were left out.
func (t *Tally) AddLeftOut(day ranking.Day, views Figures) {
	if views != (Figures{}) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.on(day).add(views)
	}
}

func (t *Tally) on(day ranking.Day) *gathered {
	if t.days[day] == nil {
		t.days[day] = &gathered{sketch: hyperloglog.New16()} // 64 KB at most, and a standard error of 0.4%
	}
	return t.days[day]
}
