//go:build unix

package testserver

import "syscall"

// Pause hangs the server with SIGSTOP: it still takes connections, but answers nothing.
func (c *child) Pause() error { return c.signal(syscall.SIGSTOP) }

// Resume undoes Pause. The server then runs whatever it was sent meanwhile.
func (c *child) Resume() error { return c.signal(syscall.SIGCONT) }
