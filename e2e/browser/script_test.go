//go:build e2e

package browser_test

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/e2e/site"
)

const (
	ownCount = `<output data-viewrank-count>–</output>`
	totals   = `<output data-viewrank-site="views">–</output><output data-viewrank-site="readers">–</output>`
)

func TestScriptInChromium(t *testing.T) { runPlainCases(t, open(t, "about:blank")) }

func TestScriptInFirefox(t *testing.T) { runPlainCases(t, openFirefox(t)) }

// runPlainCases runs the cases that need no framework.
func runPlainCases(t *testing.T, browser driver) {
	t.Helper()
	for _, c := range []struct {
		name  string
		run   func(*testing.T, *scene)
		flags []string
	}{
		{name: "two requests", run: fullPageMakesTwoRequests},
		{name: "ranks", run: listsShowWithoutNumbers, flags: []string{"--public=ranks"}},
		{name: "many marks", run: manyOrWrongMarksSpareTheOthers},
		{name: "late marks", run: lateMarksAreFilled},
		{name: "slow beacon", run: slowBeaconShowsNoOtherCount},
		{name: "given slugs", run: givenSlugsSurviveBackAndForward},
		{name: "back-forward cache", run: cachedPageIsANewVisit},
		{name: "addresses", run: addressesNameTheirPosts},
		{name: "unknown page", run: unknownPageIsExplained},
		{name: "ignored view", run: ignoredViewIsExplained, flags: []string{"--ignore-addresses=127.0.0.1"}},
		{name: "tags", run: everyKindOfTagWorks},
		{name: "links", run: linksFollowURLAndBase},
		{name: "template", run: templateIsFilledWithText},
		{name: "ignored browser", run: browserIsLeftOutUntilUndone},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, newScene(t, browser, c.flags...)) })
	}
}

func fullPageMakesTwoRequests(t *testing.T, s *scene) {
	s.publish("a", 2)
	s.server.CreatePosts(20)
	record(t, s.server, "post-0", 1)
	var others string
	for i := range 20 {
		others += fmt.Sprintf(`<i data-viewrank-count="/post-%d/">–</i>`, i)
	}
	s.show("/a", scriptTag+ownCount+totals+others+`<ol data-viewrank-top></ol>`)
	s.await("li", "A 3", "Post 0 1")
	s.await("i", strings.Split("1"+strings.Repeat("0", 19), "")...)
	assert.Regexp(t, `^3\|4\|\d$`, s.run(`each("output", "textContent")`))
	s.settle()
	assert.Equal(t, []string{"POST /beacon", "GET /graphql"}, s.sent())
	assert.Equal(t, "0", s.run(`document.cookie.length + localStorage.length + sessionStorage.length`))
	s.assertQuiet()
}

func listsShowWithoutNumbers(t *testing.T, s *scene) {
	s.publish("a", 2)
	s.show("/a", scriptTag+ownCount+totals+`<output data-viewrank-count="a">–</output>
		<ol data-viewrank-top></ol><ol data-viewrank-top="TRENDING"></ol>`)
	s.await("li", "A ", "A ")
	s.await("output", "–", "–", "–", "–")
	assert.Equal(t, []string{"POST /beacon", "GET /graphql"}, s.sent())

	// With no beacon, only a refusal says that numbers are private.
	s.visit("/b#viewrank-ignore")
	s.await("li", "A ", "A ")
	s.assertQuiet()
}

func manyOrWrongMarksSpareTheOthers(t *testing.T, s *scene) {
	s.publish("a", 2)
	var others string
	for i := range 250 {
		others += fmt.Sprintf(`<i data-viewrank-count="%s%d"></i>`, strings.Repeat("书", i/200*30), i)
	}
	s.show("/a", scriptTag+others+`<output data-viewrank-count="/a/"></output><ol data-viewrank-top="FORTNIGHT"></ol><ol data-viewrank-top="DAY"></ol>`)
	s.await("output, li", "3", "A 3")
	s.awaitValue("logged.length", "1")
	assert.Contains(t, s.run("logged"), "FORTNIGHT")
	assert.NotContains(t, s.sent(), "OPTIONS /graphql")
}

