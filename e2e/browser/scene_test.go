//go:build e2e

package browser_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
)

// driver is what the script's cases need of a browser.
type driver interface {
	load(url string) error
	evaluate(expression string) (string, error)
}

func (b *tab) load(url string) error {
	if err := b.Timeout(patience).Navigate(url); err != nil {
		return err
	}
	return b.Timeout(patience).WaitLoad()
}

func (b *tab) evaluate(expression string) (string, error) {
	result, err := b.Timeout(patience).Eval("() => String(" + expression + ")")
	if err != nil {
		return "", err
	}
	return result.Value.Str(), nil
}

// pageHead notes what the page logs or throws, and defines the cases' helpers.
const pageHead = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script>
	var logged = [];
	console.warn = console.error = (...args) => logged.push(args.join(" "));
	addEventListener("error", (event) => logged.push(event.message));
	addEventListener("unhandledrejection", (event) => logged.push(event.reason));
	var each = (selector, name) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility()).map((e) => e[name]).join("|");
	var click = (selector) => document.querySelector(selector).click();
	var go = (url) => history.pushState(null, "", url);
</script>`

const scriptTag = `<script defer src="SERVER/viewrank.js"></script>`

// scene is a browser, a site, and a server on another origin under a path prefix, whose requests are noted.
type scene struct {
	t         *testing.T
	browser   driver
	server    *site.Server
	serverURL string
	origin    string

	held     sync.RWMutex // beacons wait while it is locked
	mu       sync.Mutex
	requests []string // method and path, except for the script itself
	beacons  []url.Values
}

func newScene(t *testing.T, browser driver, flags ...string) *scene {
	t.Helper()
	s := &scene{t: t, browser: browser, server: start(t, flags...)}
	target, err := url.Parse(s.server.URL())
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.StripPrefix("/views", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.RequestURI) > 8000 { // as nginx does
			w.WriteHeader(http.StatusRequestURITooLong)
			return
		}
		s.note(r)
		forward.ServeHTTP(w, r)
	})))
	t.Cleanup(proxy.Close)
	s.serverURL = proxy.URL + "/views"
	return s
}

func (s *scene) note(r *http.Request) {
	if r.URL.Path == "/viewrank.js" {
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.Path)
	s.mu.Unlock()
	if r.URL.Path != "/beacon" {
		return
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	form, _ := url.ParseQuery(string(body))
	s.held.RLock()
	defer s.held.RUnlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beacons = append(s.beacons, form)
}

// holdBeacons keeps them from the server until release is called.
func (s *scene) holdBeacons() (release func()) {
	s.held.Lock()
	release = sync.OnceFunc(s.held.Unlock)
	s.t.Cleanup(release)
	return release
}

func (s *scene) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// recorded returns one field of each beacon so far.
func (s *scene) recorded(field string) (values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, form := range s.beacons {
		values = append(values, form.Get(field))
	}
	return values
}

// serve starts the site, with npm's packages under /npm/. In a page, SERVER stands for the server's URL.
func (s *scene) serve(page func(path string) string) {
	mux := http.NewServeMux()
	mux.Handle("/npm/", http.StripPrefix("/npm", http.FileServer(http.Dir(nodeModules))))
	mux.HandleFunc("/copy.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, page("/copy.js"))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, pageHead+strings.ReplaceAll(page(r.URL.Path), "SERVER", s.serverURL))
	})
	pages := httptest.NewServer(mux)
	s.t.Cleanup(func() {
		// Browsers keep spare connections, which Close would wait for.
		_ = pages.Config.Close()
		pages.Close()
	})
	s.origin = pages.URL
}

// show serves html at every path, and visits one.
func (s *scene) show(path, html string) {
	s.t.Helper()
	s.serve(func(string) string { return html })
	s.visit(path)
}

func (s *scene) visit(path string) {
	s.t.Helper()
	require.NoError(s.t, s.browser.load(s.origin+path))
}

func (s *scene) publish(slug string, views int, tags ...string) {
	s.t.Helper()
	publish(s.t, s.server, slug, strings.ToUpper(slug), views, tags...)
}

func (s *scene) create(post site.Vars) {
	s.t.Helper()
	s.server.Admin().Must(s.t, `mutation($post: CreatePostInput!) { createPost(input: $post) { id } }`, site.Vars{"post": post}, nil)
}

func (s *scene) run(expression string) string {
	s.t.Helper()
	result, err := s.browser.evaluate(expression)
	require.NoError(s.t, err)
	return result
}

// await waits until the texts of the visible elements that match are these.
func (s *scene) await(selector string, want ...string) {
	s.t.Helper()
	s.awaitValue("each(`"+selector+"`, 'textContent')", strings.Join(want, "|"))
}

func (s *scene) awaitValue(expression, want string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(c *assert.CollectT) {
		got, err := s.browser.evaluate(expression)
		require.NoError(c, err)
		assert.Equal(c, want, got)
	}, patience, 20*time.Millisecond, expression)
}

// settle gives the script time to do what it must not.
func (s *scene) settle() { time.Sleep(200 * time.Millisecond) }

func (s *scene) assertQuiet() {
	s.t.Helper()
	assert.Empty(s.t, s.run("logged"))
}
