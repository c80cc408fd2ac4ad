package db

import (
	"os"
	"syscall"
)

// flush leaves out the file's times, which would cost a commit of the file system's own journal.
func flush(file *os.File) error { return syscall.Fdatasync(int(file.Fd())) }
