// Package viewcap bounds the views that one public address adds to one post in a day, and the readers that it adds to the day.
//
// Invariants:
//
//   - An address has the cap, or a twentieth of the post's views of the day if that is more.
//   - A view takes a seat before it is counted, and gives it back unless it counts.
//   - Counts are exact or forgotten, never estimated. A full table forgets the smallest.
//   - Only keyed hashes are kept, in this process's memory, until the day ends.
package viewcap

import (
	"hash/maphash"
	"math"
	"net/netip"
	"slices"
	"sync"

	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

const (
	divisor = 20
	// The table holds 229,376 pairs of address and post, in about 7 MB. It is in parts so that making room is quick.
	parts, pairsPerPart = 128, 1792
)

// Shares is safe for concurrent use.
type Shares struct {
	cap   config.AddressCap
	seed  maphash.Seed
	parts [parts]part
}

type part struct {
	mu      sync.Mutex
	day     ranking.Day
	pairs   map[uint64]pair
	changed chan struct{} // closed when a seat is left; nil while nobody waits
}

// pair is an address's use of a post.
type pair struct {
	counted, seated uint32
	share           uint32 // a twentieth of the day's views, as last told
}

// New returns a Shares.
func New(limit config.AddressCap) *Shares { return &Shares{cap: limit, seed: maphash.MakeSeed()} }

// Seat is a view's place in its address's share. The zero Seat is that of a view which is not capped.
type Seat struct {
	part *part
	key  uint64
}

// Take seats a view, given the post's views of the day, or 0 if they have not been read.
// If the share is full only of views that may not count, wait is closed when it is worth trying again.
func (g *Shares) Take(address netip.Addr, post int64, day ranking.Day, dayViews int64) (seat Seat, ok bool, wait <-chan struct{}) {
	if g.cap == 0 || !clientip.Public(address) {
		return Seat{}, true, nil
	}
	key := maphash.Comparable(g.seed, struct {
		address   [16]byte
		post, day int64
	}{clientip.Site(address).As16(), post, int64(day)})
	p := &g.parts[key%parts]
	p.mu.Lock()
	defer p.mu.Unlock()
	use := p.find(key, day)
	use.share = max(use.share, uint32(min(dayViews/divisor, math.MaxInt32))) //nolint:gosec // It is bounded.
	most := max(uint32(g.cap), use.share)
	if ok = use.counted+use.seated < most; ok {
		use.seated++
	} else if use.counted < most {
		if p.changed == nil {
			p.changed = make(chan struct{})
		}
		wait = p.changed
	}
	p.pairs[key] = use
	return Seat{p, key}, ok, wait
}

// Leave gives a seat back, or if its view was counted, uses it up.
func (s Seat) Leave(counted bool) {
	p := s.part
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if use, known := p.pairs[s.key]; known && use.seated > 0 {
		if use.seated--; counted {
			use.counted++
		}
		p.pairs[s.key] = use
	}
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// find returns a pair, and makes room for it if it is new.
func (p *part) find(key uint64, day ranking.Day) pair {
	// A view from just before midnight may come after the first of the new day.
	if day > p.day || day < p.day-1 || p.pairs == nil {
		p.day, p.pairs = day, map[uint64]pair{}
	}
	use, known := p.pairs[key]
	if !known && len(p.pairs) >= pairsPerPart {
		p.forgetSmallest()
	}
	return use
}

// forgetSmallest halves the part. It copies the rest, since a map keeps the room of what is deleted from it.
func (p *part) forgetSmallest() {
	counts := make([]uint32, 0, len(p.pairs))
	for _, use := range p.pairs {
		counts = append(counts, use.counted)
	}
	slices.Sort(counts)
	half := len(counts) / 2
	median := counts[half]
	smaller, _ := slices.BinarySearch(counts, median)
	kept, ties := make(map[uint64]pair, pairsPerPart), half-smaller
	for key, use := range p.pairs {
		switch {
		case use.seated > 0 || use.counted > median || use.counted == median && ties == 0:
			kept[key] = use
		case use.counted == median:
			ties--
		}
	}
	p.pairs = kept
}
