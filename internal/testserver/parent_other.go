//go:build !linux

package testserver

import "syscall"

// Only Linux can tie a child's life to its parent's; elsewhere it ends at Close.
func dieWithParent(int) *syscall.SysProcAttr { return nil }
