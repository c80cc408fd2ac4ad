package footprint

import (
	"context"
	"runtime/debug"
	"testing"
)

func TestPaceLeavesTheSameHeadroomUntilTheHeapIsLarge(t *testing.T) {
	for used, want := range map[uint64]int{0: 300, 16 << 20: 100, 32 << 20: 50, 1 << 30: leastPercent} {
		if got := percent(used); got != want {
			t.Errorf("with %d bytes in use the pace is %d, want %d", used, got, want)
		}
	}
}

func TestTendSetsThePaceUnlessTheUserHas(t *testing.T) {
	const theirs = 777
	defer debug.SetGCPercent(debug.SetGCPercent(theirs))
	once, cancel := context.WithCancel(t.Context())
	cancel()
	for setting, kept := range map[string]bool{"777": true, "": false} {
		t.Setenv("GOGC", setting)
		Tend(once)
		if got := debug.SetGCPercent(theirs); (got == theirs) != kept {
			t.Errorf("with GOGC=%q the pace is %d", setting, got)
		}
	}
}
