package importer_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/transfer/importer"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestDatedRowsReachEveryBoardAndTotalsOnlyAllTime(t *testing.T) {
	t.Parallel()
	for _, options := range [][]viewranktest.Option{nil, {viewranktest.SQLAlone()}} {
		s := newSite(t, options...)
		s.load("slug,date,views\na,2027-01-15,1\na,2027-01-11,10\na,2027-01-01,100\na,2026-12-31,1000\nb,,5000\na,2027-01-16,10000\n", create)
		assert.JSONEq(t, `{"day":[{"views":1}], "week":[{"views":10011}], "year":[{"views":10111}], "last30":[{"views":1111}],
			"all":[{"views":11111},{"views":5000}], "trending":[], "post":{"viewCount":5000}}`, s.ask(`{
			day: rankings(period: DAY) { views } week: rankings(period: WEEK) { views } year: rankings(period: YEAR) { views }
			last30: rankings(period: LAST_30_DAYS) { views } all: rankings(period: ALL_TIME) { views }
			trending { score } post(slug: "b") { viewCount } }`))
		s.Advance(24 * time.Hour)
		s.Flush()
		assert.JSONEq(t, `{"rankings":[{"views":10000}]}`, s.ask(`{ rankings(period: DAY) { views } }`))
	}
}

// The model is the rule as the manual states it.
func TestAnyRunOfImportsAndViewsFollowsTheRule(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	id := s.CreatePost("a")
	random := rand.New(rand.NewPCG(3, 4))
	days := []string{"", "2026-12-31", "2027-01-14", "2027-01-15"}
	imported, counted := map[string]int{}, 0
	for step := range 40 {
		s.Visitor(fmt.Sprint(step)).RecordView(id)
		counted++
		text, file := "slug,date,views\n", map[string]int{}
		for range random.IntN(5) {
			day, views := days[random.IntN(len(days))], random.IntN(3)*random.IntN(50)
			text += fmt.Sprintf("a,%s,%d\n", day, views)
			file[day] += views
		}
		for day, views := range file {
			imported[day] = views
		}
		s.load(text, importer.Options{})

		want := fmt.Sprint(counted + max(imported[""], imported[days[1]]+imported[days[2]]+imported[days[3]]))
		for i, here := range []int{0, 0, counted} {
			if views := imported[days[i+1]] + here; views > 0 {
				want += fmt.Sprintf(" %s:%d", days[i+1], views)
			}
		}
		require.Equal(t, want, s.views()["a"], "step %d", step)
	}
}

func TestUnknownPostsAreSkippedOrMade(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.upsert(viewranktest.Vars{"title": "Kept", "slug": "old", "tags": []string{"mine"}, "externalId": "1"})
	const text = "slug,post_id,views,title,author,tags,published\n" +
		"old,,1,Changed,X,theirs,2020-01-01\nrenamed,1,2\nold,9,4\nnew,,10\nNEW/,2,20,\"New\nline\",Ann,go|SQL,2021-02-03 04:05\n,3,40\n"

	report := s.load(text, importer.Options{})
	assert.Equal(t, map[string]string{"old": "3"}, s.views())
	assert.EqualValues(t, 4, report.SkippedRows)
	assert.Equal(t, importer.Skipped{Name: "3", Why: importer.Unknown, Place: "line 8", Views: 40}, report.Skipped[0])

	report = s.load(text, create)
	assert.Equal(t, map[string]string{"old": "3", "new": "30", "post-3": "40"}, s.views())
	require.Len(t, report.Skipped, 1)
	assert.Contains(t, report.Skipped[0].Why, "another external id")
	assert.JSONEq(t, `{"old":{"title":"Kept","author":null,"tags":[{"name":"mine"}]},
		"new":{"title":"New line","author":{"name":"Ann"},"tags":[{"name":"go"},{"name":"SQL"}],"publishedAt":"2021-02-03T04:05:00Z"}}`,
		s.ask(`{ old: post(slug: "old") { title author { name } tags { name } }
			new: post(externalId: "2") { title author { name } tags { name } publishedAt } }`))
}

func TestAPostMadeDuringTheImportIsNotOverwritten(t *testing.T) {
	t.Parallel()
	s := newSite(t, viewranktest.SQLAlone())
	s.load("slug,views,title\n"+strings.Repeat("a,1,Imported\n", 2000), importer.Options{Create: true, Progress: func(step string, _, _ int64) {
		if step == "Reading" {
			s.CreatePost("A")
		}
	}})
	assert.JSONEq(t, `{"post":{"title":"A","viewCount":2000}}`, s.ask(`{ post(slug: "a") { title viewCount } }`))
}

func TestADryRunReportsTheSameAndWritesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.load("slug,views\na,100\nb,5\n", create)
	const text = "slug,date,views\na,,60\nb,2026-01-01,7\nc,2026-01-02,3\nc,,9\n(other),,1\n"
	before, position := s.export(), s.stores.DB.Read.Ledger.GetX(t.Context(), 1).Version

	dry := s.load(text, importer.Options{Create: true, DryRun: true})
	assert.Equal(t, before, s.export())
	assert.Equal(t, position, s.stores.DB.Read.Ledger.GetX(t.Context(), 1).Version)
	assert.Equal(t, dry, s.load(text, create))
	assert.Equal(t, [3]int64{1, 11, 40}, [3]int64{dry.Created, dry.Raised, dry.Lowered})
}

func TestAnInterruptedImportCanBeRunAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	text, want := "slug,date,views\n", map[string]string{}
	for i := range 3 * 250 { // a post's rows lie far apart
		text += fmt.Sprintf("p%d,2027-01-15,%d\n", i%250, i)
		want[fmt.Sprint("p", i%250)] = fmt.Sprintf("%d 2027-01-15:%[1]d", 3*(i%250)+750)
	}
	for _, stopAt := range []string{"Making posts", "Storing"} {
		ctx, cancel := context.WithCancel(t.Context())
		options := importer.Options{Create: true, Progress: func(step string, _, _ int64) {
			if step == stopAt {
				cancel()
			}
		}}
		_, err := importer.Run(ctx, s.target(), strings.NewReader(text), options)
		cancel()
		require.ErrorIs(t, err, importer.ErrUnfinished)
		s.audit()
		require.NotEqual(t, want, s.views())
	}
	s.load(text, create)
	assert.Equal(t, want, s.views())
}

func TestDeletingAPostForgetsItsImports(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const text = "slug,date,views\na,2026-01-01,5\nb,2026-01-01,7\nb,,9\nc,2026-01-01,1\n"
	s.load(text, create)
	s.ask(`mutation { deletePost(id: 2) }`)
	s.audit()
	assert.Equal(t, 2, s.stores.DB.Read.ImportedDay.Query().CountX(t.Context()))
	assert.Equal(t, 2, s.stores.DB.Read.ImportedTotal.Query().CountX(t.Context()))
	s.load(text, create)
	assert.Equal(t, map[string]string{"a": "5 2026-01-01:5", "b": "9 2026-01-01:7", "c": "1 2026-01-01:1"}, s.views())
}

func TestAnExportImportsAgain(t *testing.T) {
	t.Parallel()
	home := newSite(t)
	home.upsert(
		viewranktest.Vars{"title": `=HYPERLINK("x"); -1`, "slug": "-a", "author": "@ann", "tags": []string{"+1", "b, c"}, "externalId": "=007"},
		viewranktest.Vars{"title": "读书 🎨", "slug": "Total", "status": "DRAFT"},
		viewranktest.Vars{"title": "'Tis", "slug": "(other)", "externalId": "1.0"},
		viewranktest.Vars{"title": "Far", "slug": "https://example.com/far"},
	)
	home.load("external_id,date,views\n=007,,100\n=007,2026-05-01,30\n=007,2027-01-15,5\n1.0,2026-05-01,2\n", importer.Options{})
	home.Visitor("a").RecordView("1")
	file := home.export()
	assert.Contains(t, file, `'-a,'=007,,,101,"'=HYPERLINK(""x"");' -1",'@ann,"[""+1"",""b, c""]",`)

	home.Visitor("b").RecordView("1")
	assert.True(t, home.load(file, create).Own)
	assert.Equal(t, "102 2026-05-01:30 2027-01-15:7", home.views()["-a"], "neither doubled nor cut back to the file")
	home.load("external_id,date,views\n=007,,0\n=007,2026-05-01,0\n", importer.Options{})
	home.load(file, create)
	assert.Equal(t, "101 2026-05-01:30 2027-01-15:7", home.views()["-a"], "what is missing is made up")

	home.ask(`mutation { updatePost(id: 4, input: {slug: "near"}) { id } }`)
	assert.Zero(t, home.load(file, create).Created, "a renamed post is still known")
	home.ask(`mutation { updatePost(id: 4, input: {slug: "https://example.com/far"}) { id } }`)

	away := newSite(t, viewranktest.At(home.Now().Add(time.Hour)))
	assert.False(t, away.load(file, create).Own)
	origins := regexp.MustCompile(`,p\d+-\w+,`)
	assert.Equal(t, origins.ReplaceAllString(file, ","), origins.ReplaceAllString(away.export(), ","))

	away.Visitor("c").RecordView("1")
	away.load(home.export(), create)
	assert.Equal(t, "102 2026-05-01:30 2027-01-15:8", away.views()["-a"], "a newer export, beside the view counted there")
}
