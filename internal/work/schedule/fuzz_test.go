package schedule

import (
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// FuzzWhen reads a text as each kind of timing. It is refused with a cause, or its instants rise.
func FuzzWhen(f *testing.F) {
	for _, seed := range []string{"30 2 * * MON-FRI", "0 0 L * *", "@hourly", "1h 30m", "in 2 days", "next friday at 9am", "2027-03-28T02:30"} {
		f.Add(seed, "22:00", "6:30", uint32(0))
	}
	f.Fuzz(func(t *testing.T, text, start, end string, minutes uint32) {
		now := berlin(t, "2027-03-27 12:00").Add(time.Duration(minutes%1_000_000) * time.Minute)
		for _, w := range []When{{Cron: text}, {Every: text}, {At: text}, {Cron: text, ActiveHours: &Hours{start, end}}, {Every: text, ActiveHours: &Hours{start, end}}} {
			w.Zone = "Europe/Berlin"
			table, err := w.read(time.UTC, now)
			if err != nil {
				if _, meant := fault.Message(err); !meant {
					t.Fatalf("%v: not a refusal: %v", w, err)
				}
				continue
			}
			for at, n := now, 0; n < 3 && !at.IsZero(); n++ {
				next := table.next(at)
				if !next.IsZero() && !next.After(at) {
					t.Fatalf("%v: %v follows %v", w, next, at)
				}
				at = next
			}
		}
	})
}
