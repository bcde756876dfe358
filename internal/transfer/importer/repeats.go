package importer

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"regexp"

	"github.com/viewrank/viewrank/ranking"
)

// maxCounters bounds the memory for files that should have one row for each page.
const maxCounters = 2_000_000

// repeats decides what it means that a file names a post more than once.
type repeats struct {
	seed     maphash.Seed
	totals   map[int64]firstTotal
	doubted  bool
	counters map[counter]int64

	madeOn       map[uint64]uint64 // hashes of a post's name and of its date
	madeOnColumn string
	clocked      bool // one of those dates had a time of day
	daily        bool // a post had two of them, so they are the days of its views
}

// firstTotal is a post's first undated row in a table.
type firstTotal struct {
	place
	table   int
	unknown uint64 // a hash of the cells that are not understood
}

type counter struct {
	address uint64
	day     ranking.Day
}

func newRepeats() *repeats {
	return &repeats{seed: maphash.MakeSeed(), totals: map[int64]firstTotal{}, counters: map[counter]int64{}, madeOn: map[uint64]uint64{}}
}

// checkTotal refuses the first total that may overlap an earlier one, as a month does its year.
// Tables that the user has joined are meant to be added.
func (s *repeats) checkTotal(id int64, n name, r *record) error {
	if s.doubted {
		return nil
	}
	this := firstTotal{place: r.place, table: r.table}
	for _, i := range r.columns.unknown {
		if cell := r.cellAt(i); cell != "" {
			this.unknown += maphash.Comparable(s.seed, [2]string{r.columns.header[i], cell})
		}
	}
	first, repeated := s.totals[id]
	if !repeated || first.table != this.table {
		s.totals[id] = this
		return nil
	}
	if first.unknown == this.unknown {
		return nil
	}
	s.doubted = true
	var columns []string
	for _, i := range r.columns.unknown {
		columns = append(columns, r.columns.header[i])
	}
	return fmt.Errorf("%.60q has a total on %s too, and the rows differ in a column that is not understood (%s), so they may count the same views; "+
		"pass --sum to add such rows up, or --date-column if it holds days, or keep one row for each post",
		n.String(), first.place, cmp.Or(quoteAll(columns), "this row lacks it"))
}

// raise returns by how much a counter exceeds its earlier copies, and whether there were any.
func (s *repeats) raise(address string, day ranking.Day, views int64) (by int64, repeated bool, err error) {
	key := counter{maphash.String(s.seed, address), day}
	before, repeated := s.counters[key]
	if !repeated && len(s.counters) >= maxCounters {
		return 0, false, badFile("the file has more than %d counters; split it", maxCounters)
	}
	s.counters[key] = max(before, views)
	return max(views-before, 0), repeated, nil
}

var (
	// timeOfDay matches a clock other than midnight, or a serial number's fraction.
	timeOfDay = regexp.MustCompile(`[T ](0?[1-9]|1[013-9]|2\d):\d\d|[T ]\d\d?:(00:)?(0[1-9]|[1-5]\d)|^\d{5}[.,]\d*[1-9]`)
	errDaily  = errors.New("the file must be read again, by day")
)

// noteMadeOn watches a column that is either when a row was made or the day of its views.
func (s *repeats) noteMadeOn(n name, r *record) error {
	date := r.cellAt(r.columns.madeOn)
	if date == "" {
		return nil
	}
	s.madeOnColumn, s.clocked = r.columns.header[r.columns.madeOn], s.clocked || timeOfDay.MatchString(date)
	post, hash := maphash.Comparable(s.seed, n), maphash.String(s.seed, date)
	if before, repeated := s.madeOn[post]; repeated && before != hash {
		s.daily = true
		return errDaily
	}
	if len(s.madeOn) < maxCounters {
		s.madeOn[post] = hash
	}
	return nil
}

// checkMadeOn refuses a file in which nothing showed what that column is.
func (s *repeats) checkMadeOn() error {
	if s.madeOnColumn == "" || s.clocked {
		return nil
	}
	return badFile("the column %[1]q is ambiguous: pass --date-column=%[1]q if it is the day of the views, "+
		"or --date-column=none if the rows are totals, as in WordPress Popular Posts", s.madeOnColumn)
}
