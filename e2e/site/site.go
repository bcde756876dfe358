// Package site runs the built program for end-to-end tests: several servers and
// commands on the same stores, and clients that send them operations and load.
//
// Everything that it starts ends with the test. Methods that fail the test must
// be called on its goroutine; Client.Do and Client.Query are safe on any.
package site

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

// Options names a site's stores. The zero value is SQLite alone.
type Options struct {
	DatabaseURL, RedisURL string
	// Flags are given to every server and command. The rate limit is off unless they set it.
	Flags []string
}

// Site is the settings that its servers and commands share. Its tokens are those of package viewranktest.
type Site struct {
	tb    testing.TB
	store database.Config
	flags []string
}

// New returns a site with no server running.
func New(tb testing.TB, options Options) *Site {
	store := database.Config{URL: options.DatabaseURL, DataDir: tb.TempDir()}
	return &Site{tb: tb, store: store, flags: append([]string{
		"--data-dir", store.DataDir, "--database-url=" + store.URL, "--redis-url=" + options.RedisURL, "--rate-limit=off",
		"--admin-token", viewranktest.AdminToken, "--server-token", viewranktest.ServerToken, "--jwt-secret", viewranktest.JWTSecret,
	}, options.Flags...)}
}

// Flags returns the site's flags and then more, which override them.
func (s *Site) Flags(more ...string) []string { return slices.Concat(s.flags, more) }

// Start starts one more server, and waits until it is ready.
func (s *Site) Start(flags ...string) *Server {
	s.tb.Helper()
	port, err := testserver.FreePort(s.tb.Context())
	require.NoError(s.tb, err)
	metrics := fmt.Sprint("127.0.0.1:", port)
	process := testserver.NewProcess(s.tb, testserver.ProcessOptions{Args: append(s.Flags(flags...), "--metrics-listen", metrics)})
	return &Server{Process: process, tb: s.tb, metricsURL: "http://" + metrics + "/metrics"}
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Command prepares a command, such as "check", with the site's settings.
func (s *Site) Command(args ...string) *exec.Cmd {
	s.tb.Helper()
	binary, err := testserver.Binary()
	require.NoError(s.tb, err)
	cmd := exec.CommandContext(s.tb.Context(), binary, s.Flags(args...)...) //nolint:gosec // Our own program.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "VIEWRANK_") })
	return cmd
}

// Run runs a Command and waits for it.
func (s *Site) Run(args ...string) Result {
	s.tb.Helper()
	var stdout, stderr strings.Builder
	cmd := s.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(s.tb, err)
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// MustRun runs a command that has to succeed, and returns what it printed.
func (s *Site) MustRun(args ...string) string {
	s.tb.Helper()
	result := s.Run(args...)
	require.Zero(s.tb, result.Code, "viewrank %v:\n%s%s", args, result.Stdout, result.Stderr)
	return result.Stdout
}

// OpenDB opens the site's database, to look behind the servers.
func (s *Site) OpenDB() *database.DB {
	s.tb.Helper()
	db, err := database.Open(s.tb.Context(), s.store)
	require.NoError(s.tb, err)
	s.tb.Cleanup(func() { _ = db.Close() })
	return db
}

// StoredViews returns the total that SQL holds for each post that has one, by id.
func StoredViews(tb testing.TB, db *database.DB) map[string]int64 {
	tb.Helper()
	stored := map[string]int64{}
	var id string
	var views int64
	const query = "SELECT id, views FROM view_counts UNION ALL SELECT id, views FROM view_pending"
	require.NoError(tb, database.Each(tb.Context(), db.Read, query, func() { stored[id] += views }, &id, &views))
	return stored
}
