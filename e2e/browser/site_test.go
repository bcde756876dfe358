//go:build e2e

package browser_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
)

const markup = `<img src=x onerror="document.title='run'"><b>&amp;</b>`

// start runs a server that counts every view, so that one sent twice shows.
func start(t *testing.T, flags ...string) *site.Server {
	t.Helper()
	return site.New(t, site.Options{}).Start(append([]string{"--dedupe-window=0", "--flush-interval=100ms"}, flags...)...)
}

// underPrefix returns the server's URL behind a proxy that serves nothing outside /views/.
func underPrefix(t *testing.T, server *site.Server) string {
	t.Helper()
	target, err := url.Parse(server.URL())
	require.NoError(t, err)
	proxy := httptest.NewServer(http.StripPrefix("/views", httputil.NewSingleHostReverseProxy(target)))
	t.Cleanup(proxy.Close)
	return proxy.URL + "/views"
}

func publish(t *testing.T, server *site.Server, slug, title string, views int, tags ...string) {
	t.Helper()
	server.Admin().Must(t, `mutation($slug: String, $title: String!, $tags: [String!]) {
		createPost(input: {slug: $slug, title: $title, author: $title, tags: $tags}) { id }
	}`, site.Vars{"slug": slug, "title": title, "tags": tags}, nil)
	record(t, server, slug, views)
}

func record(t *testing.T, server *site.Server, slug string, views int) {
	t.Helper()
	for range views {
		server.Anonymous().Must(t, `mutation($slug: String) { recordView(slug: $slug) { status } }`, site.Vars{"slug": slug}, nil)
	}
}

func viewCount(t *testing.T, server *site.Server, slug string) int {
	t.Helper()
	var data struct{ Post struct{ ViewCount int } }
	server.Anonymous().Must(t, `query($slug: String) { post(slug: $slug) { viewCount } }`, site.Vars{"slug": slug}, &data)
	return data.Post.ViewCount
}
