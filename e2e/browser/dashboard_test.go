//go:build e2e

package browser_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

const (
	postRows = "#posts :is(.title, .value)"
	total    = "#views .amount"
)

func TestDashboardOnSQLite(t *testing.T) {
	t.Parallel()
	tour(t, start(t), open(t, "about:blank"))
}

func TestDashboardInFirefox(t *testing.T) {
	t.Parallel()
	tour(t, start(t), openFirefox(t))
}

func TestDashboardOnMySQLWithRedis(t *testing.T) {
	t.Parallel()
	stores := site.Options{
		DatabaseURL: testserver.NewMySQL(t, testserver.MySQLOptions{}).NewDatabase(t),
		RedisURL:    testserver.NewRedis(t, testserver.RedisOptions{}).URL(),
	}
	tour(t, site.New(t, stores).Start("--dedupe-window=0", "--flush-interval=100ms"), open(t, "about:blank"))
}

// tour reads every board and makes every edit, under a path prefix.
func tour(t *testing.T, server *site.Server, browser driver) {
	t.Helper()
	tea := addPost(t, server, site.Vars{"title": "Tea", "author": "Kitchen", "tags": []string{"drinks"}}, 5, 10, 4)
	addPost(t, server, site.Vars{"title": "Trains", "author": "Travel", "tags": []string{"rail"}}, 3, 20, 1)
	record(t, server, "lost", 2)
	d := desk{browser, t}
	require.NoError(t, d.load(underPrefix(t, server)+"/"))
	d.signIn(viewranktest.AdminToken)
	d.see(postRows, "Trains", "24", "Tea", "19")
	d.see("#views .amount, #unknown .value", "43", "2")

	d.fill("#range", "today")
	d.see("#posts :is(.title, .move, .value)", "Tea", "▲ 1", "5", "Trains", "▼ 1", "3")
	d.see("#authors :is(.title, .move), #tags :is(.title, .move)", "Kitchen", "▲ 1", "Travel", "▼ 1", "drinks", "▲ 1", "rail", "▼ 1")
	record(t, server, "trains", 1)
	d.see("#views .amount, #readers .amount, :is(#posts, #authors, #tags) .value", "9", "1", "5", "4", "5", "4", "5", "4")

	d.fill("#range", "")
	d.fill("[name=from]", day(1))
	d.fill("[name=to]", day(1))
	d.press(".days button")
	d.see("#views :is(.amount, .soft)", "30", "+500% vs. day before")
	d.press("#authors li:last-child a")
	d.see("h1, "+total+", "+postRows, "Kitchen", "10", "Tea", "10")
	d.until(fmt.Sprintf("#from=%[1]s&to=%[1]s&author=1", day(1)), `() => location.hash`)
	d.goTo("tag=RAIL&range=all")
	d.see("h1, "+total+", "+postRows, "rail", "25", "Trains", "25")

	d.fill("#search", "TE")
	d.see("#published :is(.title, .value)", "Tea", "19")
	d.press("#published a")
	d.press("#correct")
	d.fill("dialog [name=date]", day(1))
	d.fill("dialog [name=views]", "2")
	d.seePart("#effect", "from 10 to 2")
	assert.Equal(t, 19, viewCount(t, server, "tea"), "nothing changes before it is confirmed")
	d.confirm("count goes from 19 to 11")
	d.see("h1, "+total, "Tea", "11")
	d.press("#listing")
	d.confirm("leaves the boards")
	d.see(".badge, :focus", "Unlisted", "List")

	d.goTo("page=pages")
	d.press("#unknown-pages li button")
	d.fill("dialog [name=title]", "Found")
	d.confirm("without the 2 views")
	record(t, server, "lost", 1)
	assert.Equal(t, 1, viewCount(t, server, "lost"))
	d.see("#unknown-pages .title, #unlisted .title", "Tea")

	d.press("#unlisted a")
	d.press("#merge")
	d.fill("dialog [name=search]", "trains")
	d.see(".picker strong", "Trains")
	d.press(".picker input")
	d.confirm("goes from 25 to 36")
	d.see("h1, "+total, "Trains", "36")
	d.goTo("post=" + tea)
	d.see("h1, .amount", "No such post")
}

