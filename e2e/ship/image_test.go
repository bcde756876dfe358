//go:build e2e && linux

package ship_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/testserver"
)

const imageUser = 65532

// readOnlyImage lays out a root in which only /data can be written, and returns what runs the program in it.
func readOnlyImage(t *testing.T) (data string, viewrank func(args ...string) string) {
	dockerfile, err := os.ReadFile("../../Dockerfile")
	require.NoError(t, err)
	env := strings.Fields(regexp.MustCompile(`(?m)^ENV (.*)`).FindStringSubmatch(string(dockerfile))[1])
	binary, err := testserver.Binary()
	require.NoError(t, err)

	root := t.TempDir()
	run(t, root, nil, "install", binary, "viewrank")
	libraries, _ := exec.CommandContext(t.Context(), "ldd", binary).Output() // it fails on a static program
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1) {
		run(t, root, nil, "install", "-D", library, filepath.Join(root, library))
	}
	run(t, root, nil, "mkdir", "data", "tmp")
	run(t, root, nil, "chmod", "a=rx", ".", "tmp")
	t.Cleanup(func() { _ = os.Chmod(root, 0o700) })

	return filepath.Join(root, "data"), func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "/viewrank", args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", env, &syscall.SysProcAttr{
			Chroot: root, Cloneflags: syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Getegid(), Size: 1}},
		}
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%v: %s", args, output)
		return string(output)
	}
}

func TestImportUnderAReadOnlyRoot(t *testing.T) {
	data, viewrank := readOnlyImage(t)
	var file strings.Builder
	file.WriteString("slug,date,views\n")
	for i := range 600_000 { // too many for SQLite to sort in memory
		fmt.Fprintf(&file, "post-%d,2020-01-%02d,1\n", i%10, 1+i/10%10)
	}
	require.NoError(t, os.WriteFile(filepath.Join(data, "views.csv"), []byte(file.String()), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(data, "few.csv"), []byte("slug,views\na,1\n"), 0o600))

	viewrank("import", "--create", "--dry-run", "/data/few.csv")
	viewrank("import", "--create", "/data/views.csv")
	assert.Equal(t, 10, strings.Count(viewrank("export"), ",60000"), "each post's total")
}
