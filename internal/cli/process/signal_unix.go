//go:build unix

package process

import "syscall"

const hasSignals = true

func terminate(pid int) error { return syscall.Kill(pid, syscall.SIGTERM) }

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
