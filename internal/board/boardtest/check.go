package boardtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// span is the days from oldest back to newest back.
type span struct{ oldest, newest int }

func (s span) sum(p *post) (views int) {
	for day := s.newest; day <= s.oldest; day++ {
		views += p.views[day]
	}
	return views
}

// someBoard returns a board's arguments, its days, and those of the one before it.
func (m *model) someBoard() (arguments string, now, before span) {
	week, month := (int(m.today.Weekday())+6)%7, m.today.Day()-1
	switch m.random.IntN(7) {
	case 0:
		return "period: DAY", span{0, 0}, span{1, 1}
	case 1:
		return "period: WEEK", span{week, 0}, span{week + 7, week + 1}
	case 2:
		return "period: MONTH", span{month, 0}, span{month + 28, month + 1}
	case 3:
		return fmt.Sprintf("period: LAST_7_DAYS, date: %q", m.date(1)), span{7, 1}, span{14, 8}
	case 4:
		return "period: ALL_TIME", span{99, 0}, span{0, 1}
	default:
		days := 1 + m.random.IntN(12)
		return fmt.Sprintf("from: %q, to: %q", m.date(days-1), m.date(0)), span{days - 1, 0}, span{2*days - 1, days}
	}
}

// entry is a place on any board.
type entry struct {
	Rank, Views, PreviousRank int
	Of                        struct {
		ID int `json:",string"`
	}
}

// board ranks what each published post counts for.
func (m *model) board(days span, countsFor func(*post) []int) []entry {
	sums := map[int]int{}
	for _, p := range m.posts {
		for _, id := range countsFor(p) {
			if views := days.sum(p); p.published && id != 0 && views > 0 {
				sums[id] += views
			}
		}
	}
	entries := make([]entry, len(sums))
	for i, id := range slices.SortedFunc(maps.Keys(sums), func(a, b int) int { return cmp.Or(sums[b]-sums[a], b-a) }) {
		entries[i].Rank, entries[i].Views, entries[i].Of.ID = i+1, sums[id], id
	}
	return entries
}

func (m *model) compare(field, of string, now, before span, countsFor func(*post) []int) {
	want, earlier, offset := m.board(now, countsFor), m.board(before, countsFor), m.random.IntN(2)
	for i := range want {
		want[i].PreviousRank = 1 + slices.IndexFunc(earlier, func(e entry) bool { return e.Of == want[i].Of })
	}
	var data struct{ Board []entry }
	query := fmt.Sprintf("{ board: %s, limit: 100, offset: %d) { rank views previousRank of: %s { id } } }", field, offset, of)
	m.server.Admin().Must(query, nil, &data)
	require.Equal(m.t, want[min(offset, len(want)):], data.Board, query)
}

func (m *model) checkPosts() {
	var anyTag, without []int
	var parts, tagArgument string
	author, tag, since := 0, 0, time.Time{}
	for range m.random.IntN(4) {
		switch m.random.IntN(5) {
		case 0:
			anyTag = m.someTags()
		case 1:
			without = m.someTags()
		case 2:
			author = 1 + m.random.IntN(authorCount)
		case 3:
			since = m.instant()
		default:
			tag = 1 + m.random.IntN(tagCount)
			tagArgument = fmt.Sprintf(`, tag: "TAG%d"`, tag)
		}
	}
	if parts = fmt.Sprintf("anyTag: %q, withoutTags: %q", names(anyTag), append(names(without), "unknown")); author != 0 {
		parts += fmt.Sprint(", authorId: ", author)
	}
	if !since.IsZero() {
		parts += fmt.Sprintf(", publishedSince: %q", since.In(time.FixedZone("", 3600)).Format(time.RFC3339Nano))
	}
	keeps := func(p *post) []int {
		has := func(tag int) bool { return slices.Contains(p.tags, tag) }
		if (anyTag == nil || slices.ContainsFunc(anyTag, has)) && !slices.ContainsFunc(without, has) && (tag == 0 || has(tag)) &&
			(author == 0 || p.author == author) && !p.publishedAt.Before(since) {
			return []int{p.id}
		}
		return nil
	}
	narrowed := fmt.Sprintf("filter: {%s}%s", parts, tagArgument)
	arguments, now, before := m.someBoard()
	field := "rankings("
	if strings.HasPrefix(arguments, "from") {
		field = "rankingsBetween("
	}
	m.compare(field+arguments+", "+narrowed, "post", now, before, keeps)

	var data struct{ All, Kept []entry }
	m.server.Admin().Must("{ all: trending(limit: 100) { of: post { id } } kept: trending(limit: 100, "+narrowed+") { of: post { id } } }", nil, &data)
	require.Equal(m.t, slices.DeleteFunc(data.All, func(e entry) bool {
		return !slices.ContainsFunc(m.posts, func(p *post) bool { return p.id == e.Of.ID && keeps(p) != nil })
	}), data.Kept, narrowed)
}

