package graph_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestDeletedAndDraftPostsLeaveNoGap(t *testing.T) {
	for name, hide := range map[string]func(*viewranktest.Server){
		"deleted": func(s *viewranktest.Server) { s.Admin().Must(deletePost, vars{"id": 2}, nil) },
		"draft":   func(s *viewranktest.Server) { update(s, "2", vars{"status": "DRAFT"}) },
	} {
		t.Run(name, func(t *testing.T) {
			onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
				for i := range 6 {
					view(s, s.CreatePost(fmt.Sprint(i), "all"), []string{"a", "b", "c", "d", "e", "f"}[i:]...)
				}
				s.Flush()
				boards := []string{
					`rankings(period: DAY, limit: 5)`, `rankings(period: LAST_7_DAYS, limit: 5)`,
					`rankings(period: YEAR, tag: "ALL", limit: 5)`, `trending(limit: 5)`,
				}
				for _, board := range boards {
					require.Contains(t, ask(s, `{ `+board+` { post { id } } }`), `"2"`)
				}
				hide(s)
				for _, board := range boards {
					assert.JSONEq(t, `{"it": [{"rank": 1, "post": {"id": "1"}}, {"rank": 2, "post": {"id": "3"}}, {"rank": 3, "post": {"id": "4"}},
						{"rank": 4, "post": {"id": "5"}}, {"rank": 5, "post": {"id": "6"}}]}`, ask(s, `{ it: `+board+` { rank post { id } } }`), board)
				}
				assert.JSONEq(t, `{"post": {"ranking": {"rank": 5}}}`, ask(s, `{ post(id: 6) { ranking(period: WEEK) { rank } } }`))
			})
		})
	}
}

func TestRenamingASlugKeepsCountAndRank(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		view(s, s.CreatePost("old"), "a", "b")
		view(s, s.CreatePost("other"), "a")
		update(s, "1", vars{"slug": "new"})
		assert.JSONEq(t, `{"old": {"id": "1"}, "new": {"viewCount": 2, "ranking": {"rank": 1}}}`,
			ask(s, `{ old: post(slug: "old") { id } new: post(slug: "new") { viewCount ranking(period: DAY) { rank } } }`))
	})
}

func TestSummedBoardsTrailByLessThanAnInterval(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--public=all"))
	id := s.CreatePost("a")
	const read = `{ rankings(period: LAST_7_DAYS) { views } siteHistory(from: "2027-01-15", to: "2027-01-15") { views } }`
	ask(s, read)
	view(s, id, "a")
	s.Advance(9 * time.Second)
	assert.JSONEq(t, `{"rankings": [{"views": 1}], "siteHistory": [{"views": 1}]}`, ask(s, read))
}

func TestBadArgumentsNameTheirField(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--public=all"))
	s.CreatePost("a")
	for _, c := range [][3]string{
		{`{ rankings(period: DAY, limit: 0) { rank } }`, "limit", "1 to 100"},
		{`{ rankings(period: DAY, limit: 101) { rank } }`, "limit", "1 to 100"},
		{`{ rankings(period: DAY, offset: -1) { rank } }`, "offset", "negative"},
		{`{ rankings(period: DAY, date: "2027-02-30") { rank } }`, "date", "YYYY-MM-DD"},
		{`{ rankingsBetween(from: "2027-01-02", to: "2027-01-01") { rank } }`, "to", "before from"},
		{`{ siteHistory(from: "2010-01-01", to: "2027-01-01") { views } }`, "to", "3660"},
		{`{ post(id: 1) { history(from: "2027-01-02", to: "2027-01-01") { views } } }`, "to", "before from"},
		{`{ trending(limit: -1) { rank } }`, "limit", "1 to 100"},
		{`{ post(id: "abc") { id } }`, "id", "whole number"},
		{`{ post { id } }`, "id", "only one"},
		{`{ post(id: 1, slug: "a") { id } }`, "id", "only one"},
		{`{ posts(first: 101) { totalCount } }`, "first", "1 to 100"},
		{`{ posts(after: "!") { totalCount } }`, "after", "cursor"},
		{`{ post(id: 1) { comments(after: "") { totalCount } } }`, "after", "cursor"},
		{`query($p: Period!) { rankings(period: $p) { rank } }`, "p", "$p"},
		{`{ site { ... @defer { today } } }`, "", "@defer"},
		{`{ nope }`, "", "nope"},
	} {
		assertRefused(t, s.Visitor("a").Do(c[0], nil), "BAD_USER_INPUT", c[1], c[2])
	}
	assertRefused(t, s.Visitor("a").Do(`query($n: Int!) { rankings(period: DAY, offset: $n) { rank } }`, vars{"n": 1 << 40}), "BAD_USER_INPUT", "offset", "32 bits")
}

