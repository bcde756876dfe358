//go:build e2e

package browser_test

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/go-rod/rod"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const nodeModules = "../node_modules"

func TestPlaygroundRunsAQueryAndASubscription(t *testing.T) {
	assets, err := filepath.Abs(nodeModules)
	require.NoError(t, err)
	b := open(t, underPrefix(t, start(t, "--demo", "--playground-assets="+assets))+"/playground")

	b.awaitPart(".graphiql-query-editor", "query MostRead")
	b.click(".graphiql-execute-button")
	b.awaitPart(".result-window", `"rank": 1`)

	b.click(".graphiql-tab:last-child .graphiql-tab-button")
	// GraphiQL reads a tab's operation a moment after it shows the tab.
	require.NoError(t, b.Timeout(patience).Wait(rod.Eval(`() => document.querySelector(".CodeMirror").CodeMirror.operationName == "Live"`)))
	b.click(".graphiql-execute-button")
	b.awaitPart(".result-window", `"rankingsChanged": [`)
}

func TestPlaygroundKeepsNoToken(t *testing.T) {
	assets, err := filepath.Abs(nodeModules)
	require.NoError(t, err)
	b := open(t, start(t, "--demo", "--playground-assets="+assets).URL()+"/playground")
	b.awaitPart(".graphiql-query-editor", "query MostRead")
	b.run(`(token) => [...document.querySelectorAll(".graphiql-editor-tool .CodeMirror")].at(-1).CodeMirror.setValue(token)`,
		`{"Authorization": "Bearer not-the-right-token"}`)
	b.click(".graphiql-execute-button")
	b.awaitPart(".result-window", "UNAUTHENTICATED")
	require.NoError(t, b.Timeout(patience).Wait(rod.Eval(`() => "graphiql:tabState" in localStorage`)))
	assert.NotContains(t, b.run(`() => JSON.stringify(localStorage)`), "not-the-right-token")
}

// The CDN serves npm's files, so this makes the test above hold for the default assets too.
func TestPlaygroundsCDNFilesAreTheOnesTested(t *testing.T) {
	_, page := start(t).Get("/playground")
	pins := regexp.MustCompile(`/npm/([\w-]+)@[\d.]+/(\S+)" integrity="sha256-([^"]+)`).FindAllStringSubmatch(html.UnescapeString(page), -1)
	require.Len(t, pins, 4)
	for _, pin := range pins {
		body, err := os.ReadFile(filepath.Join(nodeModules, pin[1], pin[2]))
		require.NoError(t, err)
		sum := sha256.Sum256(body)
		assert.Equal(t, pin[3], base64.StdEncoding.EncodeToString(sum[:]), pin[2])
	}
}
