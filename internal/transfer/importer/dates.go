package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/viewrank/viewrank/ranking"
)

// orders is a set of ways to read a date such as 03/04/25.
type orders uint8

const (
	dmy orders = 1 << iota
	mdy
	ymd
	anyOrder = dmy | mdy | ymd
)

var orderNames = map[orders]string{dmy: "dmy", mdy: "mdy", ymd: "ymd"}

func parseOrders(name string) orders {
	for order, orderName := range orderNames {
		if name == orderName {
			return order
		}
	}
	return anyOrder
}

var (
	withClock    = regexp.MustCompile(`(?i)^(.+?)[T ,]+(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$`)
	weekday      = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	ordinal      = regexp.MustCompile(`(?i)(\d)(st|nd|rd|th)\b`)
	punctuation  = regexp.MustCompile(`[-/., 年月日]+`)
	yearLast     = regexp.MustCompile(`^(\d\d?) (\d\d?) (\d\d|\d{4})$`)
	numberedTime = regexp.MustCompile(`^(\d{5}\.\d+|\d{10,}(\.\d+)?)$`)
	digits       = regexp.MustCompile(`^\d+(\.\d+)?$`)

	// Layouts of a date whose punctuation has become spaces.
	dateLayouts   = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "Jan 2 06"}
	clockLayouts  = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	offsetLayouts = []string{"Z07:00", "Z0700", "Z07"}

	errNoDate    = errors.New("is not a date; write it as 2025-03-14")
	errNoSuchDay = errors.New("its day cannot be stored; the post's total has its views")
	// errAmbiguous is reported for the first such date only.
	errAmbiguous = errors.New("is ambiguous")
)

// dateReader reads the dates of one file, all of which are taken to have the same order.
type dateReader struct {
	zone     *time.Location
	tomorrow ranking.Day
	possible orders // narrowed by each date that only some orders can read
	doubted  bool   // a date had several readings
	slashed  bool   // and one such had no points, which would mean day first
	from1904 bool   // where serial numbers begin
	days     map[string]ranking.Day
}

func newDateReader(zone *time.Location, now time.Time, possible orders) *dateReader {
	return &dateReader{zone: zone, tomorrow: ranking.DayOf(now.In(zone)) + 1, possible: possible, days: map[string]ranking.Day{}}
}

// decided returns the orders with which to read the file again, or 0 if no date was in doubt.
func (d *dateReader) decided() orders {
	switch {
	case !d.doubted:
		return 0
	case !d.slashed && d.possible&dmy != 0:
		return dmy
	}
	return d.possible
}

// exportedDay reads a day that viewrank wrote. It may be any, since a server's clock may have been wrong.
func (d *dateReader) exportedDay(text string) (ranking.Day, error) {
	day, err := d.anyDay(text)
	if err == nil && (day < ranking.FirstDay || day > ranking.LastDay) {
		return 0, errNoSuchDay
	}
	return day, err
}

// day reads the day of some views.
func (d *dateReader) day(text string) (ranking.Day, error) {
	return d.checked(d.anyDay(text))
}

// dayOfView reads the time of one view, which is in UTC unless it says otherwise. Even midnight is then a time to convert.
func (d *dateReader) dayOfView(text string) (ranking.Day, error) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, err = time.Parse(time.DateTime, text)
	}
	if err != nil {
		if !strings.Contains(text, ":") && !numberedTime.MatchString(text) {
			return d.day(text) // It has lost its time of day.
		}
		at, err = d.instantIn(text, time.UTC)
	}
	return d.checked(ranking.DayOf(at.In(d.zone)), err)
}

func (d *dateReader) checked(day ranking.Day, err error) (ranking.Day, error) {
	switch {
	case err != nil:
		return 0, err
	case day > d.tomorrow:
		return 0, errors.New("is in the future")
	case day < ranking.FirstDay:
		return 0, fmt.Errorf("is before %s", ranking.FirstDay)
	}
	return day, nil
}

func (d *dateReader) anyDay(text string) (ranking.Day, error) {
	if day, seen := d.days[text]; seen {
		return day, nil
	}
	at, err := d.instant(text)
	if err != nil {
		return 0, err
	}
	// Databases write a bare day as its midnight in UTC, which is no time to convert.
	if hour, minute, second := at.Clock(); hour+minute+second > 0 {
		at = at.In(d.zone)
	}
	day := ranking.DayOf(at)
	if len(d.days) >= 10_000 {
		clear(d.days)
	}
	d.days[strings.Clone(text)] = day
	return day, nil
}

