package process

import (
	"errors"
	"syscall"
)

const (
	hasSignals      = false
	detachedProcess = 0x00000008
)

func terminate(int) error { return errors.ErrUnsupported }

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP | detachedProcess}
}