// seen is a view as the brute-force sums know it.
type seen struct {
	post int
	at   time.Time // in the site's zone
}

type entry struct {
	Rank, Views int
	Post        named
}

func sum(views []seen, within func(seen) bool) []entry {
	counts := map[int]int{}
	for _, v := range views {
		if within(v) {
			counts[v.post]++
		}
	}
	posts := slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(counts[b]-counts[a], b-a) })
	entries := []entry{}
	for i, post := range posts {
		entries = append(entries, entry{i + 1, counts[post], named{ID: fmt.Sprint(post)}})
	}
	return entries
}

func dateOf(at time.Time) string { return at.Format(time.DateOnly) }

// inPeriod uses only package time, so that it shares no arithmetic with the server.
func inPeriod(period string, day, at time.Time) bool {
	daysBefore := func(n int) string {
		return dateOf(time.Date(day.Year(), day.Month(), day.Day()-n, 12, 0, 0, 0, time.UTC))
	}
	switch period {
	case "DAY":
		return dateOf(at) == dateOf(day)
	case "WEEK":
		return fmt.Sprint(at.ISOWeek()) == fmt.Sprint(day.ISOWeek())
	case "MONTH":
		return at.Year() == day.Year() && at.Month() == day.Month()
	case "YEAR":
		return at.Year() == day.Year()
	case "LAST_7_DAYS":
		return dateOf(at) >= daysBefore(6) && dateOf(at) <= dateOf(day)
	case "LAST_30_DAYS":
		return dateOf(at) >= daysBefore(29) && dateOf(at) <= dateOf(day)
	}
	return true
}

func TestEveryBoardEqualsABruteForceSum(t *testing.T) {
	t.Parallel()
	for seed, c := range [][2]string{
		{"UTC", "2024-12-01"}, {"Pacific/Kiritimati", "2026-12-05"}, {"America/Santiago", "2027-08-20"},
		{"Asia/Kathmandu", "2027-12-10"}, {"Pacific/Pago_Pago", "2020-12-10"},
	} {
		zone, err := time.LoadLocation(c[0])
		require.NoError(t, err)
		start, err := time.Parse(time.DateOnly, c[1])
		require.NoError(t, err)
		t.Run(c[0], func(t *testing.T) {
			onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
				checkBoards(t, s, zone, rand.New(rand.NewPCG(uint64(seed), 0)))
			}, viewranktest.At(start), viewranktest.Flags("--timezone="+c[0], "--dedupe-window=0", "--public=all"))
		})
	}
}

