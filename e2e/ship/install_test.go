//go:build e2e

package ship_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s %v:\n%s%s", program, args, output, &stderr)
	return strings.TrimSpace(string(output))
}

// clone returns a copy of the last commit, so that nothing uncommitted can help the build.
func clone(t *testing.T) string {
	dir := t.TempDir()
	run(t, dir, nil, "git", "clone", "--quiet", "file://"+run(t, ".", nil, "git", "rev-parse", "--show-toplevel"), ".")
	return dir
}

// blog serves a home page that links to one article.
func blog(t *testing.T) string {
	mux := http.NewServeMux()
	for path, page := range map[string]string{"/{$}": `<title>Home</title><a href="/hello">Hello</a>`, "/hello": `<title>Hello</title>`} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>"+page) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// runsTheMainJob finds a site's post, and counts and ranks its first view, in a folder that holds nothing else.
func runsTheMainJob(t *testing.T, program string) {
	server := testserver.NewProcess(t, testserver.ProcessOptions{Program: program, Args: []string{zone, "--site-url", blog(t)}})
	token, err := os.ReadFile(filepath.Join(server.Dir(), "data", "admin-token"))
	require.NoError(t, err)
	admin := site.Client{URL: server.URL(), Header: http.Header{"Authorization": {"Bearer " + strings.TrimSpace(string(token))}}}
	admin.Must(t, `{ site { discovery { pages } } }`, nil, nil)
	visitor := site.Client{URL: server.URL(), Header: http.Header{}}
	visitor.Must(t, `mutation { recordView(slug: "hello") { status } }`, nil, nil)
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		var board json.RawMessage
		assert.NoError(c, visitor.Query(t.Context(), `{ rankings(period: ALL_TIME) { views post { title } } }`, nil, &board))
		assert.JSONEq(c, `{"rankings":[{"views":1,"post":{"title":"Hello"}}]}`, string(board))
	}, 90*time.Second, 200*time.Millisecond)

	asInTheImage := strings.Replace(server.Addr(), "127.0.0.1", "0.0.0.0", 1)
	run(t, server.Dir(), nil, program, "health", "--listen", asInTheImage)
	require.NoError(t, server.Stop(t.Context()))
	assert.Error(t, exec.CommandContext(t.Context(), program, "health", "--listen", asInTheImage).Run())
}

func TestInstallFromAClone(t *testing.T) {
	source, bin := clone(t), t.TempDir()
	var module struct{ Replace []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(run(t, source, nil, "go", "mod", "edit", "-json")), &module))
	assert.Empty(t, module.Replace)

	run(t, source, []string{"GOBIN=" + bin, "CGO_ENABLED=0"}, "go", "install", "-trimpath", ".")
	require.NoError(t, os.RemoveAll(source))
	runsTheMainJob(t, filepath.Join(bin, "viewrank"))
}

func TestInstallFromAnArchive(t *testing.T) {
	source, unpacked := clone(t), t.TempDir()
	run(t, source, nil, "git", "tag", "--force", "v99.0.0")
	path := filepath.Join(source, ".goreleaser.yaml")
	config, err := os.ReadFile(path)
	require.NoError(t, err)
	platform := runtime.GOOS + "_" + runtime.GOARCH
	require.Contains(t, string(config), platform)
	require.NoError(t, os.WriteFile(path, regexp.MustCompile(`targets: \[.*\]`).ReplaceAll(config, []byte("targets: ["+platform+"]")), 0o600))
	run(t, source, nil, goreleaser(t), "release", "--skip=validate,publish")

	run(t, unpacked, nil, "tar", "-xzf", filepath.Join(source, "dist", "viewrank_99.0.0_"+platform+".tar.gz"))
	require.NoError(t, os.RemoveAll(source))
	assert.FileExists(t, filepath.Join(unpacked, "LICENSE"))
	program := filepath.Join(unpacked, "viewrank")
	assert.Equal(t, "viewrank 99.0.0", run(t, unpacked, nil, program, "--version"))
	runsTheMainJob(t, program)
}

func goreleaser(t *testing.T) string {
	if path, err := exec.LookPath("goreleaser"); err == nil {
		return path
	}
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	path := filepath.Join(cache, "viewrank", "goreleaser", "bin", "goreleaser")
	require.FileExists(t, path, "goreleaser is not installed: run .ci/install")
	return path
}
