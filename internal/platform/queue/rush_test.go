package queue

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestBackgroundWorkWaitsForALullButNotForEver(t *testing.T) {
	const gap = lull / 3
	for marks, want := range map[int]time.Duration{0: 0, 1: lull, 10: 9*gap + lull, 1000: longestWait} {
		synctest.Test(t, func(t *testing.T) {
			var r rush
			for i := range marks {
				defer time.AfterFunc(time.Duration(i)*gap, r.mark).Stop()
			}
			synctest.Wait()
			start := time.Now()
			if r.await(t.Context()); time.Since(start) != want {
				t.Errorf("with %d chat jobs it waited %v, want %v", marks, time.Since(start), want)
			}
		})
	}
}
