package turn_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// BenchmarkTurn times whole turns through HTTP against an instant model, whose own time is included.
func BenchmarkTurn(b *testing.B) {
	c := apptest.Start(b, apptest.Options{Settings: map[string]any{"memory.extract": true}})
	var times []time.Duration
	for i := 0; b.Loop(); i++ {
		start := time.Now()
		c.Ask(fmt.Sprint("bench", i), "How long is our runway?")
		times = append(times, time.Since(start))
		c.Model.Forget()
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