func TestDashboardNeverShowsOldNumbersAsNew(t *testing.T) {
	t.Parallel()
	server := start(t, "--public=all")
	addPost(t, server, site.Vars{"title": "Tea"}, 5, 10)
	address, silent := silenceable(t, server)
	d, b := openDesk(t, address)
	b.resize(375, 600)
	d.see(postRows, "Tea", "15")

	d.press("[aria-label=Pause]")
	d.fill("#range", "today")
	d.see("#live, "+postRows, "Paused", "Tea", "5")
	record(t, server, "tea", 1)
	time.Sleep(2500 * time.Millisecond) // more than one refresh
	d.see("#live, "+postRows, "Paused", "Tea", "5")
	d.press("[aria-label=Resume]")
	d.see("#live, "+postRows, "Live", "Tea", "6")

	b.run(`() => scrollTo(0, 700)`)
	silent.Store(true)
	b.awaitWithin(10*time.Second, "#live", func(c *assert.CollectT, text string) { assert.Equal(c, "Reconnecting", text) })
	d.until("true", `() => { const box = document.querySelector("#problem").getBoundingClientRect(); return box.height > 0 && box.top >= 0 && box.bottom < innerHeight }`)
	d.fill("#range", "yesterday")
	d.see(".amount, #posts .value, #left-out .value")
	d.until("700", `() => scrollY`)
	silent.Store(false)
	d.see("#live, #problem, "+postRows, "Live", "", "Tea", "10")
}

func TestDashboardsFiguresAgreeWhileTheyTrail(t *testing.T) {
	t.Parallel()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	server := site.New(t, site.Options{RedisURL: redis.URL()}).Start("--public=all", "--dedupe-window=0", "--flush-interval=3s")
	publish(t, server, "tea", "Tea", 1, "drinks")
	d, b := openDesk(t, server.URL()+"/#range=today")
	const figures = "#views .amount, :is(#posts, #authors, #tags) .value"
	d.see(figures, "1", "1", "1", "1")
	b.run(`(s) => {
		window.seen = new Set();
		const note = () => seen.add([...document.querySelectorAll(s)].map((e) => e.textContent).join(" "));
		new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
		note();
	}`, figures)
	record(t, server, "tea", 1)
	d.see(figures, "2", "2", "2", "2")
	assert.Equal(t, "1 1 1 1,2 2 2 2", b.run(`() => [...seen].join()`))
}

func TestDashboardReachesEveryRowAndKeepsItsPlace(t *testing.T) {
	t.Parallel()
	server := start(t, "--public=all")
	for i := range 130 {
		addPost(t, server, site.Vars{"title": fmt.Sprint("Post ", i+1), "tags": []string{"long"}}, 200-i)
	}
	d, b := openDesk(t, server.URL()+"/#tag=long&rows=100")
	b.resize(375, 600)
	d.see("#posts li:last-child .title", "Post 100")
	place := b.run(`() => { document.querySelector("[aria-label='Next posts']").focus(); return scrollY }`)
	require.NoError(t, b.Keyboard.Type(input.Enter))
	d.see("#posts li:last-child :is(.rank, .title)", "130", "Post 130")
	d.until("Next posts,true,"+place, `() => [document.activeElement.ariaLabel, document.activeElement.ariaDisabled, scrollY]`)
	require.NoError(t, b.Reload())
	d.see("#posts li:first-child .title", "Post 101")

	d.fill("#search", "post")
	d.press("[aria-label='Next page: Published']")
	d.see("#published li:first-child .title", "Post 105")

	d.goTo("tag=long")
	d.see("#posts li:first-child .title", "Post 1")
	b.run(`() => { scrollTo(0, 90); document.querySelector("#whole-site").focus({ preventScroll: true }) }`)
	require.NoError(t, b.Keyboard.Type(input.Enter))
	d.see(":focus, #tags .title", "Whole site", "long")
	d.until("90,", `() => [scrollY, location.hash]`)

	d.press("#history [role=slider]")
	d.see("#history .tip span:first-of-type b", "17,615")
	require.NoError(t, b.Keyboard.Type(input.ArrowLeft))
	d.see("#history .tip span:first-of-type b", "0")

	for _, id := range []string{"999", "0", `"}`} {
		for _, kind := range []string{"post", "author", "tag"} {
			d.goTo(kind + "=" + id)
			d.see("h1, .amount", "No such "+kind)
		}
	}
}

