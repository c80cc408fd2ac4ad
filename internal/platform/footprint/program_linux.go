package footprint

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgram unmaps the pages of the executable that have been touched, most
// of them once, by some package's start-up. The kernel keeps them in its file
// cache, where it may reclaim them, and maps them again on use.
func releaseProgram() {
	program, err := os.Executable()
	report, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	var readOnly bool
	for line := range strings.Lines(string(report)) {
		switch fields := strings.Fields(line); {
		case !strings.HasSuffix(fields[0], ":"):
			_, failure := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			readOnly = err == nil && failure == nil && strings.HasPrefix(fields[1], "r-") && strings.HasSuffix(line, " "+program+"\n")
		case readOnly && fields[0] == "Anonymous:" && fields[1] == "0": // a page that the loader changed would lose the change
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED) // at worst the pages stay
		}
	}
}
