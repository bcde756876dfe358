// Package testserver runs real servers for the end-to-end tests and the benchmark.
//
// Each server listens on a free loopback port and keeps its files in a temporary
// folder. On Linux it dies with the process that started it, even after kill -9.
// A missing program is an error that says how to install it.
//
// StartX returns a ready server that the caller must Close. NewX does the same for
// a test: it fails the test on an error and closes the server at its end.
// Calls that stop or start one server must not run concurrently.
package testserver

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

const (
	loopback = "127.0.0.1"
	// patience bounds every wait for a server, generously enough for a busy CI machine.
	patience = 90 * time.Second
)

// FreePort returns an unused loopback port. It lies below the range that outgoing
// connections draw from, so that none takes it while its server is stopped.
func FreePort(ctx context.Context) (port int, err error) {
	for range 100 {
		port = 10000 + rand.IntN(22000)
		var l net.Listener
		if l, err = new(net.ListenConfig).Listen(ctx, "tcp", address(port)); err == nil {
			return port, l.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// poll repeats check until it passes.
func poll(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w", what, errors.Join(context.Cause(ctx), err))
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// findProgram returns the first of the candidates that exists.
func findProgram(install string, candidates ...string) (string, error) {
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed: run .ci/install, or %s", filepath.Base(candidates[0]), install)
}

// cachePath names a file or folder that is kept between runs.
func cachePath(elem ...string) (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(append([]string{dir, "viewrank"}, elem...)...), err
}

type closer interface{ Close() }

// ready returns s, or closes it if it failed to start.
func ready[S closer](s S, err error) (S, error) {
	if err != nil {
		s.Close()
		var none S
		return none, err
	}
	return s, nil
}

func forTest[S closer, O any](tb testing.TB, start func(context.Context, O) (S, error), options O) S {
	tb.Helper()
	s, err := start(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(s.Close)
	return s
}
