package importer_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/viewranktest"
)

// assertImportsAgain checks that home's export changes nothing there, and makes a copy on empty sites of both shapes.
func assertImportsAgain(t *testing.T, home *site) {
	t.Helper()
	file := home.export()
	report := home.load(file, create)
	assert.Zero(t, report.Created+report.Raised+report.Lowered)
	origins := regexp.MustCompile(`,p\d+-\w+,`)
	for _, shape := range []viewranktest.Option{viewranktest.SQLAlone(), viewranktest.Flags()} {
		away := newSite(t, shape, viewranktest.At(time.Date(2027, time.January, 15, 13, 0, 0, 0, time.UTC)))
		assert.Empty(t, away.load(file, create).Skipped)
		assert.Equal(t, origins.ReplaceAllString(file, ","), origins.ReplaceAllString(away.export(), ","))
	}
}

func TestAnExportFromAClockThatWasAheadImports(t *testing.T) {
	t.Parallel()
	home := newSite(t, viewranktest.At(time.Date(2031, time.June, 1, 12, 0, 0, 0, time.UTC)))
	home.Visitor("a").RecordView(home.CreatePost("Early"))
	assertImportsAgain(t, home)

	// The day is in the future for the second row even though the first has it too.
	_, err := newSite(t).try(home.export()+"other,,2031-06-01,5\n", create)
	require.ErrorContains(t, err, `line 5: date "2031-06-01" is in the future`)
	assert.NotContains(t, err.Error(), "line 3")
}

func TestAnExportFromAClockThatWasUnsetKeepsItsTotals(t *testing.T) {
	t.Parallel()
	home := newSite(t, viewranktest.SQLAlone(), viewranktest.At(time.Date(1970, time.March, 1, 12, 0, 0, 0, time.UTC)))
	home.Visitor("a").RecordView(home.CreatePost("Early"))
	away := newSite(t)
	assert.EqualValues(t, 1, away.load(home.export(), create).SkippedRows)
	assert.Equal(t, map[string]string{"early": "1"}, away.views())
}

func TestAnExportIsNotReadAsAnotherToolsFile(t *testing.T) {
	t.Parallel()
	for name, posts := range map[string][]viewranktest.Vars{
		"a slug that is another post's external id": {{"title": "A", "externalId": "42"}, {"title": "B", "slug": "42"}},
		"details that analytics would leave blank":  {{"title": "(not set)", "author": "(not set)", "tags": []string{"(not set)"}}},
		"no posts": {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := newSite(t)
			home.upsert(posts...)
			assertImportsAgain(t, home)
		})
	}
}

func TestAnExportOfLargeCountsImports(t *testing.T) {
	t.Parallel()
	home := newSite(t)
	var days strings.Builder
	for day := range 600 {
		fmt.Fprintf(&days, "a,%s,999999999999\n", ranking.FirstDay+ranking.Day(day))
	}
	home.load("slug,date,views\n"+days.String(), create)
	assertImportsAgain(t, home)
}

func TestWhateverExportWritesImportReads(t *testing.T) {
	t.Parallel()
	pieces := []string{
		"a", "B", "42", "1.0", "007", "é", "e\u0301", "读", "🎨", " ", "\u00a0", "\u2028", "\ufeff", "\n", "\t", ",", ";", "|", `"`, "'", "=", "-", "+", "@", "＝",
		"/", "//", `\`, "%", "%2F", "%20", "#", "# ", "[", "]", "{", "(not set)", "NULL", "Total", "slug", "index.html", "https://example.com", strings.Repeat("x", 250),
	}
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			text := func() (text string) {
				for range 1 + random.IntN(3) {
					text += pieces[random.IntN(len(pieces))]
				}
				return text
			}
			home := newSite(t, viewranktest.SQLAlone())
			var amounts []ranking.Amount
			for made := int64(0); made < 60; {
				input := viewranktest.Vars{"title": text(), "slug": text(), "status": []string{"DRAFT", "PUBLISHED"}[random.IntN(2)]}
				for _, field := range []string{"externalId", "author", "tags", "publishedAt"} {
					switch {
					case random.IntN(2) == 0:
					case field == "tags":
						input[field] = []string{text(), text()}
					case field == "publishedAt":
						input[field] = time.Date(1000+random.IntN(9000), 1, random.IntN(365)+1, 0, 0, random.IntN(86400), random.IntN(1e9), time.UTC)
					default:
						input[field] = text()
					}
				}
				if code := home.Admin().Do(`mutation($in: CreatePostInput!) { createPost(input: $in) { id } }`, viewranktest.Vars{"in": input}).Code(); code != "" {
					require.Contains(t, []string{"BAD_USER_INPUT", "CONFLICT"}, code)
					continue
				}
				made++
				for range random.IntN(3) {
					day := ranking.FirstDay + ranking.Day(random.Int32N(int32(ranking.LastDay-ranking.FirstDay+1)))
					amounts = append(amounts, ranking.Amount{Post: made, Day: day, Views: 1 + random.Int64N(1<<random.IntN(46))})
				}
			}
			require.NoError(t, home.stores.Store.Add(t.Context(), amounts, home.Now()))
			assertImportsAgain(t, home)
		})
	}
}