func checkBoards(t *testing.T, s *viewranktest.Server, zone *time.Location, random *rand.Rand) {
	t.Helper()
	const posts, fields = 12, ` { rank views post { id } } }`
	tagOf := func(post int) string { return []string{"Even", "Odd"}[post%2] }
	for post := 1; post <= posts; post++ {
		s.CreatePost(fmt.Sprint(post), tagOf(post))
	}
	board := func(query string) []entry {
		var data struct{ It []entry }
		s.Visitor("a").Must(`{ it: `+query+fields, nil, &data)
		return data.It
	}
	periods := []string{"DAY", "WEEK", "MONTH", "YEAR", "ALL_TIME", "LAST_7_DAYS", "LAST_30_DAYS"}

	var views []seen
	for range 60 {
		s.Advance(time.Duration(random.Int64N(int64(40 * time.Hour))))
		now := s.Now().In(zone)
		var inputs []vars
		for range 1 + random.IntN(5) {
			views = append(views, seen{1 + random.IntN(posts), now})
			inputs = append(inputs, vars{"postId": views[len(views)-1].post, "visitor": "a"})
		}
		s.Admin().Must(recordViews, vars{"views": inputs}, nil)
		live := periods[random.IntN(5)]
		require.Equal(t, sum(views, func(v seen) bool { return inPeriod(live, now, v.at) }), board(`rankings(limit: 100, period: `+live+`)`), live)
		if random.IntN(4) == 0 {
			s.Flush()
		}
	}
	s.Flush()

	for round := range 21 {
		period, day, post := periods[round%7], views[random.IntN(len(views))].at, 1+random.IntN(posts)
		arguments := fmt.Sprintf(`period: %s, date: "%s"`, period, dateOf(day))
		want := sum(views, func(v seen) bool { return inPeriod(period, day, v.at) })
		require.Equal(t, want, board(`rankings(limit: 100, `+arguments+`)`), arguments)
		require.Equal(t, sum(views, func(v seen) bool { return inPeriod(period, day, v.at) && v.post%2 == post%2 }),
			board(`rankings(limit: 100, tag: "`+tagOf(post)+`", `+arguments+`)`), arguments)

		from, to := dateOf(day), dateOf(day.AddDate(0, 0, random.IntN(45)))
		days := fmt.Sprintf(`from: "%s", to: "%s"`, from, to)
		require.Equal(t, sum(views, func(v seen) bool { return dateOf(v.at) >= from && dateOf(v.at) <= to }), board(`rankingsBetween(limit: 100, `+days+`)`), days)

		type point struct {
			Date  string
			Views int
		}
		var data struct {
			SiteHistory []point
			Post        struct {
				Ranking *entry
				History []point
			}
		}
		s.Visitor("a").Must(fmt.Sprintf(`{ siteHistory(%s) { date views } post(id: %d) { history(%[1]s) { date views } ranking(%[3]s)`, days, post, arguments)+fields+` }`, nil, &data)
		if at := slices.IndexFunc(want, func(e entry) bool { return e.Post.ID == fmt.Sprint(post) }); at >= 0 {
			require.Equal(t, &want[at], data.Post.Ranking)
		} else {
			require.Nil(t, data.Post.Ranking)
		}
		require.Equal(t, []string{from, to}, []string{data.SiteHistory[0].Date, data.SiteHistory[len(data.SiteHistory)-1].Date})
		for i, p := range data.SiteHistory {
			onDay := slices.DeleteFunc(slices.Clone(views), func(v seen) bool { return dateOf(v.at) != p.Date })
			require.Len(t, onDay, p.Views, p.Date)
			require.Len(t, slices.DeleteFunc(onDay, func(v seen) bool { return v.post != post }), data.Post.History[i].Views, p.Date)
		}
	}
}

func TestTrendingSurvivesTheLossOfRedis(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--trending-half-life=1h"))
	view(s, s.CreatePost("earlier", "x"), "a", "b", "c", "d")
	s.Flush()
	s.Advance(3 * time.Hour)
	view(s, s.CreatePost("now"), "a")
	s.Flush()
	s.Redis.FlushAll()
	s.Flush()
	assert.JSONEq(t, `{"all": [{"score": 1, "post": {"slug": "now"}}, {"score": 0.5, "post": {"slug": "earlier"}}], "x": [{"rank": 1}], "y": []}`,
		ask(s, `{ all: trending { score post { slug } } x: trending(tag: "X") { rank } y: trending(tag: "y") { rank } }`))
}
