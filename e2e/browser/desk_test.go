//go:build e2e

package browser_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
)

// desk works the dashboard in any browser.
type desk struct {
	driver
	t *testing.T
}

// call runs a JavaScript function with arguments that are text.
func (d desk) call(function string, args ...string) (string, error) {
	list, err := json.Marshal(append([]string{}, args...))
	if err != nil {
		return "", err
	}
	return d.evaluate(fmt.Sprintf("(%s)(...%s)", function, list))
}

// until calls a function until it returns want.
func (d desk) until(want, function string, args ...string) {
	d.t.Helper()
	require.EventuallyWithT(d.t, func(c *assert.CollectT) {
		got, err := d.call(function, args...)
		require.NoError(c, err)
		assert.Equal(c, want, got)
	}, patience, 25*time.Millisecond, "%s %q", function, args)
}

// see waits until the texts of the elements that match are these.
func (d desk) see(selector string, want ...string) {
	d.t.Helper()
	d.until(strings.Join(want, "|"), `(s) => [...document.querySelectorAll(s)].map((e) => e.textContent).join("|")`, selector)
}

func (d desk) seePart(selector, part string) {
	d.t.Helper()
	d.until(part, `(s, part) => { const text = document.querySelector(s).textContent; return text.includes(part) ? part : text }`, selector, part)
}

func (d desk) press(selector string) {
	d.t.Helper()
	d.until("done", `(s) => { const e = document.querySelector(s + ":not([aria-disabled=true])"); e.focus(); e.click(); return "done" }`, selector)
}

func (d desk) fill(selector, value string) {
	d.t.Helper()
	d.until("done", `(s, value) => {
		const e = Object.assign(document.querySelector(s), { value });
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, { bubbles: true }));
		return "done";
	}`, selector, value)
}

func (d desk) goTo(fragment string) {
	d.t.Helper()
	d.until("done", `(fragment) => { location.hash = fragment; return "done" }`, fragment)
}

func (d desk) signIn(token string) {
	d.t.Helper()
	d.fill("#token", token)
	d.press("#sign-in form button")
}

// confirm waits for a dialog to show its effect, and confirms it.
func (d desk) confirm(effect string) {
	d.t.Helper()
	d.seePart("#effect", effect)
	d.press("#confirm")
	d.see("dialog")
}

// openDesk shows a dashboard in Chromium.
func openDesk(t *testing.T, url string) (desk, *tab) {
	t.Helper()
	b := open(t, url)
	return desk{b, t}, b
}

// silenceable returns a URL of the server whose requests get no reply while silent is set.
func silenceable(t *testing.T, server *site.Server) (address string, silent *atomic.Bool) {
	t.Helper()
	target, err := url.Parse(server.URL())
	require.NoError(t, err)
	silent = new(atomic.Bool)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !silent.Load() {
			forward.ServeHTTP(w, r)
			return
		}
		forward.ServeHTTP(httptest.NewRecorder(), r)
		<-r.Context().Done()
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, silent
}

func day(ago int) string { return time.Now().UTC().AddDate(0, 0, -ago).Format(time.DateOnly) }

// addPost makes a post that has these views today, yesterday and so on, and returns its id.
func addPost(t *testing.T, server *site.Server, input site.Vars, views ...int) string {
	t.Helper()
	var data struct{ CreatePost struct{ ID string } }
	server.Admin().Must(t, `mutation($input: CreatePostInput!) { createPost(input: $input) { id } }`, site.Vars{"input": input}, &data)
	for ago, n := range views {
		server.Admin().Must(t, `mutation($id: ID!, $date: Date!, $views: Int64!) { setViews(postId: $id, date: $date, views: $views) { id } }`,
			site.Vars{"id": data.CreatePost.ID, "date": day(ago), "views": n}, nil)
	}
	return data.CreatePost.ID
}
