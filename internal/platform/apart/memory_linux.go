package apart

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
)

// headroom is what Go needs to start another thread, and so to report that memory has run out.
const headroom = 16 << 20

// limitMemory lets this process take so many bytes more than it has, in Go's heap or outside it.
func limitMemory(more uint64) {
	debug.SetMemoryLimit(int64(more) * 3 / 4)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &limit) == nil {
		limit.Cur = min(limit.Cur, numberAfter("VmData:", "/proc/self/status")<<10+more+headroom)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit) // lowering one's own limit is always allowed
	}
}

// outOfMemory reports whether a process has reached its limit.
func outOfMemory(pid int) bool {
	limit := numberAfter("Max data size", fmt.Sprintf("/proc/%d/limits", pid))
	used := numberAfter("VmData:", fmt.Sprintf("/proc/%d/status", pid)) << 10
	return limit > 0 && used+headroom > limit
}

// numberAfter gives 0 if the file has no number after the label, or cannot be read.
func numberAfter(label, path string) (number uint64) {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &number)
	return number
}
