//go:build e2e

package browser_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every app has the pages a and b, a page named that gives the slug c, and a page plain with no marks.
// React and Vue render their marks late, and use the same elements for plain.

const reactApp = scriptTag + `<div id="app"></div><script>
	const { createElement: h, useEffect, useState } = React;
	const { BrowserRouter, Link, Route, Routes, useParams } = ReactRouterDOM;
	function Page() {
		const { name } = useParams();
		const [ready, setReady] = useState(false);
		useEffect(() => void setTimeout(setReady, 200, true), []);
		useEffect(() => void (name == "named" && viewrank("c")), [name]);
		const mark = name == "plain" ? undefined : "";
		return h("main", null,
			h("h1", null, name),
			["a", "b", "named", "plain"].map((to) => h(Link, { key: to, id: to, to: "/" + to }, to)),
			ready && h("output", { "data-viewrank-count": mark }, "–", name == "a" && h("progress")),
			ready && h("ol", { "data-viewrank-top": mark, "data-limit": 1 }, name == "a" && h("li", null, "Loading")));
	}
	ReactDOM.createRoot(app).render(h(BrowserRouter, null, h(Routes, null, h(Route, { path: ":name", element: h(Page) }))));
</script>`

const vueApp = scriptTag + `<div id="app"></div><script>
	const Page = {
		props: ["name"],
		data: () => ({ ready: false }),
		computed: { mark() { return this.name == "plain" ? null : "" } },
		watch: { name(name) { if (name == "named") viewrank("c") } },
		mounted() { setTimeout(() => (this.ready = true), 200) },
		template: '<h1>{{ name }}</h1>' +
			'<router-link v-for="to in [\'a\', \'b\', \'named\', \'plain\']" :id="to" :to="to">{{ to }}</router-link>' +
			'<output v-if="ready" :data-viewrank-count="mark">–</output>' +
			'<ol v-if="ready" :data-viewrank-top="mark" data-limit="1"><li v-if="name == \'a\'">Loading</li></ol>',
	};
	const router = VueRouter.createRouter({ history: VueRouter.HISTORY(), routes: [{ path: "/:name", component: Page, props: true }] });
	Vue.createApp({ template: "<router-view />" }).use(router).mount("#app");
</script>`

// renderedPage is a page for a router that fetches HTML. Each brings its own tag.
func renderedPage(path string) string {
	name, tag, marks := path[1:], scriptTag, ownCount+`<ol data-viewrank-top data-limit="1"></ol>`
	switch name {
	case "named":
		tag = strings.Replace(tag, "defer", `defer data-slug="c"`, 1)
	case "plain":
		marks = `<output>–</output>`
	}
	return `<body><main id="swup"><h1>` + name + `</h1>` + marks + tag + `</main>
		<a id="a" href="/a">a</a><a id="b" href="/b">b</a><a id="named" href="/named">named</a><a id="plain" href="/plain">plain</a>`
}

func libraries(t *testing.T, files ...string) (html string) {
	t.Helper()
	for _, file := range files {
		_, err := os.Stat(filepath.Join(nodeModules, file))
		require.NoError(t, err, "run npm ci in e2e")
		html += `<script src="/npm/` + file + `"></script>`
	}
	return html
}

func TestScriptFollowsRouters(t *testing.T) {
	react := libraries(t, "react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js", "@remix-run/router/dist/router.umd.min.js",
		"react-router/dist/umd/react-router.production.min.js", "react-router-dom/dist/umd/react-router-dom.production.min.js")
	vue := libraries(t, "vue/dist/vue.global.prod.js", "vue-router/dist/vue-router.global.prod.js")
	turbo := libraries(t, "@hotwired/turbo/dist/turbo.es2017-umd.js")
	swup := libraries(t, "swup/dist/Swup.umd.js") +
		`<script>addEventListener("DOMContentLoaded", () => new Swup({ animationSelector: false }))</script>`
	browser := open(t, "about:blank")
	for _, app := range []struct {
		name, root string
		page       func(path string) string
	}{
		{"React Router", "/", func(string) string { return react + reactApp }},
		{"Vue Router with history", "/", func(string) string { return vue + strings.Replace(vueApp, "HISTORY", "createWebHistory", 1) }},
		{"Vue Router with hashes", "/#/", func(string) string { return vue + strings.Replace(vueApp, "HISTORY", "createWebHashHistory", 1) }},
		{"Turbo", "/", func(path string) string { return turbo + renderedPage(path) }},
		{"swup", "/", func(path string) string { return swup + renderedPage(path) }},
	} {
		t.Run(app.name, func(t *testing.T) {
			s := newScene(t, browser)
			s.publish("a", 0)
			s.publish("b", 10)
			s.publish("c", 20)
			s.publish("plain", 0)
			s.serve(app.page)
			s.visit(app.root + "a")
			const shown = "h1, output, li > a, li:not(:has(a))"
			s.await(shown, "a", "1", "C")
			s.run("window.sameDocument = true")

			release := s.holdBeacons()
			s.run(`click("#b")`)
			s.await("h1", "b")
			assert.Equal(t, "–", s.run(`each("output", "textContent")`))
			release()
			s.await(shown, "b", "11", "C")

			s.run(`click("#named")`)
			s.await(shown, "named", "21", "C")
			s.run(`click("#a")`)
			s.await(shown, "a", "2", "C")
			s.run("history.back()")
			s.await(shown, "named", "22", "C")
			s.run("history.back()")
			s.await(shown, "b", "12", "C")
			s.run("history.forward()")
			s.await(shown, "named", "23", "C")
			s.run(`click("#plain")`)
			s.await(shown, "plain", "–")

			s.settle()
			// The path may go first where a router is slow to give the slug.
			views := slices.DeleteFunc(s.recorded("slug"), func(slug string) bool { return slug == app.root+"named" })
			assert.Equal(t, strings.ReplaceAll("/a /b c /a c /b c /plain", "/", app.root), strings.Join(views, " "))
			assert.Equal(t, "true", s.run("window.sameDocument"))
			assert.Empty(t, s.run(`logged.filter((line) => !/named was not counted/.test(line))`))
		})
	}
}
