// Package footprint keeps the process within the memory that it is allowed.
package footprint

import (
	"math"
	"runtime/debug"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Fit makes the garbage collector work to the memory limit of the container or the
// process, unless GOMEMLIMIT is set. By itself it lets the heap grow to twice what is in use.
func Fit() {
	most, err := memlimit.FromCgroup()
	if err != nil {
		most = math.MaxUint64
	}
	var data syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) == nil {
		most = min(most, data.Cur)
	}
	if most < math.MaxInt64 && debug.SetMemoryLimit(-1) == math.MaxInt64 {
		// The rest is for SQLite and the helpers, and for freed pages, which a data limit still counts.
		debug.SetMemoryLimit(int64(most / 2))
	}
}
