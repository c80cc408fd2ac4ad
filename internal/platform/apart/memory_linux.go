package apart

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// LimitMemory lets this process take so many bytes more than it has, in Go's heap or outside it.
func LimitMemory(more uint64) {
	status, _ := os.ReadFile("/proc/self/status") // without it, what the process has counts as nothing
	_, data, _ := strings.Cut(string(status), "VmData:")
	var kib uint64
	_, _ = fmt.Sscan(data, &kib)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &limit) == nil {
		limit.Cur = min(limit.Cur, kib<<10+more)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit) // lowering one's own limit is always allowed
	}
}
