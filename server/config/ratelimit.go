package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxCapacity keeps Count × Window in milliseconds, and small sums of it, exact in Lua's floats.
const maxCapacity = 1_000_000_000_000_000

// RateLimit is a number of operations per window. The zero value is off.
type RateLimit struct {
	Count  int
	Window time.Duration
}

// Off reports whether there is no limit.
func (l RateLimit) Off() bool { return l.Count == 0 }

// String returns text that UnmarshalText reads.
func (l RateLimit) String() string {
	if l.Off() {
		return "off"
	}
	return fmt.Sprintf("%d/%s", l.Count, l.Window)
}

// UnmarshalText reads "off", or a count and a window such as "600/1m".
func (l *RateLimit) UnmarshalText(text []byte) error {
	if string(text) == "off" {
		*l = RateLimit{}
		return nil
	}
	countText, windowText, _ := strings.Cut(string(text), "/")
	count, countErr := strconv.Atoi(countText)
	window, windowErr := time.ParseDuration(windowText)
	if countErr != nil || windowErr != nil || count < 1 {
		return fmt.Errorf("%q is neither off nor a positive count and a window, such as 600/1m", text)
	}
	*l = RateLimit{count, window}
	return l.check()
}

func (l RateLimit) check() error {
	switch {
	case l.Off():
	case l.Count < 0:
		return fmt.Errorf("the count of %q must be positive", l)
	case l.Window < time.Second || l.Window > 24*time.Hour:
		return fmt.Errorf("the window of %q must be 1s to 24h", l)
	case int64(l.Count) > maxCapacity/l.Window.Milliseconds():
		return fmt.Errorf("the count of %q is too large: use off", l)
	}
	return nil
}

// RateAlgorithm is a way to spread a RateLimit over time.
type RateAlgorithm int

// The algorithms. The zero value is TokenBucket.
const (
	// TokenBucket allows Count at once, and earns it back evenly over the window.
	TokenBucket RateAlgorithm = iota
	// SlidingWindow counts this window, and the part of the one before that lies within a window of now.
	SlidingWindow
	// FixedWindow counts from zero at each multiple of the window.
	FixedWindow
)

var algorithmNames = []string{"token-bucket", "sliding-window", "fixed-window"}

// String returns text that UnmarshalText reads.
func (a RateAlgorithm) String() string { return algorithmNames[a] }

// UnmarshalText reads an algorithm's name.
func (a *RateAlgorithm) UnmarshalText(text []byte) error {
	i := slices.Index(algorithmNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(algorithmNames, ", "))
	}
	*a = RateAlgorithm(i)
	return nil
}
