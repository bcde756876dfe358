package access

import (
	"fmt"
	"slices"
	"strings"

	"github.com/viewrank/viewrank/internal/problem"
)

// Figures is how much of the site's numbers someone may see. Each level includes those before it.
type Figures int

// The levels. The zero value shows the least.
const (
	// Ranks is the order of the current boards, and no number.
	Ranks Figures = iota
	// Counts is what a page shows: counts, and the current and rolling boards.
	Counts
	// All is also the past: histories, and the boards of other days.
	All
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

// MaySee refuses a client that may not see so much. what names the thing that was asked for.
func (c *Client) MaySee(what string, needed Figures) error {
	if c.Sees >= needed {
		return nil
	}
	return problem.New(problem.Unauthenticated, "%s needs the admin token or the stats token, since the setting public is %s", what, c.Sees)
}
