//go:build e2e

package browser_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/testserver"
)

func TestDashboardFollowsViewsRecordedElsewhere(t *testing.T) {
	server := start(t, "--public=all")
	publish(t, server, "first", "First", 2)
	publish(t, server, "second", "Second", 1)
	b := open(t, underPrefix(t, server)+"/")
	b.await("#board :is(.title, .value)", "First", "2", "Second", "1")
	b.run(`() => document.querySelector("#board button").focus()`)

	record(t, server, "second", 2)
	b.awaitWithin(2*time.Second, "#board :is(.title, .value)", func(c *assert.CollectT, text string) {
		assert.Equal(c, "Second|3|First|2", text)
	})
	b.await(":focus .title", "First")

	server.Kill()
	b.await("#live", "Reconnecting")
	require.NoError(t, server.Start(t.Context()))
	record(t, server, "first", 2)
	b.await("#board :is(.title, .value)", "First", "4", "Second", "3")
	b.await("#live, #problem", "Live")
}

func TestDashboardFiltersAndChartsAndShowsMarkupAsText(t *testing.T) {
	server := start(t, "--public=all")
	publish(t, server, "plain", "Plain", 3)
	publish(t, server, markup, markup, 2, markup)
	b := open(t, server.URL())
	b.await("#board .title", "Plain", markup)
	b.awaitPart("#figures .amount", "5|0|0|5")

	b.click("[value=LAST_30_DAYS]")
	b.run(`() => document.querySelector("select").focus()`)
	require.NoError(t, b.Keyboard.Type(input.ArrowDown))
	b.await("#board :is(.title, .byline)", markup, markup+" · "+markup)
	b.await("#trending .title", markup)

	b.click("#board button")
	b.await("#subject", markup)
	b.await("#about", markup+" · 2 views in all")
	b.run(`() => document.querySelector("#bars").focus()`)
	b.await("#tip b", "2 views so far")
	require.NoError(t, b.Keyboard.Type(input.ArrowLeft))
	b.await("#tip b", "0 views")
	assert.Equal(t, "0", b.run(`() => document.querySelectorAll("main img").length`))

	require.NoError(t, b.Reload())
	b.await("#subject, label:has([name=period]:checked)", markup, "30 days")
	b.resize(320, 640)
	assert.Equal(t, "true", b.run(`() => document.documentElement.scrollWidth <= innerWidth`), "fits a phone")
	b.click("#whole-site")
	b.await("#subject", "Whole site")
}

func TestDashboardsFirstCommandsFillIt(t *testing.T) {
	server := testserver.NewProcess(t, testserver.ProcessOptions{})
	b := open(t, server.URL())
	b.await("h2", "Sign in")
	command := exec.CommandContext(t.Context(), "sh", "-c", b.run(`() => document.querySelector("#sign-in pre").textContent`))
	command.Dir = server.Dir()
	token, err := command.Output()
	require.NoError(t, err)
	b.signIn(strings.TrimSpace(string(token)))
	b.await("h2", "No views yet")
	for i := range 2 {
		command := exec.CommandContext(t.Context(), "sh", "-c", b.run(`(i) => document.querySelectorAll("#welcome pre")[i].textContent`, i))
		command.Dir = server.Dir()
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	b.await("#board :is(.title, .value)", "Hello", "1")
	b.await("#welcome")
}

func (b *tab) signIn(token string) {
	b.t.Helper()
	b.click("#token")
	require.NoError(b.t, b.InsertText(token))
	require.NoError(b.t, b.Keyboard.Type(input.Enter))
}

func TestDashboardAsksAStrangerForAToken(t *testing.T) {
	const token = "the-token-that-reads-figures"
	server := start(t, "--stats-token="+token)
	publish(t, server, "first", "First", 2)
	b := open(t, server.URL())
	b.await("h2, .value, .amount", "Sign in")
	b.signIn("not-the-right-token")
	b.awaitPart("#refusal", "does not open")

	b.signIn(token)
	b.await("#board :is(.title, .value)", "First", "2")
	b.click("[value=WEEK]")
	require.NoError(t, b.Reload())
	b.await("#board :is(.title, .value)", "First", "2")
	assert.NotContains(t, b.run(`() => location.href + document.cookie + JSON.stringify(localStorage)`)+server.Log(), token)

	b.click("#sign-out")
	b.await("h2, .value, .amount", "Sign in")
	assert.Equal(t, "0", b.run(`() => sessionStorage.length`))
}
