//go:build e2e && linux

package faults_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

// noRoom stands for a full disk, with no need to mount one. SQLite cannot write past
// this size in any file, while a small backup and a log still fit.
const noRoom = "--fsize=16384:"

func TestAFullDiskShowsAndClears(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, site.Options{}, 1, countEveryView)
	server := tr.servers[0]
	limit := func(size string) {
		require.NoError(t, exec.CommandContext(t.Context(), "prlimit", fmt.Sprint("--pid=", server.PID()), size).Run())
	}
	ready := func() bool {
		status, _ := server.Get("/readyz")
		return status == http.StatusOK
	}
	for name, write := range map[string]func(){
		"views": func() { tr.send(10, server) },
		// Nothing sends this one again, so only the server's own probe can end the fault.
		"one change": func() {
			response, err := server.Admin().Do(t.Context(), `mutation { createSale(input: {title: "Mugs", stock: 5}) { id } }`, nil)
			require.NoError(t, err)
			assert.Equal(t, "UNAVAILABLE", response.Code())
		},
	} {
		limit(noRoom)
		write()
		assert.False(t, ready(), name)
		assert.InDelta(t, 1, server.Metrics()["viewrank_database_unwritable"], 0, name)

		limit("--fsize=unlimited:")
		tr.await("the fault to clear", ready)
		assert.Zero(t, server.Metrics()["viewrank_database_unwritable"], name)
	}
	tr.assertAllAnswered()
	tr.assertExact()
}

func TestCopyingFromABadDisk(t *testing.T) {
	t.Parallel()
	for fault, confine := range map[string]func(*testing.T, string, *exec.Cmd){"full": onFullDisk, "read-only": onReadOnlyDisk} {
		for _, state := range []string{"stopped", "killed"} {
			t.Run(fault+" and "+state, func(t *testing.T) {
				t.Parallel()
				dir := openFolder(t)
				data, file := filepath.Join(dir, "data"), filepath.Join(dir, "site.backup")
				s := site.New(t, site.Options{Flags: []string{"--data-dir", data, neverFlush}})
				server := s.Start()
				views := &load{t: t, ids: server.CreatePosts(posts)}
				views.send(100, server)
				if state == "stopped" {
					require.NoError(t, server.Stop(t.Context()))
				} else {
					// The views are only in SQLite's log, whose index must be made again.
					server.Kill()
					require.NoError(t, os.Remove(filepath.Join(data, "viewrank.db-shm")))
				}
				run := func(args ...string) string {
					cmd := s.Command(args...)
					confine(t, data, cmd)
					cmd.Stderr = t.Output()
					output, err := cmd.Output()
					require.NoError(t, err, args)
					return string(output)
				}
				run("backup", file)

				restored := site.New(t, site.Options{})
				restored.MustRun("restore", file)
				stored := site.StoredViews(t, restored.OpenDB())
				for post, id := range views.ids {
					assert.Equal(t, views.books().counted[post], stored[id], "views of post %s", id)
				}
				assert.Equal(t, restored.MustRun("export"), run("export"))
			})
		}
	}
}

func onFullDisk(t *testing.T, _ string, cmd *exec.Cmd) {
	t.Helper()
	prlimit, err := exec.LookPath("prlimit")
	require.NoError(t, err)
	cmd.Path, cmd.Args = prlimit, append([]string{prlimit, noRoom}, cmd.Args...)
}

func onReadOnlyDisk(t *testing.T, data string, cmd *exec.Cmd) {
	t.Helper()
	require.NoError(t, exec.CommandContext(t.Context(), "chmod", "-R", "a=rX", data).Run())
	t.Cleanup(func() { _ = os.Chmod(data, 0o700) })
	if os.Geteuid() != 0 {
		return
	}
	// Modes do not bind root, so another user runs a copy of the program.
	binary, err := testserver.Binary()
	require.NoError(t, err)
	cmd.Path, cmd.Dir = filepath.Join(openFolder(t), "viewrank"), "/"
	require.NoError(t, exec.CommandContext(t.Context(), "install", binary, cmd.Path).Run())
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
}

// openFolder returns a temporary folder in which any user may write.
func openFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.Chmod(filepath.Dir(dir), 0o711))
	require.NoError(t, os.Chmod(dir, 0o777))
	return dir
}
