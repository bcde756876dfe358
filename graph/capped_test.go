package graph_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

// viewFrom records a view of post 1 through a trusted proxy, and returns its status.
func viewFrom(s *viewranktest.Server, address string, visitor any) string {
	client := s.Visitor("")
	client.Header = http.Header{"X-Forwarded-For": {address}}
	var data struct{ RecordView struct{ Status string } }
	client.Must(`mutation($v: String) { recordView(postId: 1, visitor: $v) { status } }`, vars{"v": fmt.Sprint(visitor)}, &data)
	return data.RecordView.Status
}

// tally counts the statuses of n views, which are sent eight at a time.
func tally(n int, view func(i int) string) map[string]int {
	var (
		mu       sync.Mutex
		senders  sync.WaitGroup
		statuses = map[string]int{}
	)
	for first := range 8 {
		senders.Go(func() {
			for i := first; i < n; i += 8 {
				status := view(i)
				mu.Lock()
				statuses[status]++
				mu.Unlock()
			}
		})
	}
	senders.Wait()
	return statuses
}

// report sends views through recordViews, and counts their statuses.
func report(s *viewranktest.Server, views []vars) map[string]int {
	var data struct{ RecordViews []struct{ Status string } }
	s.WithToken(viewranktest.ServerToken).Must(`mutation($views: [ViewInput!]!) { recordViews(views: $views) { status } }`, vars{"views": views}, &data)
	return tally(len(views), func(i int) string { return data.RecordViews[i].Status })
}

func TestOneAddressAddsItsShareAndNoMore(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		id, other := s.CreatePost("a"), s.CreatePost("b")
		assert.Equal(t, map[string]int{"COUNTED": 50, "CAPPED": 550}, tally(600, func(i int) string { return viewFrom(s, "203.0.113.1", i) }))

		client := s.Visitor("")
		client.Header = http.Header{"X-Forwarded-For": {"203.0.113.1"}, "User-Agent": {browser}}
		assert.Equal(t, viewranktest.View{Status: "CAPPED", ViewCount: 50}, client.RecordView(id), "whatever its user agent")
		assert.Equal(t, "COUNTED", client.RecordView(other).Status)
		assert.Equal(t, "COUNTED", viewFrom(s, "203.0.113.2", 599), "a capped view leaves no visit behind")
		s.Advance(12 * time.Hour)
		assert.Equal(t, "COUNTED", client.RecordView(id).Status, "on the next day")
	})
}

func TestAnIPv6SiteIsOneAddress(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	s.CreatePost("a")
	assert.Equal(t, map[string]int{"COUNTED": 50, "CAPPED": 206},
		tally(256, func(i int) string { return viewFrom(s, fmt.Sprintf("2001:db8:1:%x::1", i), i) }))
	assert.Equal(t, "COUNTED", viewFrom(s, "2001:db8:2::1", "another site"))
}

func TestAnOfficeIsCountedWhole(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		s.CreatePost("a")
		s.CreatePost("b")
		want := map[string]int{"COUNTED": 40, "DUPLICATE": 360}
		assert.Equal(t, want, tally(400, func(i int) string { return viewFrom(s, "203.0.113.1", i/10) }))
		var views []vars
		for i := range 400 {
			views = append(views, vars{"postId": 2, "visitor": fmt.Sprint(i / 10), "address": "203.0.113.1"})
		}
		assert.Equal(t, want, report(s, views), "in one call")
	})
}

func TestACarriersShareGrowsWithThePostsDay(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	id := s.CreatePost("a")
	for part := range 20 {
		var views []vars
		for i := range 500 {
			view := vars{"postId": 1, "visitor": fmt.Sprint(part, i)}
			if i%100 < 3 {
				view["address"] = "203.0.113.1"
			}
			views = append(views, view)
		}
		assert.Equal(t, map[string]int{"COUNTED": 500}, report(s, views))
	}
	flood := tally(400, func(i int) string { return viewFrom(s, "203.0.113.1", i) })
	s.Flush()
	assert.EqualValues(t, s.StoredViews(id)/20, 300+flood["COUNTED"], "a twentieth of the day")
}

func TestWhoIsNotCapped(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--address-cap=2"))
	id := s.CreatePost("a")
	all := map[string]int{"COUNTED": 5}
	for _, address := range []string{"10.1.2.3", "127.0.0.1", "fd00::1"} {
		assert.Equal(t, all, tally(5, func(i int) string { return viewFrom(s, address, fmt.Sprint(address, i)) }), address)
	}
	assert.Equal(t, all, tally(5, func(i int) string {
		reader := s.Reader(fmt.Sprint(i), "")
		reader.Header.Set("X-Forwarded-For", "203.0.113.1")
		return reader.RecordView(id).Status
	}))
	assert.Equal(t, map[string]int{"COUNTED": 2, "CAPPED": 3}, tally(5, func(i int) string { return viewFrom(s, "203.0.113.1", i) }))
	assert.Equal(t, map[string]int{"CAPPED": 1, "COUNTED": 1},
		report(s, []vars{{"postId": 1, "visitor": "x", "address": "::ffff:203.0.113.1"}, {"postId": 1, "visitor": "y"}}))
	assertRefused(t, s.Admin().Do(recordViews, vars{"views": []vars{{"postId": 1, "visitor": "x", "address": "a, b"}}}), "BAD_USER_INPUT", "address", "views[0]")

	off := viewranktest.New(t, viewranktest.Flags("--address-cap=off"))
	off.CreatePost("a")
	assert.Equal(t, map[string]int{"COUNTED": 60}, tally(60, func(i int) string { return viewFrom(off, "203.0.113.1", i) }))
}

func TestQueuedViewsUseTheShare(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.Flags("--address-cap=3"))
	s.CreatePost("a")
	s.Redis.FlushAll()
	assert.Equal(t, map[string]int{"QUEUED": 3, "CAPPED": 7}, tally(10, func(i int) string { return viewFrom(s, "203.0.113.1", i) }))
}

func TestCountsNeverFallWithinAnAnswer(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		s.AddViews(s.CreatePost("a"), s.Now(), 49)
		answer := s.Admin().Must(recordViews, vars{"views": []vars{{"postId": 1, "visitor": "a"}, {"postId": 1, "visitor": "b", "userAgent": "Googlebot/2.1"}}}, nil)
		assert.Equal(t, 2, strings.Count(answer, `"viewCount":50`), answer)
	})
}
