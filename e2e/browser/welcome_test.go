//go:build e2e

package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

// newBlog serves a home page that links to articles. Each page ends with tag, and /old/ moves to /tea/ once moved is set.
func newBlog(t *testing.T) (address string, tag *atomic.Value, moved *atomic.Bool) {
	t.Helper()
	tag, moved = new(atomic.Value), new(atomic.Bool)
	tag.Store("")
	titles := map[string]string{"/": "A blog", "/tea/": "Tea", "/old/": "Coffee"}
	blog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old/" && moved.Load() {
			http.Redirect(w, r, "/tea/", http.StatusMovedPermanently)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		if titles[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `<!doctype html><title>%s</title><a href="/tea/">1</a><a href="/old/">2</a>%s`, titles[r.URL.Path], tag.Load())
	}))
	t.Cleanup(blog.Close)
	return blog.URL, tag, moved
}

func TestWelcomePagesStepsWorkAsShown(t *testing.T) {
	t.Parallel()
	blog, tag, moved := newBlog(t)
	server := testserver.NewProcess(t, testserver.ProcessOptions{Args: []string{"--data-dir", t.TempDir(), "--flush-interval=100ms"}})
	d, b := openDesk(t, server.URL())
	d.see("h1", "Sign in")
	line := b.run(`() => document.querySelector("#log-line").textContent`)
	file := regexp.MustCompile(regexp.QuoteMeta(line) + `.*file\W+?([\w/][^\s"]+)`).FindStringSubmatch(server.Log())
	require.NotNil(t, file, server.Log())
	token, err := os.ReadFile(file[1])
	require.NoError(t, err)
	d.signIn(string(token))

	d.see("h1, .done", "Count your site")
	command := strings.Fields(strings.Replace(b.run(`() => document.querySelector("#command").textContent`), "https://example.com", blog, 1))
	server.AddArgs(command[1:]...)
	require.NoError(t, server.Restart(t.Context()))
	d.seePart("#progress", "3 pages found")
	d.seePart("#found", "2 posts")

	tag.Store(b.run(`() => document.querySelector("#tag").textContent`))
	page, err := b.Browser().Page(proto.TargetCreateTarget{Background: true})
	require.NoError(t, err)
	reader := desk{&tab{page, t}, t}
	visit := func(path string) {
		t.Helper()
		_, err := page.Activate()
		require.NoError(t, err)
		require.NoError(t, reader.load(blog+path))
		reader.until("true", `() => performance.getEntriesByType("resource").some(({ name }) => name.endsWith("/beacon"))`)
		_, err = b.Activate()
		require.NoError(t, err)
	}
	visit("/missing/")
	d.seePart("#unknown-pages li", "404")
	d.seePart("#uncounted", "1 view: The page is no post")
	visit("/old/")
	d.see("#arrived", "1 view counted.")
	d.until("3", `() => document.querySelectorAll(".steps > .done").length`)
	d.press("#finish")
	d.see(postRows, "Coffee", "1")

	moved.Store(true)
	d.goTo("page=pages")
	d.press("#refresh")
	d.confirm("read again")
	d.see("#offers .name", "Coffee leads to Tea")
	d.press("#offers li button")
	d.confirm("goes from 0 to 1")
	d.see("#offers")
}

func TestWelcomePageExplainsASiteThatCannotBeRead(t *testing.T) {
	t.Parallel()
	d, _ := openDesk(t, "about:blank")
	for status, explanation := range map[int]string{http.StatusForbidden: "let the user agent viewrank through", http.StatusOK: "single-page app"} {
		blog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			fmt.Fprint(w, `<!doctype html><title>App</title><div id="app"></div>`)
		}))
		t.Cleanup(blog.Close)
		require.NoError(t, d.load(site.New(t, site.Options{}).Start("--site-url", blog.URL).URL()))
		d.signIn(viewranktest.AdminToken)
		d.seePart("#discovery-problem", explanation)
	}
}
