//go:build e2e

package browser_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// snippets returns the guide's HTML under each of the headings, pointed at server.
func snippets(t *testing.T, server string, headings ...string) (html string) {
	t.Helper()
	guide, err := os.ReadFile("../../docs/embedding.md")
	require.NoError(t, err)
	for _, heading := range headings {
		match := regexp.MustCompile("(?s)# " + heading + "\n.*?```html\n(.*?)```").FindSubmatch(guide)
		require.NotNil(t, match, heading)
		html += strings.ReplaceAll(string(match[1]), "https://views.example.com", server)
	}
	return html
}

// blog serves body at every path of an origin of its own.
func blog(t *testing.T, body string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><meta charset="utf-8"><body>`+body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestScriptCountsPagesOfAnotherOrigin(t *testing.T) {
	server := start(t)
	publish(t, server, "读书", "Reading", 0)
	publish(t, server, "/2027/second/", "Second", 10)
	publish(t, server, "night-trains", "Night trains", 20)
	b := open(t, blog(t, snippets(t, underPrefix(t, server), "The script", "Counts", "Client-side navigation"))+"/读书/?utm_source=x")
	b.await("span", "1", "20")

	b.run(`() => { history.replaceState(null, "", "?page=2#top"); viewrank() }`)
	b.run(`() => history.pushState(null, "", "/2027/second")`)
	b.await("span", "11", "20")
	b.run(`() => history.back()`)
	b.await("span", "2", "20")
	b.click("button")
	b.await("span", "21", "21")
	b.run(`() => history.pushState(null, "", "/about")`)
	b.await("span", "–", "21")

	assert.Equal(t, 2, viewCount(t, server, "读书"))
	assert.Equal(t, 11, viewCount(t, server, "2027/second"))
	assert.Equal(t, "0", b.run(`() => document.cookie.length + localStorage.length + sessionStorage.length`))
}

func TestScriptPrefersDataSlugAndWaitsOutAPrerender(t *testing.T) {
	server := start(t)
	publish(t, server, "night-trains", "Night trains", 0)
	publish(t, server, "path", "Path", 5)
	// The page only claims to be prerendered, and notes what the script sends.
	const prerendered = `<script>
		Object.defineProperty(document, "prerendering", { value: true, writable: true });
		const send = fetch;
		window.sent = 0;
		window.fetch = (...args) => (sent++, send(...args));
	</script>`
	b := open(t, blog(t, prerendered+snippets(t, server.URL(), "A slug that is not the path", "Counts"))+"/path")
	assert.Equal(t, "function 0", b.run(`() => typeof viewrank + " " + sent`))

	b.run(`() => { document.prerendering = false; document.dispatchEvent(new Event("prerenderingchange")) }`)
	b.await("span", "1", "1")
	assert.Equal(t, 5, viewCount(t, server, "path"))
}

func TestScriptListsTitlesAsTextAndLinksWithinTheSite(t *testing.T) {
	server := start(t)
	publish(t, server, "untagged", "Untagged", 5)
	publish(t, server, "javascript:void(0)", markup, 4, "travel")
	publish(t, server, "//other.example/a", "Slashes", 3, "travel")
	publish(t, server, `\other.example`, "Backslash", 2, "travel")
	publish(t, server, "last", "Last", 1, "travel")
	origin := blog(t, snippets(t, server.URL(), "The script", "Most read", "Counts")+`<ul data-viewrank-top></ul>`)
	b := open(t, origin)

	b.await("ol li", markup+" 4", "Slashes 3", "Backslash 2")
	b.await("ul span", "5", "4", "3", "2", "1")
	b.await("p span", "–", "–")
	assert.Equal(t, "0", b.run(`() => document.querySelectorAll("img, b").length`))
	assert.Equal(t, origin+"/blog/other.example/a", b.run(`() => document.links[1].href`))
	assert.Equal(t, origin, b.run(`() => [...new Set([...document.links].map((link) => link.origin))].join()`))
}

func TestBeaconAndBadgeSnippets(t *testing.T) {
	server := start(t)
	publish(t, server, "night-trains", "Night trains", 0)
	b := open(t, blog(t, snippets(t, server.URL(), "The beacon", "The badge")))
	assert.Equal(t, "20", b.run(`() => document.images[0].naturalHeight`))
	for deadline := time.Now().Add(patience); viewCount(t, server, "night-trains") == 0 && time.Now().Before(deadline); {
		time.Sleep(25 * time.Millisecond)
	}
	b.visit(b.run(`() => document.images[0].src`))
	b.await("text", "reads", "1")
}

func TestScriptListsWithoutNumbersWhereTheyArePrivate(t *testing.T) {
	server := start(t, "--public=ranks")
	publish(t, server, "night-trains", "Night trains", 2, "travel")
	b := open(t, blog(t, snippets(t, server.URL(), "The script", "Most read", "Counts"))+"/night-trains")
	b.await("ol li", "Night trains ")
	b.await("p span", "–", "–")
}
