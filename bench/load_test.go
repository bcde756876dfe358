package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fakeSide(t *testing.T, handler http.HandlerFunc) *side {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &side{name: "fake", addr: server.Listener.Addr().String(), crowd: newCrowd(), ids: make([]int64, 1000), serverToken: "token"}
}

func TestOnlyRightAnswersCount(t *testing.T) {
	t.Parallel()
	var requests, right, owed atomic.Int64
	s := fakeSide(t, func(w http.ResponseWriter, _ *http.Request) {
		answer := "{" + counted + "}"
		switch requests.Add(1) % 6 {
		case 1:
			right.Add(1)
		case 2: // Long enough to be sent in chunks.
			answer = strings.Repeat(" ", 50_000) + answer
			right.Add(1)
		case 3:
			w.WriteHeader(http.StatusTooManyRequests)
		case 4:
			answer = `{"errors":[],` + counted + "}"
		case 5:
			answer = `{"status":"QUEUED"}`
		default:
			answer = `{"status":"DUPLICATE"}`
			owed.Add(-1)
		}
		owed.Add(1)
		_, _ = io.WriteString(w, answer)
	})
	units := 0
	for requests.Load() < 60 {
		got, err := s.load(t.Context(), recordView, 6, 5*time.Millisecond)
		require.NoError(t, err)
		units += got.units
	}
	assert.EqualValues(t, right.Load(), units)
	assert.Equal(t, owed.Load(), s.owed.Load())
	assert.EqualValues(t, requests.Load()-right.Load(), s.wrong.count)
}

func TestNoRightAnswerIsAnError(t *testing.T) {
	t.Parallel()
	s := fakeSide(t, http.NotFound)
	_, err := s.load(t.Context(), beacon, 1, time.Millisecond)
	require.ErrorContains(t, err, "404 page not found")
}

func TestEveryWorkloadSendsWellFormedRequests(t *testing.T) {
	t.Parallel()
	s := fakeSide(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	c, err := dial(t.Context(), s.addr)
	require.NoError(t, err)
	defer c.close()
	s.shop.open = func(int) (int64, error) { return 1, nil }
	r := newRequest(s, 1)
	for _, scenario := range scenarios() {
		status, echo, err := c.roundTrip(r.next(scenario.workload))
		require.NoError(t, err, scenario.name)
		assert.Equal(t, http.StatusOK, status, scenario.name)
		assert.Equal(t, string(r.body), string(echo), scenario.name)
		assert.Equal(t, r.path == "/graphql" && !r.get, json.Valid(echo), scenario.name)
	}
}

func TestSettleWantsExactlyTheViewsOwed(t *testing.T) {
	t.Parallel()
	for stored, ok := range map[int64]bool{9: false, 10: true, 11: false} {
		s := &side{stored: func(context.Context) (int64, error) { return stored, nil }}
		s.owed.Store(10)
		assert.Equal(t, ok, s.settle(t.Context(), -1) == nil, stored)
	}
}

func TestSettleWantsExactlyTheItemsThatHadATaker(t *testing.T) {
	t.Parallel()
	for sold, ok := range map[[2]int]bool{{3, 3}: true, {4, 3}: false, {3, 2}: false, {2, 2}: false} {
		s := &side{stored: func(context.Context) (int64, error) { return 0, nil }}
		s.shop.open = func(int) (int64, error) { return 1, nil }
		s.shop.stored = func(context.Context) (int, error) { return sold[0], nil }
		s.shop.told.Store(int64(sold[1]))
		for range 6 { // one whole sale, and the first reader of the next
			s.shop.admit(offer{readers: 5, stock: 2})
		}
		assert.Equal(t, ok, s.settle(t.Context(), -1) == nil, sold)
	}
}

func TestVisitorsAtOneAddressDiffer(t *testing.T) {
	t.Parallel()
	c, agents := newCrowd(), map[string]bool{}
	for i := range int64(len(c)) {
		require.Equal(t, address(7), address(7+i*addresses))
		agents[c.userAgent(7+i*addresses)] = true
	}
	assert.Len(t, agents, len(c))
}

func TestPopularityIsSkewedAndReachesEveryPost(t *testing.T) {
	t.Parallel()
	const posts, draws = 200, 100_000
	r, picks := newRequest(nil, 1), map[int]int{}
	for range draws {
		picks[postAt(zipf(r.random, posts), posts)]++
	}
	assert.Len(t, picks, posts)
	assert.InEpsilon(t, 0.13*draws, picks[postAt(0, posts)], 0.1)
}

func TestSeededDaysFillThisYear(t *testing.T) {
	t.Parallel()
	months := map[string]bool{}
	for _, day := range seededDays(time.Date(2031, 3, 31, 0, 0, 0, 0, time.UTC), 12) {
		assert.Equal(t, 2031, day.Year())
		months[day.Month().String()] = true
	}
	assert.Len(t, months, 12)
}
