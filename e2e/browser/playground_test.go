//go:build e2e

package browser_test

import (
	"testing"

	"github.com/go-rod/rod"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const nodeModules = "../node_modules"

func TestPlaygroundRunsAQueryAndASubscription(t *testing.T) {
	t.Parallel()
	b := open(t, underPrefix(t, start(t, "--demo"))+"/playground/")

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
	t.Parallel()
	b := open(t, start(t, "--demo").URL()+"/playground")
	b.awaitPart(".graphiql-query-editor", "query MostRead")
	b.run(`(token) => [...document.querySelectorAll(".graphiql-editor-tool .CodeMirror")].at(-1).CodeMirror.setValue(token)`,
		`{"Authorization": "Bearer not-the-right-token"}`)
	b.click(".graphiql-execute-button")
	b.awaitPart(".result-window", "UNAUTHENTICATED")
	require.NoError(t, b.Timeout(patience).Wait(rod.Eval(`() => "graphiql:tabState" in localStorage`)))
	assert.NotContains(t, b.run(`() => JSON.stringify(localStorage)`), "not-the-right-token")
}
