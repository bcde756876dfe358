package testserver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Binary builds viewrank from the module around the working directory, the first
// time that it is called, and returns the program's path.
func Binary() (string, error) { return buildOnce() }

var buildOnce = sync.OnceValues(func() (string, error) {
	ctx := context.Background()
	goMod, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env GOMOD: %w", err)
	}
	// A fixed path for each checkout lets go build skip the link when nothing has changed.
	binary, err := cachePath("bin", fmt.Sprintf("%.8x", sha256.Sum256(goMod)), "viewrank")
	if err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", binary, ".")
	build.Dir = filepath.Dir(strings.TrimSpace(string(goMod)))
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build viewrank: %w\n%s", err, output)
	}
	return binary, nil
})

// ProcessOptions configures a Process. The zero value is viewrank's defaults on a free port.
type ProcessOptions struct {
	// Program replaces viewrank with another that takes --listen and serves /readyz.
	Program string
	// Port is the loopback port to listen on.
	Port int
	// Args holds flags other than --listen.
	Args []string
	// Env holds more NAME=value pairs. VIEWRANK_ and OTEL_ variables are not inherited.
	Env []string
}

// Process is the viewrank program, serving from a working directory of its own.
type Process struct {
	*child
	options ProcessOptions
}

// StartProcess starts viewrank and waits until it is ready.
func StartProcess(ctx context.Context, options ProcessOptions) (*Process, error) {
	c, err := newChild(ctx, options.Port)
	if err != nil {
		return nil, err
	}
	p := &Process{child: c, options: options}
	return ready(p, p.Start(ctx))
}

// NewProcess is StartProcess for a test, which shows the log if it fails.
func NewProcess(tb testing.TB, options ProcessOptions) *Process {
	tb.Helper()
	p := forTest(tb, StartProcess, options)
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("log of viewrank at %s:\n%s", p.Addr(), p.Log())
		}
	})
	return p
}

// URL is http://127.0.0.1:port.
func (p *Process) URL() string { return "http://" + p.Addr() }

// Dir is the working directory, which holds the default data-dir.
func (p *Process) Dir() string { return p.dir }

// AddArgs gives more flags to each later start.
func (p *Process) AddArgs(args ...string) { p.options.Args = slices.Concat(p.options.Args, args) }

// SetProgram changes ProcessOptions.Program for each later start.
func (p *Process) SetProgram(program string) { p.options.Program = program }

// Start starts a stopped process as before, and waits until it is ready.
func (p *Process) Start(ctx context.Context) (err error) {
	binary := p.options.Program
	if binary == "" {
		if binary, err = Binary(); err != nil {
			return err
		}
	}
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "VIEWRANK_") || strings.HasPrefix(pair, "OTEL_")
	})
	args := slices.Concat(p.options.Args, []string{"--listen", p.Addr()})
	return p.start(ctx, binary, args, append(env, p.options.Env...), p.checkReady)
}

func (p *Process) checkReady(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL()+"/readyz", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New("/readyz: " + response.Status)
	}
	return nil
}

// Kill ends the process with SIGKILL.
func (p *Process) Kill() { p.kill() }

// Stop sends SIGTERM and waits. It fails unless the process exits with status 0.
func (p *Process) Stop(ctx context.Context) error {
	if err := p.signal(syscall.SIGTERM); err != nil {
		return err
	}
	defer p.kill()
	select {
	case <-p.exited:
		return p.status
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return errors.New("viewrank did not stop on SIGTERM")
	}
}

// Restart kills the process if it is running, and starts it again.
func (p *Process) Restart(ctx context.Context) error {
	p.Kill()
	return p.Start(ctx)
}

// Close kills the process and deletes its working directory.
func (p *Process) Close() { p.remove() }
