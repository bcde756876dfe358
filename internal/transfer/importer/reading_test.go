package importer_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/viewrank/viewrank/internal/transfer/importer"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestNamedFormats(t *testing.T) {
	t.Parallel()
	const hello, cafe = "38 2025-03-04:13 2025-03-14:25", "1204 2025-03-04:1204"
	for file, want := range map[string]map[string]string{
		"plausible.csv":           {"hello": hello, "café": cafe, "/": "4 2025-04-25:4"},
		"views.jsonl":             {"hello": hello, "café": cafe, "/": "0"},
		"wpp-days.csv":            {"hello": hello, "café": cafe, "/": "0"},
		"wpp-totals.csv":          {"hello": "12345", "café": "1234", "/": "0"},
		"waline.json":             {"hello": "12345", "café": "1234", "/": "0"},
		"goatcounter.csv":         {"hello": "3 2025-03-04:2 2025-03-14:1", "café": "1 2025-03-04:1", "/": "0"},
		"umami.csv":               {"hello": "3 2025-03-04:2 2025-03-14:1", "café": "1 2025-03-04:1", "/": "0"},
		"post-views-counter.csv":  {"hello": "50 2025-03-04:13 2025-03-14:25", "café": cafe, "/": "0"},
		"wpp-three-columns.csv":   {"hello": "12345", "café": "1234", "/": "0"},
		"leancloud.jsonl":         {"hello": "12345", "café": "1234", "/": "0"},
		"plausible-dashboard.csv": {"hello": "12345", "café": "1234", "/": "400"},
		"matomo.csv":              {"hello": "12345", "café": "1234", "/": "400"},
		"universal-analytics.csv": {"hello": "12345", "café": "1234", "/": "400"},
		"ga4-japanese.csv":        {"hello": "12345", "café": "1234", "/": "400"},
		"ga4.csv":                 {"hello": "12345", "café": "1234", "/": "400"},
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, viewranktest.SQLAlone())
			s.upsert(viewranktest.Vars{"title": "Hello", "externalId": "11"}, viewranktest.Vars{"title": "Café", "externalId": "12"},
				viewranktest.Vars{"title": "Home", "slug": "/"})
			s.load(sample(t, file), create)
			assert.Equal(t, want, s.views())
		})
	}
}

func TestVariantsGiveTheSameResult(t *testing.T) {
	t.Parallel()
	const clean = "date,page,views\n2025-03-04,/a,1234\n2025-03-14,/é,5\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)
	s := newSite(t, viewranktest.SQLAlone())
	s.upsert(viewranktest.Vars{"title": "A", "externalId": "1001"}, viewranktest.Vars{"title": "É", "externalId": "2"})
	for name, text := range map[string]string{
		"BOM and CRLF":       "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":             utf16,
		"semicolons":         "sep=;\nDate;Page;Views;\n04.03.2025;/a;1.234;\n14.03.2025;/é;5,0;\n;;;\n",
		"spaces":             " DATE , Page Path , Page_Views \n\n 2025-03-04, \"/A/\", 1 234 \n   \n2025-03-14 , /e\u0301 , 5",
		"title and total":    "Views, by \"page\n\nExported:,today\n" + clean + "Total,,1239\n# Made on Mar 15, 2025\n",
		"later date settles": "date,page,views\n3/4/2025,/a,1234\n3/14/2025,/é,5\n",
		"joined files":       "date,page,views\n20250304,/a,1000\n20250314,/é,5\ndate,page,views\n20250304,/a,234\n",
		"TSV with a quote":   "title\tpage\tnote\tday\thits\n#1 5\" disk\t/a\t\t2025-03-04\t1234\n# of cats\t/é\t\t2025-03-14\t5\n",
		"formatted ids":      "ID,postid,pageviews,view_date\n1,\"1,001\",1234,2025-03-04\n2,2.0,5,2025-03-14\nTotal,1003,1239,\n",
		"ids as posts":       "post,views,date\n1001,1234,2025-03-04\n2,5,2025-03-14\n",
		"JSON list":          `[{"Slug":"a","views":"1,234","date":"2025-03-04"},{"date":"2025-03-14","data":{"x":[1]},"id":2,"views":5.0}]`,
	} {
		s.load("date,page,views\n2025-03-04,a,0\n2025-03-14,é,0\n", importer.Options{})
		report, err := s.try(text, create)
		require.NoError(t, err, name)
		assert.Equal(t, map[string]string{"a": "1234 2025-03-04:1234", "é": "5 2025-03-14:5"}, s.views(), name)
		assert.Empty(t, report.Skipped, name)
	}
}

func TestABadFileIsNamedAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	s := newSite(t, viewranktest.SQLAlone())
	const good, goodJSON = "A title\ndate,page,views\n2025-03-04,/a,1\n\n", `{"slug":"a","views":1}` + "\n\n"
	for text, want := range map[string]string{
		good + "2025-03-04,/b,many":                                            `line 5: views "many" is not a whole number`,
		good + "2025-03-04,/b,":                                                "line 5: the number of views is missing",
		good + "2025-03-04,/b,1,234":                                           "line 5: the row has 4 cells and the header 3",
		good + "2027-01-17,/b,1":                                               `line 5: date "2027-01-17" is in the future`,
		good + "03/04/2025,/b,1":                                               `line 5: date "03/04/2025" is ambiguous: pass --date-order=dmy`,
		good + "14/03/2025,/b,1\n03/14/2025,/b,1":                              `line 6: date "03/14/2025" has day and month in another order`,
		good + "2025-03-04,/caf\xe9,1":                                         `line 5: "/caf\xe9" is not UTF-8`,
		good + "2025-03-04,\"/b,1\n2025-03-04,/c,1\n":                          "line 5: a quote is out of place",
		good + `"` + strings.Repeat("x\n", 3<<20):                              "after line 3: a row is longer than 4 MB",
		good + "# Mobile\ndate,page,views\n":                                   "line 6: a second table begins",
		good + strings.Repeat("x,/b,1\n", 25):                                  "and 5 more",
		"page\tviews\ttitle\n/a\t1\t\"A\n/b\t2\tB\n":                           "line 2: a quote is not closed",
		"page,views,title\n/a,1," + strings.Repeat("x", 256):                   "line 2: title must be at most 255",
		"page,views,views\n/a,1,2":                                             `line 1: two columns are named "views"`,
		"Report\npage,visitors\n/a,1":                                          `line 2: no column of views among "page", "visitors"; name it with --views-column`,
		"/a,1\n/b,2":                                                           "name it with --post-column",
		goodJSON + `{"slug":"b","views":-1}`:                                   `line 3: views "-1" is negative`,
		goodJSON + `{"slug":"b"}`:                                              "line 3: no column of views",
		goodJSON + `{"slug":"b","views":1`:                                     "line 3: not valid JSON",
		goodJSON + "7":                                                         "line 3: a row must be a JSON object",
		"```\n" + goodJSON:                                                     "line 2: JSON begins here",
		`{"data":{"Counter":[{"url":"/a","time":1},{"url":"/b","time":"x"}]}}`: `line 1, item 2: time "x" is not`,
		`{"data":{"Counter":[{"url":"/a","time":1}`:                            "not valid JSON",
		"PK\x03\x04...":                                                        "archive",
		"\x1f\x8b\x08...":                                                      "archive",
		"\r\n\t\n":                                                             "empty",
	} {
		_, err := s.try(text, create)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, s.views())
}

func TestFlagsSettleWhatTheFileCannot(t *testing.T) {
	t.Parallel()
	s := newSite(t, viewranktest.SQLAlone())
	const text = "Tag,Seite,Aufrufe\n03/04/2025,/blog/a/,1.234\n03/05/2025,/blog/a/,1\n03/04/2025,/blog/,2\n"
	options := importer.Options{
		Create: true, DateOrder: "mdy", DecimalMark: "comma", StripPrefix: "/Blog/", Before: 20152, // 2025-03-05
		Columns: importer.ColumnNames{Post: "seite", Views: "Aufrufe", Date: "Tag"},
	}
	assert.EqualValues(t, 1, s.load(text, options).LateRows)
	assert.Equal(t, map[string]string{"a/": "1234 2025-03-04:1234", "/blog/": "2 2025-03-04:2"}, s.views())

	s.load("url,date,views\n/b,2020-01-01,7\n", importer.Options{Create: true, Columns: importer.ColumnNames{Date: "none"}})
	assert.Equal(t, "7", s.views()["/b"])
	_, err := s.try("url,views\n/b,7\n", importer.Options{Columns: importer.ColumnNames{Date: "when"}})
	assert.ErrorContains(t, err, `--date-column names "when", but the columns are "url", "views"`)
}

func TestAPipeIsReadAsAFileIs(t *testing.T) {
	t.Parallel()
	s := newSite(t, viewranktest.SQLAlone())
	pipe := io.MultiReader(strings.NewReader(zipped(t, "views.csv", "date,page,views\n3/4/2025,/a,1\n3/14/2025,/a,5\n")))
	_, err := importer.Run(t.Context(), s.target(), pipe, importer.Options{Create: true, Progress: func(string, int64, int64) {}})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"/a": "6 2025-03-04:1 2025-03-14:5"}, s.views())
}

func TestOddPathsAreListedAndSkipped(t *testing.T) {
	t.Parallel()
	s := newSite(t, viewranktest.SQLAlone())
	s.upsert(viewranktest.Vars{"title": "Home", "slug": "/"}, viewranktest.Vars{"title": "Total", "externalId": "7"})
	long := "/" + strings.Repeat("x", 256)
	report := s.load("page,views\n(not set),900\n(other),800\n/?p=1,700\n#N/A,600\n,500\n"+long+",400\n/a%00b,300\n"+
		"/?utm_source=x,1\nhttps://example.com,2\n/?p=7,10\ntotal,20\nexample.com/new?page=2,3\n/new/,4\nTotal,4240\n", create)

	assert.Equal(t, map[string]string{"/": "3", "total": "30", "/new": "7"}, s.views())
	var listed []string
	for _, skipped := range report.Skipped {
		listed = append(listed, fmt.Sprintf("%s %.9s: %.30s", skipped.Place, skipped.Name, skipped.Why))
	}
	assert.Equal(t, []string{
		"line 2 (not set): not a page", "line 3 (other): not a page", "line 4 /?p=1: no post has this external id", "line 5 #N/A: not a page",
		"line 6 : names no post", "line 7 /xxxxxxxx: cannot be made: slug must be a", "line 8 /a%00b: cannot be made: slug must be o",
	}, listed)
	assert.EqualValues(t, 4200, report.SkippedViews)
}
