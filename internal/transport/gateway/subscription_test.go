package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/viewrank/viewrank/viewranktest"
)

const (
	watchPost  = `subscription { postViewed(id: 1) { viewCount } }`
	watchBoard = `subscription { rankingsChanged(period: DAY) { views post { title } } }`
)

func count(n int) string { return fmt.Sprintf(`{"postViewed":{"viewCount":%d}}`, n) }

func TestSubscriptionsFollowViews(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]transport{"WebSocket": overSocket, "SSE by POST": overEvents, "SSE by GET": overEventsByGet} {
		for shape, options := range map[string][]viewranktest.Option{"two servers": nil, "SQL alone": {viewranktest.SQLAlone()}} {
			t.Run(name+", "+shape, func(t *testing.T) {
				t.Parallel()
				s := viewranktest.New(t, options...)
				other := s
				if s.Redis != nil {
					other = s.Peer(t)
				}
				id := other.CreatePost("A", "go")
				post, board := open(t, s, nil, watchPost), open(t, s, nil, watchBoard)
				tagged := open(t, s, nil, `subscription { rankingsChanged(period: LAST_7_DAYS, tag: "go") { views } }`)
				assert.Equal(t, count(0), post.next())
				assert.JSONEq(t, `{"rankingsChanged":[]}`, board.next())
				assert.JSONEq(t, `{"rankingsChanged":[]}`, tagged.next())

				other.Visitor("a").RecordView(id)
				other.Visitor("b").RecordView(id)
				assert.Equal(t, count(2), open(t, s, nil, watchPost).next(), "a joiner's first value is never an old event")
				s.Advance(time.Second)
				assert.Equal(t, count(2), post.next())
				assert.JSONEq(t, `{"rankingsChanged":[{"views":2,"post":{"title":"A"}}]}`, board.next())

				s.Flush()
				require.Eventually(t, func() bool {
					s.Advance(time.Second)
					return len(tagged.events) > 0
				}, patience, 50*time.Millisecond)
				assert.JSONEq(t, `{"rankingsChanged":[{"views":2}]}`, tagged.next())
			})
		}
	}
}

func TestSubscribersGetTheirOwnSelections(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := s.CreatePost("A")
	const document = `subscription A($t: Boolean!) { postViewed(id: 1) { title @include(if: $t) viewCount } } subscription B { postViewed(id: 1) { id } }`
	answers := map[string]string{
		`"operationName":"A","variables":{"t":true}`:  `{"postViewed":{"title":"A","viewCount":1}}`,
		`"operationName":"A","variables":{"t":false}`: count(1),
		`"operationName":"B"`:                         `{"postViewed":{"id":"1"}}`,
	}
	streams := map[string]*stream{}
	for fields := range answers {
		streams[fields] = readEvents(t, post(t, s, nil, fmt.Sprintf(`{"query":%q,%s}`, document, fields)))
		streams[fields].next()
	}
	s.Visitor("a").RecordView(id)
	s.Advance(time.Second)
	for fields, want := range answers {
		assert.Equal(t, want, streams[fields].next())
	}
}

func TestDraftsLeakThroughNoSubscription(t *testing.T) {
	t.Parallel()
	onEachTransport(t, func(t *testing.T, open transport) {
		for _, hide := range []string{
			`mutation { updatePost(id: 1, input: {status: DRAFT, title: "Secret"}) { id } }`,
			`mutation { deletePost(id: 1) }`,
		} {
			s := viewranktest.New(t)
			const watchTitle = `subscription { postViewed(id: 1) { title } }`
			neverWas := open(t, s, nil, watchTitle).nextEvent()
			require.Equal(t, "NOT_FOUND", neverWas.String())

			s.Visitor("a").RecordView(s.CreatePost("A"))
			stranger, admin, board := open(t, s, nil, watchTitle), open(t, s, s.Admin().Header, watchTitle), open(t, s, nil, watchBoard)
			for _, c := range []*stream{stranger, admin, board} {
				require.Contains(t, c.next(), `"title":"A"`)
			}
			s.Peer(t).Admin().Must(hide, nil, nil)
			assert.Equal(t, neverWas, open(t, s, nil, watchTitle).nextEvent(), "a joiner, before the next tick")
			s.Advance(time.Second)
			assert.Equal(t, neverWas, stranger.nextEvent())
			assert.Equal(t, neverWas, admin.nextEvent())
			assert.JSONEq(t, `{"rankingsChanged":[]}`, board.next())
			if stranger.conn == nil {
				assert.Equal(t, []string{"complete", "closed"}, []string{stranger.next(), stranger.next()})
			}
		}
	})
}

func TestStreamsRefuseBadOperations(t *testing.T) {
	t.Parallel()
	onEachTransport(t, func(t *testing.T, open transport) {
		s := viewranktest.New(t)
		for query, want := range map[string]string{
			``:               "query is missing",
			`subscription {`: "Expected Name",
			`subscription { rankingsChanged(period: DAY, limit: 101) { rank } }`:       "limit must be",
			`subscription { rankingsChanged(period: DAY, limit: -1) { rank } }`:        "limit must be",
			`subscription { postViewed(id: 1) @skip(if: true) { id } }`:                "exactly one field",
			`subscription { a: postViewed(id: 1) { id } b: postViewed(id: 2) { id } }`: "one",
			`subscription { postViewed(id: 1) {` + strings.Repeat("id ", 4000) + `} }`: `"limit":"repeats"`,
		} {
			e := open(t, s, nil, query).nextEvent()
			assert.Equal(t, "BAD_USER_INPUT", e.String(), want)
			assert.Contains(t, string(e.Payload), want)
		}
		e := open(t, s, nil, "{"+numbered(100, "f#")+"}").nextEvent()
		assert.Equal(t, 20, strings.Count(string(e.Payload), `"message"`))
	})
}

