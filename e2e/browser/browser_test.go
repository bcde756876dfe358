//go:build e2e

// Package browser_test drives the dashboard, the playground and the script in real Chromium.
package browser_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	patience = 30 * time.Second
	// Chromium's headless agent would be left out as a bot.
	readerAgent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)

// tab is a page in a Chromium of its own, which reaches nothing but loopback.
type tab struct {
	*rod.Page
	t *testing.T
}

func open(t *testing.T, url string) *tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	require.NoError(t, err, "the browser tests need chromium on PATH")
	chromium := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Set("lang", "en-US").
		Set("user-agent", readerAgent).Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	control, err := chromium.Launch()
	require.NoError(t, err)
	browser := rod.New().ControlURL(control).NoDefaultDevice()
	t.Cleanup(func() {
		if browser.Close() != nil {
			chromium.Kill()
		}
		chromium.Cleanup()
	})
	require.NoError(t, browser.Connect())
	page, err := browser.Page(proto.TargetCreateTarget{})
	require.NoError(t, err)
	b := &tab{page, t}
	b.resize(1280, 900)
	b.visit(url)
	return b
}

func (b *tab) visit(url string) {
	b.t.Helper()
	require.NoError(b.t, b.Timeout(patience).Navigate(url))
	require.NoError(b.t, b.Timeout(patience).WaitLoad())
}

func (b *tab) resize(width, height int) {
	b.t.Helper()
	require.NoError(b.t, b.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height}))
}

// run calls a JavaScript function, and returns its result as text.
func (b *tab) run(function string, args ...any) string {
	b.t.Helper()
	result, err := b.Timeout(patience).Eval(function, args...)
	require.NoError(b.t, err)
	return result.Value.String()
}

func (b *tab) click(selector string) {
	b.t.Helper()
	element, err := b.Timeout(patience).Element(selector)
	require.NoError(b.t, err, selector)
	require.NoError(b.t, element.Click(proto.InputMouseButtonLeft, 1), selector)
}

// await waits until the texts of the visible elements that match are these.
func (b *tab) await(selector string, want ...string) {
	b.t.Helper()
	b.awaitWithin(patience, selector, func(c *assert.CollectT, text string) { assert.Equal(c, strings.Join(want, "|"), text) })
}

// awaitPart waits until part is in the text of the visible elements that match.
func (b *tab) awaitPart(selector, part string) {
	b.t.Helper()
	b.awaitWithin(patience, selector, func(c *assert.CollectT, text string) { assert.Contains(c, text, part) })
}

func (b *tab) awaitWithin(limit time.Duration, selector string, check func(*assert.CollectT, string)) {
	b.t.Helper()
	require.EventuallyWithT(b.t, func(c *assert.CollectT) {
		texts, err := b.Eval(`(s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility()).map((e) => e.textContent).join("|")`, selector)
		require.NoError(c, err)
		check(c, texts.Value.Str())
	}, limit, 25*time.Millisecond, selector)
}
