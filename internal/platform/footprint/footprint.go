// Package footprint keeps the process's memory close to what it is using.
package footprint

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	busyEvery = 100 * time.Millisecond
	idleEvery = time.Second
	idleAfter = 2 * time.Second
	// headroom is the garbage that may always gather between collections. Go's
	// default, as much again as is in use, is too little for a small heap and too much for a large one.
	headroom     = 16 << 20
	leastPercent = 20
	firstPercent = 400     // of the 4 MiB at which Go first collects
	stir         = 1 << 20 // fewer bytes than this allocated between two looks count as idle
)

// init puts off the first collection, which would run while the libraries are still
// starting and find nothing to free. Go starts this package before most, as it imports little.
func init() { //nolint:gochecknoinits // it must run before main
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(firstPercent)
		runtime.AddCleanup(new([32]byte), func(pace int) { debug.SetGCPercent(pace) }, usual)
	}
}

// Tend sets the collector's pace, unless GOGC does, and gives memory back whenever work has ended. It runs until ctx ends.
func Tend(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/gogc:percent"}}
	var before, released uint64
	for quiet := time.Duration(0); ; {
		metrics.Read(samples)
		allocated, used := samples[0].Value.Uint64(), samples[1].Value.Uint64()+samples[2].Value.Uint64()
		if pace := percent(used); uint64(pace) != samples[3].Value.Uint64() && os.Getenv("GOGC") == "" {
			debug.SetGCPercent(pace)
		}
		if allocated-before > stir {
			quiet = 0
		}
		before = allocated
		if quiet >= idleAfter && allocated-released > 4*stir {
			released = allocated
			debug.FreeOSMemory()
			releaseProgram()
		}
		wait := busyEvery
		if quiet >= idleAfter {
			wait = idleEvery
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
			quiet += wait
		}
	}
}

func percent(used uint64) int { return int(max(leastPercent, 100*headroom/max(used, headroom/3))) }
