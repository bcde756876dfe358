package cli_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func sampleFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "views.csv")
	require.NoError(t, os.WriteFile(path, []byte("slug,views\na,5\n"), 0o600))
	return path
}

func siteCommands(t *testing.T, output string) [][]string {
	t.Helper()
	return [][]string{{"check"}, {"flush"}, {"rebuild"}, {"export", output}, {"backup", output + ".backup"}, {"import", sampleFile(t)}}
}

func TestCommandsMakeNoSite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stores := []string{"--data-dir", filepath.Join(dir, "typo"), "--redis-url=redis://" + miniredis.RunT(t).Addr()}
	for _, command := range siteCommands(t, filepath.Join(dir, "out")) {
		code, output := run(t, append(command, stores...)...)
		assert.Equal(t, 1, code, command)
		assert.Contains(t, output, "there is no site", command)
	}
	code, output := run(t, append(stores, "import", "--create", "--dry-run", sampleFile(t))...)
	assert.Zero(t, code, output)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestCommandsKeepTheSitesTimezone(t *testing.T) {
	t.Parallel()
	stores := []string{"--data-dir=" + t.TempDir(), "--redis-url=redis://" + miniredis.RunT(t).Addr() + "?timeout=1m"}
	shanghai := viewranktest.Flags(append(stores, "--timezone=Asia/Shanghai")...)
	server := viewranktest.New(t, shanghai)
	post := server.CreatePost("a")
	for range 2 { // before the first dated view, and after
		for _, command := range siteCommands(t, filepath.Join(t.TempDir(), "out")) {
			code, output := run(t, append(command, stores...)...)
			assert.Zero(t, code, output)
		}
		server.Visitor("a").RecordView(post)
		server.Flush()
	}
	server.Close()
	viewranktest.New(t, shanghai)
}

func TestOnlyItsOwnerCanReadTheDatabase(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("files have no such modes")
	}
	dir := t.TempDir()
	viewranktest.New(t, viewranktest.Flags("--data-dir="+dir)).CreatePost("a")
	for _, name := range []string{"viewrank.db", "viewrank.db-wal", "viewrank.db-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm(), name)
	}
}
