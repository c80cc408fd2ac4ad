package folder

import (
	"fmt"
	"io/fs"
	"syscall"
)

// identify returns what follows a file through a rename, and when anything about it last changed.
func identify(_ string, info fs.FileInfo) (trace string, touched int64) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return "", 0
	}
	return fmt.Sprint(stat.Ino, stat.Birthtimespec.Nano()), stat.Ctimespec.Nano()
}
