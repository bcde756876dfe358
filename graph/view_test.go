package graph_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

const (
	browser     = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	recordViews = `mutation($views: [ViewInput!]!) { recordViews(views: $views) { status viewCount post { id } } }`
)

func TestViewsShowAtOnceAndReachSQL(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := s.CreatePost("a")
	view(s, id, "one", "two")
	const read = `{ post(id: 1) { viewCount updatedAt } }`
	const want = `{"post": {"viewCount": 2, "updatedAt": "2027-01-15T12:00:00Z"}}`
	assert.JSONEq(t, want, ask(s, read))
	assert.Zero(t, s.StoredViews(id))
	s.Advance(time.Hour)
	s.Flush()
	assert.EqualValues(t, 2, s.StoredViews(id))
	assert.JSONEq(t, want, ask(s, read), "neither a flush nor a read changes the post")
}

func TestSpellingsOfAnIDAreOneCounter(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		for i := range 7 {
			s.CreatePost(fmt.Sprint(i))
		}
		for i, id := range []any{7, "7", "007"} {
			s.Visitor(fmt.Sprint(i)).Must(`mutation($id: ID) { recordView(postId: $id) { status } }`, vars{"id": id}, nil)
		}
		assert.JSONEq(t, `{"a": {"viewCount": 4}, "b": {"status": "DUPLICATE"}}`,
			ask(s, `mutation { a: recordView(postId: 7) { viewCount } b: recordView(postId: "007") { status } }`))
	})
}

func TestCountsPass32Bits(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		id := s.CreatePost("a")
		s.AddViews(id, s.Now(), 2_147_483_647)
		assert.EqualValues(t, 2_147_483_648, s.Visitor("a").RecordView(id).ViewCount)
		assert.Contains(t, ask(s, `{ rankings(period: YEAR) { views post { viewCount } } }`), `"views":2147483648,"post":{"viewCount":2147483648}`)
	})
}

func TestWhoCountsAsOneReader(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	via := func(forwarded string) *viewranktest.Client {
		client := s.Visitor("")
		client.Header = http.Header{"X-Forwarded-For": {forwarded}, "User-Agent": {browser}}
		return client
	}
	otherAgent := via("203.0.113.1")
	otherAgent.Header.Set("User-Agent", "curl/8.5.0")
	elsewhere := s.Reader("sub", "")
	elsewhere.Header.Set("X-Forwarded-For", "203.0.113.9")
	for name, c := range map[string]struct {
		first, second *viewranktest.Client
		visitors      [2]any
		want          string
	}{
		"two readers behind a proxy":          {first: via("203.0.113.1"), second: via("203.0.113.2"), want: "COUNTED"},
		"two behind Cloudflare and a proxy":   {first: via("203.0.113.1, 172.68.0.1"), second: via("203.0.113.2, 172.68.0.1"), want: "COUNTED"},
		"one with addresses of its own added": {first: via("198.51.100.1, 203.0.113.1"), second: via("198.51.100.2, 203.0.113.1"), want: "DUPLICATE"},
		"two addresses of one /64":            {first: via("2001:db8:1:2::1"), second: via("2001:db8:1:2:ffff::9"), want: "DUPLICATE"},
		"two agents at one address":           {first: via("203.0.113.1"), second: otherAgent, want: "COUNTED"},
		"two visitors at one address":         {via("203.0.113.1"), via("203.0.113.1"), [2]any{"a", "b"}, "COUNTED"},
		"one visitor at two addresses":        {via("203.0.113.1"), via("203.0.113.2"), [2]any{"a", "a"}, "DUPLICATE"},
		"one subject, whatever else":          {s.Reader("sub", ""), elsewhere, [2]any{"a", "b"}, "DUPLICATE"},
		"a visitor named as a subject":        {via("203.0.113.1"), s.Reader("sub", ""), [2]any{"sub", nil}, "COUNTED"},
	} {
		const record = `mutation($id: ID, $visitor: String) { recordView(postId: $id, visitor: $visitor) { status } }`
		id := s.CreatePost(name)
		assert.Contains(t, c.first.Must(record, vars{"id": id, "visitor": c.visitors[0]}, nil), "COUNTED", name)
		assert.Contains(t, c.second.Must(record, vars{"id": id, "visitor": c.visitors[1]}, nil), c.want, name)
	}
	dump := s.Redis.Dump()
	for _, personal := range []string{"203.0.113", "2001:db8", "Firefox", "curl"} {
		assert.NotContains(t, dump, personal)
	}
}