func TestStreamsCarryQueriesAndMutations(t *testing.T) {
	t.Parallel()
	onEachTransport(t, func(t *testing.T, open transport) {
		s := viewranktest.New(t)
		const create = `mutation { createPost(input: {title: "A"}) { id } }`
		assert.Equal(t, "UNAUTHENTICATED", open(t, s, nil, create).next())
		for _, step := range [][2]string{{create, `{"createPost":{"id":"1"}}`}, {`{ post(id: 1) { title } }`, `{"post":{"title":"A"}}`}} {
			c := open(t, s, s.Admin().Header, step[0])
			assert.Equal(t, []string{step[1], "complete"}, []string{c.next(), c.next()})
		}
	})
}

func TestStreamsEndWithTheServer(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	s.CreatePost("A")
	socket, events := overSocket(t, s, nil, watchPost), overEvents(t, s, nil, watchPost)
	require.Equal(t, count(0), socket.next())
	require.Equal(t, count(0), events.next())
	s.Close()
	assert.Equal(t, 1001, socket.closeCode())
	assert.Equal(t, "closed", events.next(), `no "complete", so that the client connects again`)
}

func TestSilentEventStreamsAreKeptAlive(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	c := overEvents(t, s, nil, watchBoard)
	c.next()
	for range 2 {
		require.Eventually(t, func() bool {
			s.Advance(25 * time.Second)
			return len(c.events) > 0
		}, patience, 10*time.Millisecond)
		assert.Equal(t, "keep-alive", c.next())
	}
}

// It is not parallel, since it looks at every goroutine.
func TestDroppedSubscriptionsLeaveNoGoroutine(t *testing.T) {
	s := viewranktest.New(t, viewranktest.SQLAlone())
	id := s.CreatePost("A")
	before := goleak.IgnoreCurrent()
	var streams []*stream
	for i := range 500 {
		c := []transport{overSocket, overEvents}[i%2](t, s, nil, []string{watchPost, watchBoard}[i/2%2])
		c.next()
		streams = append(streams, c)
	}
	s.Visitor("a").RecordView(id)
	s.Advance(time.Second)
	for _, c := range streams {
		require.Contains(t, c.next(), ":1")
		c.drop()
	}
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.NoError(t, goleak.Find(before, goleak.IgnoreAnyFunction("github.com/stretchr/testify/assert.EventuallyWithT")))
	}, patience, 10*time.Millisecond)
}

func TestOpenSubscriptionsAreBoundedByAddress(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--rate-limit=2000/1m"))
	s.CreatePost("A")
	// Each is over 80 KiB, and so counts as 21 of 2,000.
	query := `subscription { postViewed(id: 1) { a: viewCount } } #` + strings.Repeat("x", 80<<10)
	office := s.Visitor("office").Header
	c := openSession(t, s, office)
	for i := range 95 {
		c.subscribe(fmt.Sprint(i), query)
		require.JSONEq(t, `{"postViewed":{"a":0}}`, c.next(), i)
	}
	c.subscribe("more", query)
	assert.Equal(t, "RATE_LIMITED", c.next())
	assert.Equal(t, "RATE_LIMITED", overEvents(t, s, office, query).next())
	assert.Equal(t, count(0), overEvents(t, s, office, watchPost).next(), "a light one still fits")
	for _, header := range []http.Header{s.Visitor("home").Header, s.Admin().Header} {
		assert.JSONEq(t, `{"postViewed":{"a":0}}`, overEvents(t, s, header, query).next())
	}
	c.send(`{"type":"complete","id":"0"}`)
	assert.Eventually(t, func() bool { return overEvents(t, s, office, query).next() != "RATE_LIMITED" }, patience, 10*time.Millisecond)
}

func TestASubscriptionPaysForItsEvents(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--rate-limit=100/24h"))
	id := s.CreatePost("A")
	// Each event costs about 40,000, or four operations.
	c := overEvents(t, s, nil, "subscription { postViewed(id: 1) {"+numbered(130, "c#: comments(first: 100) { nodes { id } }")+"} }")
	c.next()
	for i := range 5 {
		s.Visitor(fmt.Sprint(i)).RecordView(id)
		s.Advance(time.Second)
		require.Contains(t, c.next(), "c129")
	}
	assert.Equal(t, 100-1-19, remaining(t, s))
}

func TestAReadersSubscriptionEndsWithItsToken(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	id := s.CreatePost("A")
	claims := jwt.MapClaims{"sub": "a", "exp": s.Now().Add(time.Minute).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(viewranktest.JWTSecret))
	require.NoError(t, err)
	c := overEvents(t, s, bearer(token), watchPost)
	require.Equal(t, count(0), c.next())
	s.Visitor("a").RecordView(id)
	s.Advance(2 * time.Minute)
	got := c.next()
	if got == "keep-alive" {
		got = c.next()
	}
	assert.Equal(t, "UNAUTHENTICATED", got)
}

// numbered repeats text n times, with # as the number of each copy.
func numbered(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)) + " ")
	}
	return b.String()
}
