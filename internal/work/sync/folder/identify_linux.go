package folder

import (
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

// identify returns what follows a file through a rename, and when anything about it last changed.
// An inode alone would not do, since a deleted file's is soon given to another.
func identify(path string, _ fs.FileInfo) (trace string, touched int64) {
	var stat unix.Statx_t
	const wanted = unix.STATX_INO | unix.STATX_BTIME | unix.STATX_CTIME
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, wanted, &stat) != nil {
		return "", 0
	}
	if stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec != 0 {
		trace = fmt.Sprint(stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)
	}
	return trace, stat.Ctime.Sec*1e9 + int64(stat.Ctime.Nsec)
}
