package ranking

import (
	"fmt"
	"time"
)

// Day is a calendar day in the site's time zone, counted from 1970-01-01.
type Day int32

// The days that can be stored and asked for.
const (
	FirstDay Day = 365    // 1971-01-01
	LastDay  Day = 376199 // 2999-12-31
)

const secondsPerDay = 24 * 60 * 60

// DayOf returns the day that holds t in t's own location.
func DayOf(t time.Time) Day {
	_, offset := t.Zone()
	return Day((t.Unix() + int64(offset)) / secondsPerDay) //nolint:gosec // Four-digit years fit.
}

// ParseDay reads YYYY-MM-DD.
func ParseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, text)
	if day := DayOf(t); err == nil && day >= FirstDay && day <= LastDay {
		return day, nil
	}
	return 0, fmt.Errorf("%.20q is not a YYYY-MM-DD date from %s to %s", text, FirstDay, LastDay)
}

func (d Day) String() string { return d.utc().Format(time.DateOnly) }

// Start returns the first instant of the day in zone.
func (d Day) Start(zone *time.Location) time.Time {
	year, month, day := d.utc().Date()
	return time.Date(year, month, day, 0, 0, 0, 0, zone)
}

func (d Day) utc() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func date(year int, month time.Month, day int) Day {
	return DayOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}