func authorOf(p *post) []int { return []int{p.author} }

func tagsOf(p *post) []int { return p.tags }

func (m *model) checkGroups() {
	arguments, now, before := m.someBoard()
	m.compare("authorRankings("+arguments, "author", now, before, authorOf)
	m.compare("tagRankings("+arguments, "tag", now, before, tagsOf)
}

func (m *model) checkHistories() {
	const days = 10
	type group struct {
		ID        int `json:",string"`
		ViewCount int
		History   []struct{ Views int }
	}
	var data struct {
		User group
		Tags []group
	}
	history := fmt.Sprintf("history(from: %q, to: %q) { views }", m.date(days), m.date(0))
	m.server.Admin().Must(fmt.Sprintf("{ user(id: %d) { id viewCount %s } tags { id %[2]s } }", 1+m.random.IntN(authorCount), history), nil, &data)
	views := func(id int, days span, countsFor func(*post) []int) int {
		for _, e := range m.board(days, countsFor) {
			if e.Of.ID == id {
				return e.Views
			}
		}
		return 0
	}
	require.Equal(m.t, views(data.User.ID, span{99, 0}, authorOf), data.User.ViewCount)
	for day := range days + 1 {
		require.Equal(m.t, views(data.User.ID, span{day, day}, authorOf), data.User.History[days-day].Views)
		for _, tag := range data.Tags {
			require.Equal(m.t, views(tag.ID, span{day, day}, tagsOf), tag.History[days-day].Views)
		}
	}
}

// checkSearch pages through each search, two posts at a time.
func (m *model) checkSearch() {
	for search, titles := range map[string][]string{
		"straSS": {"Straße", "STRASSE  ÉTÉ"}, "e e\u0301té": {"STRASSE  ÉTÉ"}, "ЧА": {"Чай"}, "%": {"50% _off_"}, "_t": {},
		"/NEW": {"New", "Straße", "STRASSE  ÉTÉ", "Чай", "50% _off_"}, // in every slug
	} {
		var want, got []int
		for _, p := range slices.SortedFunc(slices.Values(m.posts), func(a, b *post) int { return cmp.Or(b.publishedAt.Compare(a.publishedAt), b.id-a.id) }) {
			if p.published && slices.Contains(titles, p.title) {
				want = append(want, p.id)
			}
		}
		var data struct {
			Posts struct {
				TotalCount int
				Nodes      []struct {
					ID int `json:",string"`
				}
				PageInfo struct {
					HasNextPage bool
					EndCursor   *string
				}
			}
		}
		for more := true; more; more = data.Posts.PageInfo.HasNextPage {
			m.server.Visitor("stranger").Must(`query($search: String, $after: String) {
				posts(search: $search, first: 2, after: $after) { totalCount nodes { id } pageInfo { hasNextPage endCursor } }
			}`, vars{"search": search, "after": data.Posts.PageInfo.EndCursor}, &data)
			for _, node := range data.Posts.Nodes {
				got = append(got, node.ID)
			}
		}
		require.Equal(m.t, want, got, search)
		require.Len(m.t, want, data.Posts.TotalCount)
	}
}