func lateMarksAreFilled(t *testing.T, s *scene) {
	s.publish("a", 0)
	s.publish("b", 5, "travel")
	s.show("/a", scriptTag+ownCount)
	s.await("output", "1")
	s.run("document.body.innerHTML = `" + ownCount + `<output data-viewrank-count="b"></output><ol data-viewrank-top><li>Loading</li></ol>` + "`")
	s.await("output, li", "1", "5", "B 5", "A 1")
	s.run(`document.querySelector("ol").dataset.tag = "travel"`)
	s.await("li", "B 5")
	s.run(`document.querySelector("ol").insertAdjacentHTML("beforeend", "<li>Loading</li>…")`)
	s.await("li", "B 5")

	s.run(`(window.reused = document.querySelector("[data-viewrank-count=b]"), delete reused.dataset.viewrankCount, reused.textContent = "Other")`)
	s.await("output", "1", "Other")
	assert.Equal(t, []string{"/a"}, s.recorded("slug"))
}

func slowBeaconShowsNoOtherCount(t *testing.T, s *scene) {
	s.publish("a", 0)
	s.publish("b", 5)
	s.publish("c", 10)
	s.show("/a", scriptTag+ownCount)
	s.await("output", "1")
	release := s.holdBeacons()
	assert.Equal(t, "–", s.run(`(go("/b"), each("output", "textContent"))`))
	s.settle()
	s.await("output", "–")
	s.run(`(go("/c"), viewrank(), window.shown = new Set(),
		new MutationObserver(() => shown.add(each("output", "textContent"))).observe(document, { subtree: true, characterData: true, childList: true }))`)
	release()
	s.await("output", "11")
	s.settle()
	assert.Equal(t, "11", s.run("[...shown]"))
}

func givenSlugsSurviveBackAndForward(t *testing.T, s *scene) {
	s.publish("a", 0)
	s.publish("b", 10)
	s.publish("c", 20)
	s.show("/p/1?utm=x", `<script defer src="SERVER/viewrank.js" data-slug="a"></script>`+ownCount)
	s.await("output", "1")
	for _, step := range [][2]string{
		{`(go("/p/2"), viewrank("b"))`, "11"}, {`go("/c")`, "21"},
		{"history.back()", "12"}, {"history.back()", "2"}, {"history.forward()", "13"},
	} {
		s.run(step[0])
		s.await("output", step[1])
	}
	assert.Equal(t, []string{"a", "b", "/c", "b", "a", "b"}, s.recorded("slug"))
	assert.Equal(t, []string{"/p/1", "/p/2", "", "/p/2", "/p/1", "/p/2"}, s.recorded("page"))
}

func cachedPageIsANewVisit(_ *testing.T, s *scene) {
	s.publish("a", 0)
	s.publish("b", 10)
	s.show("/a", scriptTag+ownCount)
	s.await("output", "1")
	s.run(`window.kept = true`)
	s.visit("/b")
	s.await("output", "11")
	s.run("setTimeout(() => history.back())")
	s.await("output", "2")
	s.awaitValue("window.kept", "true") // so it did come from the cache
}

func addressesNameTheirPosts(t *testing.T, s *scene) {
	s.publish("guide", 10)
	s.publish("faq", 20)
	s.publish("about", 30)
	s.create(site.Vars{"title": "Plain", "externalId": "123"})
	s.show("/#/guide", `<script defer src="SERVER/viewrank.js" data-slug=""></script>`+ownCount)
	s.await("output", "11")
	for _, step := range [][2]string{
		{`location.hash = "!/faq"`, "21"}, {`go("/?utm=x&p=123&secret=y#top")`, "1"},
		{`go("/about.html?p=12x")`, "31"}, {`go("/?page_id=123")`, "2"}, {`go("/about")`, "32"},
	} {
		s.run(step[0])
		s.await("output", step[1])
	}
	s.run(`go("/about?page=2#section")`)
	s.settle()
	assert.Equal(t, []string{"/#/guide", "/#!/faq", "/?p=123", "/about.html", "/?page_id=123", "/about"}, s.recorded("slug"))
}

func unknownPageIsExplained(t *testing.T, s *scene) {
	s.show("/nothing", scriptTag+ownCount+totals)
	s.await("output", "–", "0", "0")
	s.run("viewrank()")
	s.settle()
	assert.Equal(t, "1", s.run("logged.length"))
	assert.Regexp(t, `/nothing .*UNKNOWN_POST.*--site-url.*create the post.*dashboard`, s.run("logged"))
}

