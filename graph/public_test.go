package graph_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

// figures lists operations by the least value of the setting public that opens them.
var figures = map[string][]string{
	"ranks": {
		`{ post(id: 1) { title } posts { totalCount } site { today } }`,
		`{ rankings(period: LAST_30_DAYS, tag: "t", date: null) { rank post { slug ranking(period: DAY) { rank } } } trending { rank } }`,
		`query($day: Date) { rankings(period: DAY, date: $day) { rank views @skip(if: true) } }`,
	},
	"counts": {
		`{ post(id: 1) { viewCount } }`,
		`{ rankings(period: DAY) { ...F } } fragment F on RankingEntry { n: views }`,
		`{ trending { ... { score } } }`,
		`mutation { recordView(postId: 1) { post { viewCount } } }`,
	},
	"all": {
		`{ siteHistory(` + span + `) { date } }`,
		`{ post(id: 1) { history(` + span + `) { views } } }`,
		`{ rankingsBetween(` + span + `) { rank } }`,
		`{ rankings(period: DAY, date: "2027-01-14") { rank } }`,
		`query($day: Date = "2027-01-14") { post(id: 1) { ranking(period: WEEK, date: $day) { rank } } }`,
	},
}

func TestWhatEachLevelOfPublicShows(t *testing.T) {
	t.Parallel()
	for flag, shown := range map[string]string{"--public=ranks": "ranks", "--log-level=info": "ranks counts", "--public=all": "ranks counts all"} {
		s := viewranktest.New(t, viewranktest.Flags(flag, "--stats-token="+statsToken))
		s.CreatePost("a", "t")
		for level, operations := range figures {
			for _, operation := range operations {
				s.Admin().Must(operation, nil, nil)
				s.WithToken(statsToken).Must(operation, nil, nil)
				for _, client := range []*viewranktest.Client{s.Visitor("a"), s.Reader("a", ""), s.WithToken(viewranktest.ServerToken)} {
					response := client.Do(operation, nil)
					if strings.Contains(shown, level) {
						assert.Empty(t, response.Errors, "%s: %s", flag, operation)
						continue
					}
					assertRefused(t, response, "UNAUTHENTICATED", "", "the setting public")
					assert.Empty(t, response.Data, "%s: %s", flag, operation)
				}
			}
		}
	}
}

func TestAStrangerSeesNoTrafficByDefault(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	for _, operation := range figures["all"] {
		assert.Equal(t, "UNAUTHENTICATED", s.Visitor("a").Do(operation, nil).Code(), operation)
	}
}

func send(s *viewranktest.Server, method, target, body string, header http.Header) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	for name, values := range header {
		request.Header[name] = values
	}
	reply := httptest.NewRecorder()
	s.Handler().ServeHTTP(reply, request)
	return reply
}

func TestUnderRanksViewsCountAndNoNumberShows(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--public=ranks"))
	id := s.CreatePost("a")
	assert.JSONEq(t, `{"recordView": {"status": "COUNTED", "viewCount": null}}`, ask(s, `mutation { recordView(postId: 1) { status viewCount } }`))
	assert.JSONEq(t, `{"status": "COUNTED", "viewCount": null, "siteViewCount": null, "siteReaderCount": null}`, send(s, http.MethodPost, "/beacon", "slug=a", nil).Body.String())
	assert.Equal(t, "UNAUTHENTICATED", s.Visitor("b").Do(`mutation { recordView(postId: 1) { post { viewCount } } }`, nil).Code())
	assert.Equal(t, http.StatusUnauthorized, send(s, http.MethodGet, "/badge.svg?slug=a", "", nil).Code)
	stream := send(s, http.MethodGet, "/graphql?query="+url.QueryEscape(`subscription { postViewed(id: 1) { id } }`), "", http.Header{"Accept": {"text/event-stream"}})
	assert.Equal(t, http.StatusUnauthorized, stream.Code)
	s.Flush()
	assert.EqualValues(t, 2, s.StoredViews(id), "the refused operation did not run")
}

func TestNoCacheHandsOnAPrivateFigure(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--public=ranks"))
	s.CreatePost("a")
	for _, target := range []string{"/graphql?query=" + url.QueryEscape(figures["all"][0]), "/badge.svg?slug=a"} {
		private := send(s, http.MethodGet, target, "", s.Admin().Header)
		require.Equal(t, http.StatusOK, private.Code)
		assert.Contains(t, private.Header().Get("Cache-Control"), "private")

		guessed := send(s, http.MethodGet, target, "", http.Header{"If-None-Match": {private.Header().Get("ETag")}})
		assert.Equal(t, http.StatusUnauthorized, guessed.Code, "a 304 would confirm the figure")
		body, err := io.ReadAll(guessed.Body)
		require.NoError(t, err)
		assert.Contains(t, string(body), "public")
	}
}
