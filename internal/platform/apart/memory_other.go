//go:build !linux

package apart

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitMemory watches Go's own memory, since the system has no limit to set.
func limitMemory(most uint64) {
	debug.SetMemoryLimit(int64(most) * 3 / 4)
	go func() {
		used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for range time.Tick(10 * time.Millisecond) {
			metrics.Read(used)
			if used[0].Value.Uint64()-used[1].Value.Uint64() > most {
				os.Exit(1)
			}
		}
	}()
}

// outOfMemory is never true here: a helper that passes its limit exits by itself.
func outOfMemory(int) bool { return false }
