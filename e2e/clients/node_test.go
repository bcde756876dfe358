//go:build e2e

package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/viewranktest"
)

var snippetPattern = regexp.MustCompile("(?s)```[jt]s\n(.*?)```")

// newProject returns a folder with testdata, the npm packages, and the guide's snippets pointed at a server.
func newProject(t *testing.T, server *site.Server) (dir string, snippets []string) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	modules, err := filepath.Abs("../node_modules")
	require.NoError(t, err)
	require.DirExists(t, modules, "run npm ci in e2e")
	require.NoError(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))

	guide, err := os.ReadFile("../../docs/frontend.md")
	require.NoError(t, err)
	for _, match := range snippetPattern.FindAllStringSubmatch(string(guide), -1) {
		heading, _, _ := strings.Cut(match[1], "\n")
		name := strings.TrimPrefix(heading, "// ")
		code := strings.ReplaceAll(match[1], "localhost:8080", server.Addr())
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(code), 0o600))
		snippets = append(snippets, name)
	}
	return dir, snippets
}

func node(t *testing.T, server *site.Server, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "node", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "API="+server.URL()+"/graphql", "RESTART="+restarter(t, server),
		"VIEWRANK_ADMIN_TOKEN="+viewranktest.AdminToken, "VIEWRANK_SERVER_TOKEN="+viewranktest.ServerToken)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	if len(output) > 0 {
		t.Logf("%s", output)
	}
}

// Each snippet x.js of the guide must have a testdata/x.check.js.
func TestFrontendGuide(t *testing.T) {
	_, snippets := newProject(t, site.New(t, site.Options{}).Start())
	require.NotEmpty(t, snippets)
	for _, name := range snippets {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := site.New(t, site.Options{Flags: []string{"--rate-limit=600/1m"}}).Start()
			server.CreatePosts(2)
			dir, _ := newProject(t, server)
			node(t, server, dir, "--import=./setup.js", strings.TrimSuffix(name, filepath.Ext(name))+".check.js")
		})
	}
}

func TestGraphQLOverHTTPAudits(t *testing.T) {
	t.Parallel()
	server := site.New(t, site.Options{}).Start()
	dir, _ := newProject(t, server)
	node(t, server, dir, "audits.js")
}

func TestIntrospectionAsGraphiQLDoesIt(t *testing.T) {
	t.Parallel()
	server := site.New(t, site.Options{}).Start()
	dir, _ := newProject(t, server)
	node(t, server, dir, "--import=./setup.js", "introspection.js")
}
