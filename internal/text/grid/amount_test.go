package grid

import (
	"math"
	"testing"
)

func FuzzAmount(f *testing.F) {
	for _, seed := range []string{"(1.200,5 €)", "-$1,200.50", "1'000 CHF", "12.5%", "1.2e3", "3.4m", "Q1 FY27"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = parsePeriod(text).String()
		a, ok := parseAmount(text)
		for _, mark := range []decimalMark{point, comma} {
			if ok && (math.IsNaN(a.value(mark)) || math.IsInf(a.value(mark), 0)) {
				t.Fatalf("%q is read as %v", text, a.value(mark))
			}
		}
	})
}
