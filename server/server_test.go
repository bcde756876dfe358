package server_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/cli"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server"
	"github.com/viewrank/viewrank/server/config"
)

func newConfig(t *testing.T) server.Config {
	settings := config.Default()
	settings.DataDir, settings.AdminToken, settings.FlushInterval = t.TempDir(), "a-long-and-secret-token", time.Hour
	settings.RedisURL = "redis://" + miniredis.RunT(t).Addr() + "?timeout=1m"
	return server.Config{Settings: settings, Log: slog.New(slog.DiscardHandler)}
}

func TestCloseEndsStreamsFlushesAndRefusesRequests(t *testing.T) {
	t.Parallel()
	t.Run("HTTP/1.1", func(t *testing.T) { testClose(t, false) })
	t.Run("HTTP/2", func(t *testing.T) { testClose(t, true) })
}

func testClose(t *testing.T, http2 bool) {
	c := newConfig(t)
	s, err := server.New(t.Context(), c)
	require.NoError(t, err)
	ask := func(s *server.Server, query string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequest(http.MethodPost, "/graphql", strings.NewReader(`{"query": "`+query+`"}`)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Authorization", "Bearer "+c.Settings.AdminToken)
		s.ServeHTTP(answer, request)
		return answer
	}
	assert.Contains(t, ask(s, `mutation { createPost(input: {title: \"A\"}) { id } recordView(postId: 1) { status } }`).Body.String(), "COUNTED")
	stored, err := s.Store().Scores(t.Context(), ranking.Totals(), []int64{1})
	require.NoError(t, err)
	require.Equal(t, []int64{0}, stored.Views, "the view is in Redis")

	mounted := httptest.NewUnstartedServer(s)
	mounted.EnableHTTP2 = http2
	mounted.StartTLS()
	defer mounted.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, mounted.URL+"/graphql?query="+url.QueryEscape("subscription { postViewed(id: 1) { viewCount } }"), nil)
	require.NoError(t, err)
	request.Header.Set("Accept", "text/event-stream")
	stream, err := mounted.Client().Do(request)
	require.NoError(t, err)
	defer stream.Body.Close()
	events := bufio.NewReader(stream.Body)
	first, err := events.ReadString('}')
	require.NoError(t, err)
	require.Contains(t, first, `"viewCount":1`)

	require.NoError(t, s.Close())
	require.NoError(t, s.Close())
	_, _ = io.Copy(io.Discard, events) // returns only because the stream has ended
	assert.Equal(t, http.StatusServiceUnavailable, ask(s, `{ site { today } }`).Code)

	c.Settings.RedisURL = ""
	alone, err := server.New(t.Context(), c)
	require.NoError(t, err)
	defer alone.Close()
	assert.JSONEq(t, `{"data": {"post": {"viewCount": 1}}}`, ask(alone, `{ post(id: 1) { viewCount } }`).Body.String())
}

func TestAWrongConfigIsNamed(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*server.Config){
		"start from config.Default()": func(c *server.Config) { c.Settings = config.Settings{} },
		`timezone: "Local" is not`:    func(c *server.Config) { c.Settings.Timezone.Location = time.Local },
		"rate-limit: the window":      func(c *server.Config) { c.Settings.RateLimit = config.RateLimit{Count: 5} },
		"rate-limit: the count":       func(c *server.Config) { c.Settings.RateLimit.Count = -1 },
		"rate-algorithm: must be":     func(c *server.Config) { c.Settings.RateAlgorithm = 3 },
		"public: must be":             func(c *server.Config) { c.Settings.Public = 3 },
		"opening the store: EOF": func(c *server.Config) {
			c.NewStore = func(ranking.StoreConfig) (ranking.Store, error) { return nil, io.EOF }
		},
		"buffering needs a store that implements ranking.Ledger": func(c *server.Config) {
			c.NewStore = func(ranking.StoreConfig) (ranking.Store, error) { return emptyStore{}, nil }
		},
		"it has seen version 7 of the posts, and this database is at 0": func(c *server.Config) {
			c.NewStore = func(ranking.StoreConfig) (ranking.Store, error) { return emptyStore{version: 7}, nil }
		},
		"no buffer today": func(c *server.Config) {
			c.NewBuffer = func(ranking.StoreConfig) (ranking.Buffer, error) { return nil, errors.New("no buffer today") }
		},
	} {
		c := newConfig(t)
		c.Manual = true
		change(&c)
		_, err := server.New(t.Context(), c)
		assert.ErrorContains(t, err, want)
	}
}

// emptyStore has no views, and no optional interface.
type emptyStore struct {
	ranking.Store
	version int64
}

func (s emptyStore) Scores(context.Context, ranking.Board, []int64) (ranking.Scores, error) {
	return ranking.Scores{Catalog: s.version}, nil
}

func TestOnlyItsOwnProgramOpensASiteWithItsOwnStore(t *testing.T) {
	t.Parallel()
	c := newConfig(t)
	redis := "--redis-url=" + c.Settings.RedisURL
	c.Manual, c.Settings.RedisURL = true, ""
	c.NewStore = func(ranking.StoreConfig) (ranking.Store, error) { return emptyStore{}, nil }
	s, err := server.New(t.Context(), c)
	require.NoError(t, err)
	require.NoError(t, s.Close())

	run := func(dir string, args ...string) (int, string) {
		var output strings.Builder
		return cli.Run(t.Context(), "", append(args, "--data-dir="+dir, redis), &output, &output), output.String()
	}
	file, restored := filepath.Join(t.TempDir(), "site.backup"), t.TempDir()
	for _, step := range [][2]string{{"backup", c.Settings.DataDir}, {"restore", restored}} {
		code, output := run(step[1], step[0], file)
		assert.Zero(t, code, output)
		assert.Contains(t, output, "which a backup does not hold")
	}
	for _, command := range []string{"serve", "export", "flush", "check"} {
		code, output := run(restored, command)
		assert.Equal(t, 1, code, command)
		assert.Contains(t, output, "keeps its views in a store of its own", command)
	}
}
