//go:build e2e

package clients

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

// peakMB returns the most memory that a server has had resident, as Linux tells it.
func peakMB(t *testing.T, server *site.Server) int {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))
	require.NoError(t, err)
	kibibytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	return kibibytes * 1024 / 1e6
}

func postJSON(ctx context.Context, server *site.Server, accept string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL()+"/graphql", body)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {accept}}
	return http.DefaultClient.Do(request)
}

func TestOversizedRequestsAreRefusedInLittleMemory(t *testing.T) {
	server := site.New(t, site.Options{}).Start()
	huge := `{"query":"` + strings.Repeat(" ", 20<<20) + `{ __typename }"}`
	doubling := "{ ...F0 } fragment F26 on Query { __typename }"
	for i := range 26 {
		doubling += fmt.Sprintf(" fragment F%d on Query { ...F%d ...F%[2]d }", i, i+1)
	}
	for _, c := range []struct {
		name, body string
		chunked    bool
		status     int
	}{
		{"a 20 MB body", huge, false, http.StatusRequestEntityTooLarge},
		{"a 20 MB body of no stated length", huge, true, http.StatusRequestEntityTooLarge},
		{"26 doubling fragments", `{"query":"` + doubling + `"}`, false, http.StatusBadRequest},
		{"4,000 repeated fields", `{"query":"{` + strings.Repeat("__typename ", 4000) + `}"}`, false, http.StatusBadRequest},
	} {
		var times []time.Duration
		for range 5 {
			var body io.Reader = strings.NewReader(c.body)
			if c.chunked {
				body = io.MultiReader(body)
			}
			began := time.Now()
			response, err := postJSON(t.Context(), server, "application/graphql-response+json", body)
			require.NoError(t, err, c.name)
			text, err := io.ReadAll(response.Body)
			require.NoError(t, errors.Join(err, response.Body.Close()), c.name)
			times = append(times, time.Since(began).Round(100*time.Microsecond))
			assert.Equal(t, c.status, response.StatusCode, c.name)
			assert.Contains(t, string(text), "BAD_USER_INPUT", c.name)
			assert.Less(t, len(text), 300, c.name)
		}
		t.Logf("%s: refused in %v", c.name, times)
	}
	t.Logf("peak resident memory: %d MB", peakMB(t, server))
	assert.Less(t, peakMB(t, server), 100)
}

const topTen = `{"query":"subscription { rankingsChanged(period: DAY) { rank views post { id slug title viewCount author { name } tags { name } } } }"}`

// subscribe watches the top ten on a connection of its own until ctx ends. next returns the next event.
type subscribe func(ctx context.Context, server *site.Server) (next func() (string, error), err error)

func overSocket(ctx context.Context, server *site.Server) (func() (string, error), error) {
	conn, _, err := websocket.Dial(ctx, server.URL()+"/graphql", //nolint:bodyclose // Dial owns it.
		&websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.CloseNow() })
	for _, text := range []string{`{"type":"connection_init"}`, `{"type":"subscribe","id":"1","payload":` + topTen + `}`} {
		if err := conn.Write(ctx, websocket.MessageText, []byte(text)); err != nil {
			return nil, err
		}
	}
	next := func() (string, error) {
		_, text, err := conn.Read(ctx)
		return string(text), err
	}
	_, err = next() // connection_ack
	return next, err
}

func overEvents(ctx context.Context, server *site.Server) (func() (string, error), error) {
	response, err := postJSON(ctx, server, "text/event-stream", strings.NewReader(topTen)) //nolint:bodyclose // It ends with ctx.
	if err != nil {
		return nil, err
	}
	lines := bufio.NewReader(response.Body)
	return func() (string, error) {
		for {
			if line, err := lines.ReadString('\n'); err != nil || strings.HasPrefix(line, "data:") {
				return line, err
			}
		}
	}, nil
}

func recordView(t *testing.T, server *site.Server, id, visitor string) {
	t.Helper()
	server.Anonymous().Must(t, `mutation($id: ID, $visitor: String) { recordView(postId: $id, visitor: $visitor) { status } }`,
		site.Vars{"id": id, "visitor": visitor}, nil)
}

func TestFiveThousandSubscribers(t *testing.T) {
	const subscribers, updates = 5000, 5
	for name, subscribe := range map[string]subscribe{"WebSocket": overSocket, "SSE": overEvents} {
		t.Run(name, func(t *testing.T) {
			stores := site.New(t, site.Options{
				RedisURL: testserver.NewRedis(t, testserver.RedisOptions{}).URL(), Flags: []string{"--flush-interval=1s"},
			})
			server, other := stores.Start(), stores.Start()
			ids := other.CreatePosts(10)
			for _, id := range ids {
				recordView(t, other, id, "first")
			}
			before := server.Metrics()["go_goroutines"]

			ctx, dropAll := context.WithTimeout(t.Context(), 90*time.Second)
			defer dropAll()
			events := make(chan string, subscribers)
			site.Concurrently(t, subscribers, 50, func(context.Context, int) error {
				next, err := subscribe(ctx, server)
				if err != nil {
					return err
				}
				if first, err := next(); !strings.Contains(first, `"rank":10`) {
					return errors.Join(err, fmt.Errorf("the first event is %q", first))
				}
				go func() { // it keeps reading, and so answers pings
					for err := error(nil); err == nil; {
						var text string
						if text, err = next(); err != nil {
							text = err.Error()
						}
						events <- text
					}
				}()
				return nil
			})
			assert.InDelta(t, subscribers, server.Metrics()["viewrank_subscriptions"], 0)

			var delays []time.Duration
			for i := range updates {
				began := time.Now()
				recordView(t, other, ids[0], strconv.Itoa(i))
				for range subscribers {
					require.Contains(t, <-events, fmt.Sprintf(`"rank":1,"views":%d,`, i+2))
				}
				delays = append(delays, time.Since(began).Round(time.Millisecond))
			}
			t.Logf("from a view on another server to the last of %d subscribers: %v; peak resident memory: %d MB", subscribers, delays, peakMB(t, server))
			assert.Less(t, peakMB(t, server), 300)

			dropAll()
			assert.Eventually(t, func() bool {
				metrics := server.Metrics()
				return metrics["viewrank_subscriptions"] == 0 && metrics["go_goroutines"] <= before
			}, 30*time.Second, 100*time.Millisecond, "goroutines are back to %v", before)
			assert.Zero(t, server.Metrics()[`viewrank_request_duration_seconds_count{code="200",endpoint="graphql"}`], "streams are not timed")
		})
	}
}

func TestStreamsEndWhenTheServerStops(t *testing.T) {
	server := site.New(t, site.Options{}).Start()
	fromSocket, err := overSocket(t.Context(), server)
	require.NoError(t, err)
	fromEvents, err := overEvents(t.Context(), server)
	require.NoError(t, err)
	for _, next := range []func() (string, error){fromSocket, fromEvents} {
		_, err := next()
		require.NoError(t, err)
	}
	require.NoError(t, server.Stop(t.Context()))
	_, err = fromSocket()
	assert.Equal(t, websocket.StatusGoingAway, websocket.CloseStatus(err))
	_, err = fromEvents()
	assert.Equal(t, io.EOF, err)
}
