package importer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCounts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, mark string
		want       int64
	}{
		{"0", "", 0}, {"007", "", 7}, {"2147483648", "", 1 << 31}, {"12.0", "", 12}, {"12,00", "", 12}, {"1.234e+03", "", 1234}, {"１２", "", 12},
		{"1,234", "", 1234}, {"1,234", "semicolons", 1234}, {"1,234,567.00", "", 1234567}, {"12,34,567", "", 1234567},
		{"1 234", "", 1234}, {"1\u00a0234", "", 1234}, {"1\u202f234,00", "", 1234}, {"1'234", "", 1234},
		{"1.234", "semicolons", 1234}, {"1.234", "comma", 1234}, {"1.234.567", "", 1234567}, {"1.234,00", "", 1234},
		{"1.000", "point", 1}, {"1,000", "comma", 1},
	} {
		got, err := parseCount(c.text, c.mark)
		assert.NoError(t, err, c.text)
		assert.Equal(t, c.want, got, c.text)
	}
	for text, cause := range map[string]string{
		"1.234": "--decimal-mark=comma", "1.000": "ambiguous", "-3": "negative", "1.5": "whole", "12,34": "whole", "0,123": "whole",
		"1.2K": "whole", "12%": "whole", "NaN": "whole", "Inf": "whole", "0x10": "whole", "1_000": "whole", "1 2": "whole",
		"1000000000001": "more than", "99999999999999999999": "more than", "1e999": "more than",
	} {
		_, err := parseCount(text, "")
		assert.ErrorContains(t, err, cause, text)
	}
}

func datesIn(t *testing.T, zone string) *dateReader {
	t.Helper()
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	return newDateReader(location, time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC), anyOrder)
}

func TestSpellingsOfADay(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"UTC", "Asia/Shanghai", "America/New_York"} {
		for _, text := range []string{
			"2025-03-14", "2025-3-14", "2025/03/14", "2025.03.14", "20250314", "2025年3月14日", "２０２５-０３-１４", "45730", "45730.75",
			"14/03/2025", "3/14/2025", "14.03.2025", "14-03-2025", "3/14/25", "14 Mar 2025", "14-MAR-25", "14th March 2025",
			"Mar 14, 2025", "Friday, March 14, 2025", "2025-03-14 23:59:59", "2025-03-14T00:30", "3/14/2025 11:30 pm",
			"2025-03-14T00:00:00.000Z", "2025-03-14 00:00:00+09:00", "Fri, 14 Mar 2025 12:00:00 GMT", "1741953600", "1741953600000",
		} {
			day, err := datesIn(t, zone).day(text)
			assert.NoError(t, err, text)
			assert.Equal(t, "2025-03-14", day.String(), "%s in %s", text, zone)
		}
	}
}

func TestDaysAreCutInTheSitesZone(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"Asia/Shanghai", "2025-11-15T17:00:00Z", "2025-11-16"},
		{"America/New_York", "2025-11-15T02:00:00+0100", "2025-11-14"},
		{"America/Sao_Paulo", "2017-10-15", "2017-10-15"},  // this day had no midnight
		{"Pacific/Kiritimati", "2027-01-17", "2027-01-17"}, // its tomorrow
	} {
		day, err := datesIn(t, c[0]).day(c[1])
		assert.NoError(t, err)
		assert.Equal(t, c[2], day.String())
	}
}

func TestAViewsTimeIsInUTC(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"2025-03-14T00:00:00Z": "2025-03-13", "2025-03-14 02:00:00": "2025-03-13", "2025-03-14 02:00:00.123+00": "2025-03-13", "3/14/2025 2:00": "2025-03-13",
		"45730.08": "2025-03-13", "45730.5": "2025-03-14", "1741910400": "2025-03-13", "2025-03-14T02:00:00-04:00": "2025-03-14",
		"2025-03-14": "2025-03-14", "20250314": "2025-03-14", "45730": "2025-03-14",
	} {
		day, err := datesIn(t, "America/New_York").dayOfView(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, day.String(), text)
	}
}

func TestBadDates(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		"2027-01-17": "future", "1970-01-01": "before 1971", "0000-00-00": "not a date", "2025-02-30": "not a date", "2025-03": "not a date",
		"202503": "not a date", "2025": "not a date", "31/31/2025": "not a date", "2025-03-14 25:00": "not a date", "yesterday": "not a date",
		"03/04/2025": "--date-order=dmy for 3 April 2025, or --date-order=mdy for 4 March 2025",
		"25-03-14":   "--date-order=ymd for 14 March 2025",
	} {
		_, err := datesIn(t, "UTC").day(text)
		assert.ErrorContains(t, err, cause, text)
	}
}
