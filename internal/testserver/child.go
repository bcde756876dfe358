package testserver

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// child is a server's port, folder and log, which outlast each run of its program.
type child struct {
	port   int
	dir    string
	uid    int // to run as, or 0 for this process's own
	cmd    *exec.Cmd
	exited chan struct{}
	status error // set before exited is closed
}

func newChild(ctx context.Context, port int) (c *child, err error) {
	if port == 0 {
		if port, err = FreePort(ctx); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "viewrank-")
	return &child{port: port, dir: dir}, err
}

// Addr is the server's host:port.
func (c *child) Addr() string { return address(c.port) }

// Log is all that the server has printed, over all of its runs.
func (c *child) Log() string {
	log, _ := os.ReadFile(c.path("log"))
	return string(log)
}

// PID is the id of the process's latest run.
func (c *child) PID() int { return c.cmd.Process.Pid }

func (c *child) path(name string) string { return filepath.Join(c.dir, name) }

// start runs the program, in env if that is not nil, and waits until check passes.
func (c *child) start(ctx context.Context, program string, args, env []string, check func(context.Context) error) error {
	name := filepath.Base(program)
	if c.running() {
		return fmt.Errorf("%s is already running", name)
	}
	log, err := os.OpenFile(c.path("log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = c.dir, env, log, log, dieWithParent(c.uid)

	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The kernel kills the child when the thread that started it ends.
		runtime.LockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			c.status = cmd.Wait()
			giveUp(fmt.Errorf("it ended (%s)", cmd.ProcessState))
			close(exited)
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	c.cmd, c.exited = cmd, exited
	if err := poll(ctx, name, check); err != nil {
		c.kill()
		return fmt.Errorf("%w\n%s", err, c.Log())
	}
	return nil
}

func (c *child) running() bool {
	select {
	case <-c.exited:
		return false
	default:
		return c.cmd != nil
	}
}

func (c *child) signal(sig syscall.Signal) error {
	if !c.running() {
		return os.ErrProcessDone
	}
	return c.cmd.Process.Signal(sig)
}

func (c *child) kill() {
	if c.running() {
		_ = c.cmd.Process.Kill()
		<-c.exited
	}
}

func (c *child) remove() {
	c.kill()
	_ = os.RemoveAll(c.dir)
}

func (c *child) listening(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", c.Addr())
	if err != nil {
		return err
	}
	return conn.Close()
}
