package testserver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	mysqldVariable = "VIEWRANK_TEST_MYSQLD"
	installMySQL   = "install MySQL 8.4 and set " + mysqldVariable + " to its mysqld"
	installMariaDB = "apt-get install mariadb-server"
)

// sqlInstall is an installed MySQL or MariaDB.
type sqlInstall struct {
	server  string
	version string
	mariaDB bool
}

func findSQLServer(ctx context.Context, mariaDB bool) (sqlInstall, error) {
	server, err := findMySQLD()
	if mariaDB {
		// Debian leaves /usr/sbin off an ordinary user's PATH.
		server, err = findProgram(installMariaDB, "mariadbd", "/usr/sbin/mariadbd")
	}
	if err != nil {
		return sqlInstall{}, err
	}
	version, err := exec.CommandContext(ctx, server, "--version").Output()
	if err != nil {
		return sqlInstall{}, fmt.Errorf("%s --version: %w", server, err)
	}
	if !mariaDB && strings.Contains(string(version), "MariaDB") {
		return sqlInstall{}, fmt.Errorf("%s is MariaDB, not MySQL: run .ci/install, or %s", server, installMySQL)
	}
	return sqlInstall{server: server, version: string(version), mariaDB: mariaDB}, nil
}

func findMySQLD() (string, error) {
	if named := os.Getenv(mysqldVariable); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("%s: %w", mysqldVariable, err)
		}
		return path, nil
	}
	installed, err := cachePath("mysql-8.4", "bin", "mysqld")
	if err != nil {
		return "", err
	}
	return findProgram(installMySQL, installed, "mysqld")
}

// serverArgs are the options that both initialising and serving need.
func serverArgs(dataDir string) []string {
	args := []string{"--no-defaults", "--datadir=" + dataDir}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return args
}

// emptyData returns a freshly initialised data folder to copy. Making one takes
// seconds, so it is kept for each version of the server.
func (i sqlInstall) emptyData(ctx context.Context) (string, error) {
	kept, err := cachePath("empty-data", fmt.Sprintf("%.8x", sha256.Sum256([]byte(i.version))))
	if err != nil {
		return "", err
	}
	if exists(kept) {
		return kept, nil
	}
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(filepath.Dir(kept), "new-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	data := filepath.Join(work, "data")

	program, args := i.server, []string{"--initialize-insecure", "--innodb-redo-log-capacity=8M"}
	if i.mariaDB {
		args = []string{"--auth-root-authentication-method=normal", "--skip-test-db", "--innodb-log-file-size=8M"}
		if program, err = findProgram(installMariaDB, "mariadb-install-db"); err != nil {
			return "", err
		}
	}
	cmd := exec.CommandContext(ctx, program, append(append(serverArgs(data), "--tmpdir="+work), args...)...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	// The rename fails harmlessly if another process was quicker.
	if err := os.Rename(data, kept); err != nil && !exists(kept) {
		return "", err
	}
	return kept, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