func ignoredViewIsExplained(t *testing.T, s *scene) {
	s.publish("a", 0)
	s.show("/a", scriptTag)
	s.awaitValue("logged.length", "1")
	assert.Regexp(t, `/a .*IGNORED.*--site-url.*--ignore-addresses`, s.run("logged"))
}

func everyKindOfTagWorks(t *testing.T, s *scene) {
	s.publish("a", 0)
	_, script := s.server.Get("/viewrank.js")
	hash := sha512.Sum384([]byte(script))
	tags := []string{
		`<div id="viewrank"></div>` + scriptTag,
		`<script src="SERVER/viewrank.js"></script>`,
		`<script async src="SERVER/viewrank.js"></script>`,
		`<script type="module" src="SERVER/viewrank.js"></script>`,
		`<script defer crossorigin integrity="sha384-` + base64.StdEncoding.EncodeToString(hash[:]) + `" src="SERVER/viewrank.js"></script>`,
		`<script defer src="/copy.js" data-server="SERVER"></script>`,
		`<script type="module" src="/copy.js" data-server="SERVER/"></script>`,
		scriptTag + scriptTag,
	}
	for i, tag := range tags {
		s.serve(func(path string) string {
			if path == "/copy.js" {
				return script
			}
			return tag + ownCount
		})
		s.visit("/a")
		s.await("output", fmt.Sprint(i+1))
		s.assertQuiet()
	}
	assert.Len(t, s.sent(), len(tags))
}

func linksFollowURLAndBase(t *testing.T, s *scene) {
	s.create(site.Vars{"title": "A", "slug": "a", "url": "https://example.com/?p=1"})
	record(t, s.server, "a", 2)
	s.publish("/blog/b/", 1)
	s.show("/", scriptTag+`<ol data-viewrank-top data-tag=""></ol><ol data-viewrank-top data-base="/blog"></ol>
		<ol data-viewrank-top data-base="/blog/"></ol><ul data-viewrank-top data-base="javascript:/"></ul>`)
	s.await("ul a", "A", "/BLOG/B/")
	assert.Equal(t, "https://example.com/?p=1|/blog/b/|/blog/a|/blog/b/|/blog/a|/blog/b/||",
		strings.ReplaceAll(s.run(`each("a", "href")`), s.origin, ""))
}

func templateIsFilledWithText(t *testing.T, s *scene) {
	picture := s.server.URL() + "/badge.svg?site=views"
	s.create(site.Vars{"slug": "a", "title": markup, "excerpt": markup, "author": markup, "imageUrl": picture, "publishedAt": "2020-03-04T12:00:00Z"})
	s.create(site.Vars{"slug": "b", "title": "Bare", "publishedAt": "2021-03-04T12:00:00Z"})
	record(t, s.server, "a", 3)
	record(t, s.server, "b", 1)
	s.show("/", snippets(t, s.serverURL, "The script", "Your own markup"))
	s.await("[data-viewrank-field=title]", markup, "Bare")
	s.await("[data-viewrank-field=excerpt]", markup, "")
	s.await("[data-viewrank-field=author]", markup, "")
	s.await("[data-viewrank-field=rank]", "1", "2")
	s.await("[data-viewrank-field=views]", "3", "1")
	assert.Regexp(t, `^3/\d/2020\|3/\d/2021$`, s.run(`each("time", "textContent")`))
	assert.Equal(t, s.origin+"/a|"+s.origin+"/b", s.run(`each("a", "href")`))
	assert.Equal(t, picture, s.run(`[...document.images].map((image) => image.src)`))
}

func browserIsLeftOutUntilUndone(t *testing.T, s *scene) {
	s.publish("a", 5)
	s.publish("b", 10)
	s.show("/a#viewrank-ignore", snippets(t, s.serverURL, "The script", "The site's totals")+ownCount)
	s.await("[role=status]", "viewrank no longer counts this browser. Undo")
	s.await("output, [data-viewrank-site=views]", "15", "5")
	s.visit("/b")
	s.await("output, [role=status]", "10")
	assert.Equal(t, "viewrank-ignore", s.run("Object.keys(localStorage)"))
	assert.Empty(t, s.recorded("slug"))

	s.run(`location.hash = "viewrank-ignore"`)
	s.await("button", "Undo")
	s.run(`click("button")`)
	s.await("[role=status]")
	assert.Equal(t, "0", s.run("localStorage.length + location.hash"))
	s.visit("/a")
	s.await("output", "6")
}