func TestForwardedForFromAnUntrustedPeerIsIgnored(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--trusted-proxies=cloudflare"))
	id := s.CreatePost("a")
	view(s, id, "one")
	assert.Equal(t, "DUPLICATE", s.Visitor("two").RecordView(id).Status)
}

func TestOneIPv6NetworkHasOneRateBucket(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		client := s.Visitor("")
		for _, c := range [][2]string{{"2001:db8:1:2::1", ""}, {"2001:db8:1:2::2", "RATE_LIMITED"}, {"2001:db8:1:3::1", ""}} {
			client.Header.Set("X-Forwarded-For", c[0])
			assert.Equal(t, c[1], client.Do(`{ site { today } }`, nil).Code(), c[0])
		}
	}, viewranktest.Flags("--rate-limit=1/1m"))
}

func TestBotsAreNotCountedAndPlainClientsAre(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := s.CreatePost("a")
	for i, agent := range []string{"curl/8.5.0", "okhttp/4.12.0", "Go-http-client/2.0", "node"} {
		client := s.Visitor(agent)
		client.Header.Set("User-Agent", agent)
		assert.Equal(t, viewranktest.View{Status: "COUNTED", ViewCount: int64(i + 1)}, client.RecordView(id), agent)
	}
	for _, header := range []http.Header{
		{"User-Agent": {browser}, "Sec-Purpose": {"prefetch"}},
		{"User-Agent": {browser}, "Signature-Agent": {`"https://agent.example"`}},
		{"User-Agent": {"ChatGPT-User"}},
		{"User-Agent": {"Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"}},
		{"User-Agent": {"Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"}},
	} {
		client := s.Visitor("")
		client.Header = header
		assert.Equal(t, viewranktest.View{Status: "BOT", ViewCount: 4}, client.RecordView(id), header)
	}
}

func TestRecordViewsAnswersEachInOrder(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		s.CreatePost("a")
		server := s.WithToken(viewranktest.ServerToken)
		assert.JSONEq(t, `{"recordViews": [
			{"status": "COUNTED", "viewCount": 1, "post": {"id": "1"}}, {"status": "UNKNOWN_POST", "viewCount": null, "post": null},
			{"status": "DUPLICATE", "viewCount": 1, "post": {"id": "1"}}, {"status": "BOT", "viewCount": 1, "post": {"id": "1"}},
			{"status": "COUNTED", "viewCount": 2, "post": {"id": "1"}}]}`,
			server.Must(recordViews, vars{"views": []vars{
				{"postId": 1, "visitor": "x"}, {"slug": "b", "visitor": "x"}, {"slug": "a", "visitor": "x"},
				{"postId": 1, "visitor": "y", "userAgent": "Googlebot/2.1"}, {"postId": 1, "visitor": "y", "userAgent": browser},
			}}, nil))

		good := vars{"postId": 1, "visitor": "z"}
		tooMany := make([]vars, 1001)
		for i := range tooMany {
			tooMany[i] = good
		}
		assertRefused(t, server.Do(recordViews, vars{"views": tooMany}), "BAD_USER_INPUT", "views", "1000")
		assertRefused(t, server.Do(recordViews, vars{"views": []vars{good, {"visitor": "z"}}}), "BAD_USER_INPUT", "postId", "views[1]")
		assertRefused(t, server.Do(recordViews, vars{"views": []vars{good, {"postId": 1, "visitor": ""}}}), "BAD_USER_INPUT", "visitor", "empty")
		assert.JSONEq(t, `{"post": {"viewCount": 2}}`, ask(s, `{ post(id: 1) { viewCount } }`), "a refused call counts nothing")
	})
}

func TestUnknownPostsStoreNothing(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	before := s.Redis.Dump()
	views := make([]vars, 1000)
	for i := range views {
		views[i] = vars{"postId": i - 5, "visitor": "x"}
	}
	got := s.Admin().Must(recordViews, vars{"views": views}, nil)
	assert.Equal(t, 1000, strings.Count(got, "UNKNOWN_POST"))
	assert.Equal(t, before, s.Redis.Dump())
}

func TestDuplicateWindowsOutlastARestart(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		id := s.CreatePost("a")
		view(s, id, "one")
		s.Advance(29 * time.Minute)
		s.Flush()
		assert.Equal(t, "DUPLICATE", s.Peer(t).Visitor("one").RecordView(id).Status)
		s.Advance(time.Minute)
		assert.Equal(t, "COUNTED", s.Peer(t).Visitor("one").RecordView(id).Status)
	})
}
