//go:build e2e

package browser_test

import (
	"os/exec"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/testserver"
)

func TestDashboardFollowsViewsRecordedElsewhere(t *testing.T) {
	server := start(t)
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
	server := start(t)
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
	b.await("h2", "No views yet")
	for i := range 2 {
		command := exec.CommandContext(t.Context(), "sh", "-c", b.run(`(i) => document.querySelectorAll("pre")[i].textContent`, i))
		command.Dir = server.Dir()
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	b.await("#board :is(.title, .value)", "Hello", "1")
	b.await("#welcome")
}