func TestDashboardKeepsUsersTextAsText(t *testing.T) {
	t.Parallel()
	server := start(t, "--public=all")
	arabic := addPost(t, server, site.Vars{"title": "مراجعة", "slug": "مراجعة", "author": "التحرير", "tags": []string{"هواتف", "آيفون Pro", "5G"}}, 3)
	addPost(t, server, site.Vars{"title": markup, "slug": "markup", "author": markup, "tags": []string{markup}}, 2)
	addPost(t, server, site.Vars{"title": `=1+1,"x"`, "slug": "sum", "author": "@desk", "tags": []string{"-1"}}, 1)
	d, b := openDesk(t, server.URL())
	d.see("#posts .title", "مراجعة", markup, `=1+1,"x"`)
	d.see("main img, main bdi *")

	const inOrder = `(s) => {
		const boxes = [...document.querySelectorAll(s)].map((e) => e.getBoundingClientRect());
		return boxes.length + " " + boxes.every((box, i) => i == 0 || boxes[i - 1].right <= box.left);
	}`
	d.until("4 true", inOrder, "#posts li:first-child .byline bdi")

	folder := t.TempDir()
	require.NoError(t, proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllow, DownloadPath: folder}.Call(b.Browser()))
	b.click("#posts [aria-label^=Download]")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		text, err := os.ReadFile(filepath.Join(folder, fmt.Sprintf("viewrank-posts-%s-%s.csv", day(29), day(0))))
		require.NoError(c, err)
		assert.Contains(c, string(text), "\ufeff"+`"rank","prior rank","views","id","title","slug","author","tags"`+"\r\n"+`1,,3,1,"مراجعة"`)
		assert.Contains(c, string(text), `3,,1,3,"'=1+1,""x""","sum","'@desk","'-1"`+"\r\n")
	}, patience, 25*time.Millisecond)

	d.goTo("post=" + arabic)
	d.until("5 true", inOrder, "#about bdi")
}

func TestDashboardAsksAStrangerForAToken(t *testing.T) {
	t.Parallel()
	const token = "the-token-that-reads-figures"
	server := start(t, "--stats-token="+token, "--trusted-proxies=none")
	id := addPost(t, server, site.Vars{"title": "Tea"}, 2)
	d, b := openDesk(t, server.URL())
	d.see("h1, .value, .amount", "Sign in")
	d.signIn("not-the-right-token")
	d.seePart("#refusal", "does not open")

	d.signIn(token)
	d.see("#proxy, "+postRows, "Tea", "2")
	forwarded := &site.Client{URL: server.URL(), Header: http.Header{"X-Forwarded-For": {"203.0.113.7"}}}
	forwarded.Must(t, `mutation { recordView(slug: "tea") { status } }`, nil, nil)
	d.seePart("#proxy", "127.0.0.1")
	d.goTo("post=" + id)
	require.NoError(t, b.Reload())
	d.see("h1, #manage, "+total, "Tea", "3")
	assert.NotContains(t, b.run(`() => location.href + document.cookie + JSON.stringify(localStorage)`)+server.Log(), token)

	d.press("#account")
	d.see("h1, .value, .amount", "Sign in")
	assert.Equal(t, "0", b.run(`() => sessionStorage.length`))
}

func TestDashboardIsAccessibleAndFitsAPhone(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
	require.NoError(t, err, "run npm ci in e2e")
	d, b := openDesk(t, start(t, "--demo").URL())
	_, err = proto.RuntimeEvaluate{Expression: string(axe)}.Call(b)
	require.NoError(t, err)
	check := func(ready string) {
		t.Helper()
		d.until("true", `(s) => document.querySelector(s) != null && !document.querySelector(".loading")`, ready)
		for scheme, width := range map[string]int{"light": 1440, "dark": 375} {
			b.resize(width, 900)
			require.NoError(t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}.Call(b))
			assert.Empty(t, b.run(`async () => (await axe.run({ resultTypes: ["violations"] })).violations
				.filter(({ impact }) => impact == "serious" || impact == "critical")
				.map(({ id, nodes }) => id + ": " + nodes[0].html + nodes[0].failureSummary).join("\n")`), "%s, %s", ready, scheme)
			assert.Equal(t, "true", b.run(`() => document.documentElement.scrollWidth <= innerWidth`), "%s at %d px", ready, width)
		}
	}
	check("#left-out .value")
	d.goTo("rows=100&from=1990-01-01&to=2999-01-01")
	d.seePart("#history", "over 3,660 days")
	d.press("#account")
	check("#token")
	d.signIn(viewranktest.AdminToken)
	d.goTo("page=pages")
	check("#unknown-pages li")
	d.goTo("page=setup")
	check("#finish")
	d.goTo(fmt.Sprintf("post=1&from=%s&to=%s", day(40), day(10)))
	check("#manage")
	d.press("#merge")
	d.press(".picker input")
	check("#effect p")
}
