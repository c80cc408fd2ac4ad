//go:build !windows

package disk

import "syscall"

const errFull = syscall.ENOSPC
