//go:build e2e

package discover_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

var wholeSitemap = flag.Int("pages", 1000, "the pages that TestASitemapIsWorkedThrough reads")

// web is a site of numbered pages that notes each request.
type web struct {
	*httptest.Server
	pages   atomic.Int64
	anyPath bool // is answered 200

	mu             sync.Mutex
	paths          []string
	times          []time.Time
	open, mostOpen int
}

func newWeb(t *testing.T, pages int, anyPath bool) *web {
	t.Helper()
	w := &web{anyPath: anyPath}
	w.pages.Store(int64(pages))
	w.Server = httptest.NewServer(w)
	t.Cleanup(w.Close)
	return w
}

func (w *web) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	w.paths, w.times, w.open = append(w.paths, r.URL.Path), append(w.times, time.Now()), w.open+1
	w.mostOpen = max(w.mostOpen, w.open)
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.open--
	}()
	var number int64
	_, unknown := fmt.Sscanf(r.URL.Path, "/post/%d/", &number)
	switch out.Header().Set("Content-Type", "text/html"); {
	case r.URL.Path == "/sitemap.xml":
		fmt.Fprint(out, "<urlset>")
		for i := range w.pages.Load() {
			fmt.Fprintf(out, "<url><loc>%s/post/%d/</loc><lastmod>2027-01-01</lastmod></url>", w.URL, i)
		}
		fmt.Fprint(out, "</urlset>")
	case unknown == nil && number < w.pages.Load():
		fmt.Fprintf(out, "<title>Post %d</title>", number) //nolint:gosec // A number.
	case w.anyPath || r.URL.Path == "/":
		fmt.Fprint(out, "<title>Site</title>")
	default:
		http.NotFound(out, r)
	}
}

// requests returns the paths and times of the requests that start with prefix.
func (w *web) requests(prefix string) (paths []string, times []time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, path := range w.paths {
		if strings.HasPrefix(path, prefix) {
			paths, times = append(paths, path), append(times, w.times[i])
		}
	}
	return paths, times
}

// assertRate allows a tenth of a second for a request to reach a busy machine.
func (w *web) assertRate(t *testing.T, prefix string, most int, per time.Duration) {
	t.Helper()
	_, times := w.requests(prefix)
	for i := most; i < len(times); i++ {
		assert.GreaterOrEqual(t, times[i].Sub(times[i-most]), per-100*time.Millisecond, "requests for %s", prefix)
	}
}

func recordView(ctx context.Context, server *site.Server, address, slug string) error {
	client := &site.Client{URL: server.URL(), Header: http.Header{"X-Forwarded-For": {address}}}
	return client.Query(ctx, `mutation($slug: String) { recordView(slug: $slug) { status } }`, site.Vars{"slug": slug}, nil)
}

// awaitCounted waits until a page is published with a view.
func awaitCounted(t *testing.T, server *site.Server, slug string) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		var data struct {
			Post struct {
				Status    string
				ViewCount int
			}
		}
		server.Anonymous().Must(t, `query($slug: String) { post(slug: $slug) { status viewCount } }`, site.Vars{"slug": slug}, &data)
		if data.Post.Status == "PUBLISHED" && data.Post.ViewCount == 1 {
			return
		}
		require.True(t, time.Now().Before(deadline), "%s is %+v", slug, data.Post)
	}
}

func TestInventedPaths(t *testing.T) {
	t.Parallel()
	var sites sync.WaitGroup // most of the time is spent waiting, so they do not queue for a core
	for name, anyPath := range map[string]bool{"404": false, "200": true} {
		sites.Go(func() { t.Run(name, func(t *testing.T) { inventPaths(t, newWeb(t, 3, anyPath)) }) })
	}
	sites.Wait()
}

func inventPaths(t *testing.T, w *web) {
	server := site.New(t, site.Options{}).Start("--site-url", w.URL)
	require.NoError(t, recordView(t.Context(), server, "198.51.100.1", "/post/2/"))
	awaitCounted(t, server, "/post/2/")
	var viewed time.Time
	site.Concurrently(t, 100_000, 4, func(ctx context.Context, i int) error {
		if i == 10_000 {
			w.pages.Add(1)
			viewed = time.Now()
			if err := recordView(ctx, server, "198.51.100.1", "/post/3/"); err != nil {
				return err
			}
		}
		return recordView(ctx, server, "203.0.113.1", fmt.Sprint("/invented/", i))
	})
	awaitCounted(t, server, "/post/3/")

	var data struct{ Listed, Unlisted struct{ TotalCount int } }
	server.Admin().Must(t, `{ listed: posts { totalCount } unlisted: posts(status: UNLISTED) { totalCount } }`, nil, &data)
	assert.Equal(t, []int{4, 1}, []int{data.Listed.TotalCount, data.Unlisted.TotalCount})
	w.assertRate(t, "/", 5, time.Second)
	w.assertRate(t, "/invented/", 1, time.Second)
	w.assertRate(t, "/sitemap.xml", 1, 58*time.Second)
	assert.LessOrEqual(t, w.mostOpen, 2)
	invented, _ := w.requests("/invented/")
	_, read := w.requests("/post/3/")
	_, surveys := w.requests("/sitemap.xml")
	assert.Len(t, surveys, 2, "the first survey that is allowed finds the page")
	t.Logf("%d invented paths were fetched; the real page was read after %.1f s, and as a named page after %.1f s; RSS %.0f MB",
		len(invented), read[0].Sub(viewed).Seconds(), read[len(read)-1].Sub(viewed).Seconds(), server.Metrics()["process_resident_memory_bytes"]/1e6)
}

func TestALargeSitemapResumesAndViewedPagesGoFirst(t *testing.T) {
	t.Parallel()
	w := newWeb(t, 50_000, false)
	server := site.New(t, site.Options{DatabaseURL: testserver.NewMySQL(t, testserver.MySQLOptions{}).NewDatabase(t)}).Start("--site-url", w.URL)
	read := func() []string {
		paths, _ := w.requests("/post/")
		return paths
	}
	require.Eventually(t, func() bool { return len(read()) >= 8 }, 90*time.Second, 50*time.Millisecond)
	t.Logf("RSS %.0f MB", server.Metrics()["process_resident_memory_bytes"]/1e6)
	require.NoError(t, server.Stop(t.Context()))
	before := len(read())
	require.NoError(t, server.Start(t.Context()))
	require.Eventually(t, func() bool { return len(read()) >= before+3 }, 90*time.Second, 50*time.Millisecond)
	assert.NotContains(t, read()[before:], "/post/0/")

	require.NoError(t, recordView(t.Context(), server, "198.51.100.1", "/post/49999/"))
	awaitCounted(t, server, "/post/49999/")
	assert.Less(t, len(read()), before+30)
	w.assertRate(t, "/post/", 5, time.Second)
}

// TestASitemapIsWorkedThrough runs in process, without the pace that would make 50,000 pages take three hours.
func TestASitemapIsWorkedThrough(t *testing.T) {
	t.Parallel()
	w := newWeb(t, *wholeSitemap, false)
	server := viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--site-url="+w.URL))
	server.Flush()
	assert.JSONEq(t, fmt.Sprintf(`{"posts": {"totalCount": %d}}`, *wholeSitemap), server.Admin().Must(`{ posts { totalCount } }`, nil, nil))
	paths, _ := w.requests("/post/")
	assert.Len(t, paths, *wholeSitemap, "each once")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	t.Logf("%d MB from the system, with the site", memory.Sys/1e6)
}
