//go:build e2e

package faults_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
)

// watcher reads one server's counts and boards, and compares them with the books.
type watcher struct {
	server *site.Server
	reads  int
	errors []error
	// A dip lacks a view that was COUNTED before the read began. An overshoot
	// has more views than were sent when it ended, which no fault excuses.
	dips, overshoots []wrongRead
}

type wrongRead struct {
	began, ended time.Time
	where, what  string
}

func (w *watcher) look(l *load) {
	began, least := time.Now(), l.books().counted
	shown, err := l.read(w.server)
	if err != nil {
		w.errors = append(w.errors, err)
		return
	}
	w.reads++
	most := l.books().sent
	for where, views := range shown {
		for post, n := range views {
			if least[post] <= n && n <= most[post] {
				continue
			}
			wrong := wrongRead{began, time.Now(), where, fmt.Sprintf("%s of post %d is %d, not %d to %d", where, post, n, least[post], most[post])}
			if n < least[post] {
				w.dips = append(w.dips, wrong)
			} else {
				w.overshoots = append(w.overshoots, wrong)
			}
			break
		}
	}
}

// assertNoDips allows a dip only while the server's log says that it could not
// reach Redis, as happens when the whole machine stalls.
func (w *watcher) assertNoDips(t *testing.T) {
	t.Helper()
	dips := w.dips
	log := logOf(t, w.server)
	for i, line := range log {
		if line.Msg != "Redis is unreachable" {
			continue
		}
		until := time.Now()
		if back := slices.IndexFunc(log[i:], func(l logLine) bool { return l.Msg == "Redis is back" || l.Msg == "serving" }); back >= 0 {
			until = log[i+back].Time
		}
		dips = slices.DeleteFunc(dips, func(dip wrongRead) bool { return dip.ended.After(line.Time) && dip.began.Before(until) })
	}
	assertNone(t, dips, w.reads)
}

func assertNone(t *testing.T, wrong []wrongRead, reads int) {
	t.Helper()
	if len(wrong) > 0 {
		assert.Fail(t, wrong[0].what, "at %s; %d of %d reads were wrong", wrong[0].began.Format(time.StampMilli), len(wrong), reads)
	}
}

type logLine struct {
	Time time.Time
	Msg  string
}

func logOf(t *testing.T, server *site.Server) (log []logLine) {
	t.Helper()
	for text := range strings.Lines(server.Log()) {
		var line logLine
		require.NoError(t, json.Unmarshal([]byte(text), &line), text)
		log = append(log, line)
	}
	return log
}