// instant reads a date with any time of day. Without an offset it is in the site's zone.
func (d *dateReader) instant(text string) (time.Time, error) { return d.instantIn(text, d.zone) }

func (d *dateReader) instantIn(text string, zone *time.Location) (time.Time, error) {
	if len(text) > 64 {
		return time.Time{}, errNoDate
	}
	text = norm.NFKC.String(text)
	if at, ok := d.numbered(text, zone); ok {
		return at, nil
	}
	var clock time.Time
	if parts := withClock.FindStringSubmatch(text); parts != nil {
		var ok bool
		if clock, ok = parseAny(clockLayouts, parts[2]+strings.ToUpper(parts[3])); !ok {
			return time.Time{}, errNoDate
		}
		if text = parts[1]; parts[4] != "" {
			offset, _ := parseAny(offsetLayouts, parts[4]) // A name is UTC, as is the zero time.
			_, seconds := offset.Zone()
			zone = time.FixedZone("", seconds)
		}
	}
	date, err := d.date(text)
	return onDate(date, clock, zone), err
}

func onDate(date, clock time.Time, zone *time.Location) time.Time {
	at := time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), zone)
	if at.Day() != date.Day() { // summer time skipped this midnight
		at = at.Add(time.Hour)
	}
	return at
}

// numbered reads a spreadsheet's serial number, or Unix time.
func (d *dateReader) numbered(text string, zone *time.Location) (time.Time, bool) {
	if !digits.MatchString(text) {
		return time.Time{}, false
	}
	whole, fraction, _ := strings.Cut(text, ".")
	n, _ := strconv.ParseInt(whole, 10, 64)
	switch len(whole) {
	case 5:
		if d.from1904 {
			n += 1462
		}
		part, _ := strconv.ParseFloat("0."+fraction, 64)
		at := time.Date(1899, time.December, 30+int(n), 0, 0, 0, 0, time.UTC).Add(time.Duration(part * float64(24*time.Hour))).Round(time.Millisecond)
		return onDate(at, at, zone), true
	case 10:
		return time.Unix(n, 0).UTC(), true
	case 13:
		return time.UnixMilli(n).UTC(), true
	}
	return time.Time{}, false
}

func (d *dateReader) date(text string) (time.Time, error) {
	words := ordinal.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1")
	words = strings.TrimSpace(punctuation.ReplaceAllString(words, " "))
	if parts := yearLast.FindStringSubmatch(words); parts != nil {
		return d.ordered(words, len(parts[3]) == 2, strings.Contains(text, "."))
	}
	if date, ok := parseAny(dateLayouts, strings.Replace(words, "Sept ", "Sep ", 1)); ok {
		return date, nil
	}
	return time.Time{}, errNoDate
}

// ordered reads three numbers in every order that is still possible.
func (d *dateReader) ordered(words string, shortYear, points bool) (time.Time, error) {
	layouts := map[orders]string{dmy: "2 1 2006", mdy: "1 2 2006"}
	if shortYear {
		layouts = map[orders]string{dmy: "2 1 06", mdy: "1 2 06", ymd: "06 1 2"}
	}
	var valid, usable orders
	var date time.Time
	var choices []string
	differ := false
	for _, order := range []orders{dmy, mdy, ymd} {
		reading, err := time.Parse(layouts[order], words)
		if err != nil || shortYear && ranking.DayOf(reading) > d.tomorrow+366 {
			continue
		}
		if valid |= order; d.possible&order == 0 {
			continue
		}
		differ = differ || usable != 0 && !reading.Equal(date)
		usable, date = usable|order, reading
		choices = append(choices, fmt.Sprintf("--date-order=%s for %s", orderNames[order], reading.Format("2 January 2006")))
	}
	switch {
	case valid == 0:
		return date, errNoDate
	case usable == 0:
		return date, errors.New("has day and month in another order than the other dates, or than --date-order says")
	}
	if d.possible = usable; differ {
		d.doubted, d.slashed = true, d.slashed || !points
		return date, fmt.Errorf("%w: pass %s", errAmbiguous, strings.Join(choices, ", or "))
	}
	return date, nil
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
