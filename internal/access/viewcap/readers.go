package viewcap

import (
	"hash/maphash"
	"maps"
	"net/netip"
	"slices"
	"sync"

	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server/config"
)

// The table of readers holds about 3 MB. An address takes as much room in it as addressRoom of its readers.
const readerParts, roomPerPart, addressRoom = 32, 24_000, 16

// Readers bounds the readers that one public address adds to a day, as Shares does its views of a post.
// A full table forgets whole addresses, the smallest first. It is safe for concurrent use.
type Readers struct {
	cap   config.AddressCap
	seed  maphash.Seed
	parts [readerParts]readerPart
}

type readerPart struct {
	mu        sync.Mutex
	day       ranking.Day
	addresses map[uint64][]uint32 // each with its readers, in order
	used      int
}

// NewReaders returns a Readers.
func NewReaders(limit config.AddressCap) *Readers {
	return &Readers{cap: limit, seed: maphash.MakeSeed()}
}

// Admit reports whether a reader, given as a hash, counts on a day that has dayReaders so far.
func (g *Readers) Admit(address netip.Addr, reader uint64, day ranking.Day, dayReaders int64) bool {
	if g.cap == 0 || !clientip.Public(address) {
		return true
	}
	key := maphash.Comparable(g.seed, clientip.Site(address).As16()) + uint64(day)*readerParts //nolint:gosec // A day is positive.
	p := &g.parts[key%readerParts]
	p.mu.Lock()
	defer p.mu.Unlock()
	if day > p.day || day < p.day-1 || p.addresses == nil {
		p.day, p.addresses, p.used = day, map[uint64][]uint32{}, 0
	}
	readers, short := p.addresses[key], uint32(reader>>32)
	at, known := slices.BinarySearch(readers, short)
	if known || int64(len(readers)) >= max(int64(g.cap), dayReaders/divisor) {
		return known
	}
	if p.used++; readers == nil {
		p.used += addressRoom
	}
	if p.addresses[key] = slices.Insert(readers, at, short); p.used > roomPerPart {
		p.forgetSmallest()
	}
	return true
}

// forgetSmallest keeps the largest address, and as many of the next as fill half of the part.
func (p *readerPart) forgetSmallest() {
	keys := slices.SortedFunc(maps.Keys(p.addresses), func(a, b uint64) int { return len(p.addresses[b]) - len(p.addresses[a]) })
	kept := map[uint64][]uint32{}
	p.used = 0
	for _, key := range keys {
		if p.used > roomPerPart/2 {
			break
		}
		kept[key] = p.addresses[key]
		if len(kept) > 1 { // the largest may be larger than a part, and must not crowd out the others
			p.used += addressRoom + len(kept[key])
		}
	}
	p.addresses = kept
}
