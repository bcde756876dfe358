// Package boardtest compares a server's boards with a plain model, over a random history of views, edits and merges.
package boardtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

type vars = viewranktest.Vars

const tagCount, authorCount = 4, 3

// post is all that the model knows. Days count back from today.
type post struct {
	id, author  int // 0 for no author
	tags        []int
	published   bool
	publishedAt time.Time
	title       string
	views       map[int]int
}

type model struct {
	t      *testing.T
	server *viewranktest.Server
	random *rand.Rand
	posts  []*post
	today  time.Time
}

// Run checks an empty server whose clock is in UTC.
func Run(t *testing.T, server *viewranktest.Server, seed uint64) {
	t.Helper()
	m := &model{t: t, server: server, random: rand.New(rand.NewPCG(seed, 0)), today: server.Now()} //nolint:gosec // Seeded.
	// The first post gives each tag and author the id that the model expects.
	first := m.create()
	for author := 1; author <= authorCount; author++ {
		first.author, first.tags = author, []int{1, 2, 3, 4}
		m.save(first)
	}
	for range 14 {
		m.edit(m.create())
	}
	for round := range 5 {
		for range 12 {
			m.move(round > 0)
		}
		server.Flush()
		for range 6 {
			m.checkPosts()
			m.checkGroups()
		}
		m.checkHistories()
		m.checkSearch()
	}
}

func (m *model) create() *post {
	id, err := strconv.Atoi(m.server.CreatePost("New"))
	require.NoError(m.t, err)
	p := &post{id: id, published: true, publishedAt: m.today, title: "New", views: map[int]int{}}
	m.posts = append(m.posts, p)
	return p
}

func (m *model) edit(p *post) {
	p.author, p.published, p.publishedAt = m.random.IntN(authorCount+1), m.random.IntN(5) > 0, m.instant()
	p.title, p.tags = []string{"Straße", "STRASSE  ÉTÉ", "Чай", "50% _off_"}[m.random.IntN(4)], m.someTags()
	m.save(p)
}

func (m *model) instant() time.Time {
	return m.today.Add(-time.Duration(m.random.IntN(5)) * 250 * time.Millisecond)
}

func (m *model) someTags() (tags []int) {
	for tag := 1; tag <= tagCount; tag++ {
		if m.random.IntN(3) == 0 {
			tags = append(tags, tag)
		}
	}
	return tags
}

func names(tags []int) []string {
	named := []string{}
	for _, tag := range tags {
		named = append(named, fmt.Sprint("tag", tag))
	}
	return named
}

func (m *model) save(p *post) {
	input := vars{"title": p.title, "author": nil, "tags": names(p.tags), "publishedAt": p.publishedAt, "status": "PUBLISHED"}
	if p.author != 0 {
		input["author"] = fmt.Sprint("author", p.author)
	}
	if !p.published {
		input["status"] = []string{"DRAFT", "UNLISTED"}[m.random.IntN(2)]
	}
	m.server.Admin().Must(`mutation($id: ID!, $input: UpdatePostInput!) { updatePost(id: $id, input: $input) { id } }`, vars{"id": p.id, "input": input}, nil)
}

func (m *model) move(mayEdit bool) {
	at := m.random.IntN(len(m.posts))
	switch p, dice := m.posts[at], m.random.IntN(12); {
	case mayEdit && dice == 0 && at > 0:
		into := m.posts[m.random.IntN(at)]
		m.server.Admin().Must(`mutation($from: ID!, $into: ID!) { mergePosts(from: $from, into: $into) { id } }`, vars{"from": p.id, "into": into.id}, nil)
		for day, views := range p.views {
			into.views[day] += views
		}
		m.posts = slices.Delete(m.posts, at, at+1)
	case mayEdit && dice < 5:
		m.edit(p)
	default:
		day, views := []int{0, 0, 1, 1, 4, 8, 12, 20}[m.random.IntN(8)], 1+m.random.IntN(2) // few values, so that there are ties
		m.server.AddViews(strconv.Itoa(p.id), m.today.AddDate(0, 0, -day), int64(views))
		p.views[day] += views
	}
}

func (m *model) date(daysAgo int) string {
	return m.today.AddDate(0, 0, -daysAgo).Format(time.DateOnly)
}
