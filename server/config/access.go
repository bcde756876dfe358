package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Figures is how much of the site's numbers someone may see. Each level includes those before it.
type Figures int

// The levels. The zero value shows the least.
const (
	// SeeRanks is the order of the current boards, and no number.
	SeeRanks Figures = iota
	// SeeCounts is what a page shows: counts, and the current and rolling boards.
	SeeCounts
	// SeeAll is also the past: histories, and the boards of other days.
	SeeAll
)

var figuresNames = []string{"ranks", "counts", "all"}

// String returns text that UnmarshalText reads.
func (f Figures) String() string { return figuresNames[f] }

// UnmarshalText reads the setting public.
func (f *Figures) UnmarshalText(text []byte) error {
	i := slices.Index(figuresNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(figuresNames, ", "))
	}
	*f = Figures(i)
	return nil
}

// AddressCap is the views that one address may add to one post in a day. 0 is off.
type AddressCap uint32

// UnmarshalText reads "off" or a positive number.
func (c *AddressCap) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 10, 31)
	if (err != nil || n == 0) && string(text) != "off" {
		return fmt.Errorf("%q is neither off nor a positive number of views", text)
	}
	*c = AddressCap(n)
	return nil
}
