//go:build e2e

package faults_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/viewrank/viewrank/e2e/site"
)

const (
	posts   = 20
	writers = 6
	// breather leaves processor time for the servers on a small machine.
	breather = 5 * time.Millisecond
)

// counts holds a number for each post.
type counts [posts]int64

func (c counts) plus(other counts) counts {
	for post := range c {
		c[post] += other[post]
	}
	return c
}

func (c counts) total() (sum int64) {
	for _, n := range c {
		sum += n
	}
	return sum
}

// books says what became of the views. Each is entered as sent before it
// leaves, and under one other heading once it is settled.
type books struct {
	sent, counted, queued, refused, unanswered counts
}

func (b books) accepted() counts { return b.counted.plus(b.queued) }

// load sends views, each from a visitor of its own, and keeps the books.
type load struct {
	t   *testing.T
	ids []string
	// persistent repeats a view until it is COUNTED or DUPLICATE. That counts it
	// once only while the duplicate window outlives the fault.
	persistent bool
	// largest is the most views in one request.
	largest int

	visitors atomic.Int64
	mu       sync.Mutex
	entries  books
	slowest  time.Duration
}

func (l *load) books() books {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries
}

func (l *load) enter(heading *counts, post int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	heading[post]++
}

// query sends an operation, and keeps the longest wait.
func (l *load) query(client *site.Client, query string, vars site.Vars, into any) error {
	began := time.Now()
	err := client.Query(context.Background(), query, vars, into)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slowest = max(l.slowest, time.Since(began))
	return err
}

// stranger is a client with an address of its own, whose charge goes to Redis with its request.
func stranger(server *site.Server) *site.Client {
	return &site.Client{URL: server.URL(), Header: http.Header{"X-Forwarded-For": {fmt.Sprintf("2001:db8:%x:%x::", rand.IntN(1<<16), rand.IntN(1<<16))}}}
}

type view struct {
	post   int
	PostID string `json:"postId"`
	Reader string `json:"visitor"`
}

// send settles n new views.
func (l *load) send(n int, servers ...*site.Server) {
	views := make([]view, n)
	for i := range views {
		post := min(rand.IntN(posts), rand.IntN(posts))
		views[i] = view{post, l.ids[post], fmt.Sprint("visitor-", l.visitors.Add(1))}
		l.enter(&l.entries.sent, post)
	}
	for again := false; len(views) > 0 && l.t.Context().Err() == nil; again = true {
		if again {
			time.Sleep(breather)
		}
		statuses, err := l.record(servers[rand.IntN(len(servers))], views)
		var unsettled []view
		for i, v := range views {
			_, refused := errors.AsType[*site.RefusedError](err)
			switch {
			case err == nil && (statuses[i] == "COUNTED" || again && statuses[i] == "DUPLICATE"):
				l.enter(&l.entries.counted, v.post)
			case err == nil && statuses[i] != "QUEUED":
				l.t.Errorf("the first view of %s was answered %s", v.Reader, statuses[i])
			case l.persistent:
				unsettled = append(unsettled, v)
			case err == nil:
				l.enter(&l.entries.queued, v.post)
			case refused, errors.Is(err, syscall.ECONNREFUSED):
				l.enter(&l.entries.refused, v.post)
			default:
				l.enter(&l.entries.unanswered, v.post)
			}
		}
		views = unsettled
	}
}

func (l *load) record(server *site.Server, views []view) ([]string, error) {
	type result struct{ Status string }
	var data struct {
		RecordView  result
		RecordViews []result
	}
	if len(views) == 1 {
		err := l.query(stranger(server), `mutation($id: ID, $visitor: String) { recordView(postId: $id, visitor: $visitor) { status } }`,
			site.Vars{"id": views[0].PostID, "visitor": views[0].Reader}, &data)
		return []string{data.RecordView.Status}, err
	}
	err := l.query(server.Admin(), `mutation($views: [ViewInput!]!) { recordViews(views: $views) { status } }`, site.Vars{"views": views}, &data)
	var statuses []string
	for _, r := range data.RecordViews {
		statuses = append(statuses, r.Status)
	}
	return statuses, err
}

// reading is every count that one request can show, by where it showed it.
type reading map[string]counts

var livePeriods = []string{"DAY", "WEEK", "MONTH", "YEAR", "ALL_TIME"}

// read asks for every post's viewCount and every live board. All views are of today, so all should agree.
func (l *load) read(server *site.Server) (reading, error) {
	query := "{ viewCount: posts(first: 100) { nodes { id viewCount } }"
	for _, period := range livePeriods {
		query += fmt.Sprintf(" %[1]s: rankings(period: %[1]s, limit: 100) { views post { id } }", period)
	}
	type post struct {
		ID        string
		ViewCount int64
	}
	type board []struct {
		Views int64
		Post  post
	}
	var data struct {
		ViewCount              struct{ Nodes []post }
		Day, Week, Month, Year board
		AllTime                board `json:"ALL_TIME"`
	}
	if err := l.query(stranger(server), query+" }", nil, &data); err != nil {
		return nil, err
	}
	var shown counts
	for _, p := range data.ViewCount.Nodes {
		shown[slices.Index(l.ids, p.ID)] = p.ViewCount
	}
	result := reading{"viewCount": shown}
	for i, entries := range []board{data.Day, data.Week, data.Month, data.Year, data.AllTime} {
		shown = counts{}
		for _, entry := range entries {
			shown[slices.Index(l.ids, entry.Post.ID)] = entry.Views
		}
		result[livePeriods[i]] = shown
	}
	return result, nil
}
