package phrase_test

import (
	"math"
	"testing"

	"github.com/cabinet/cabinet/internal/text/phrase"
)

func TestNumbersAndDatesAreWordedForAReader(t *testing.T) {
	for _, tt := range []struct{ got, want string }{
		{phrase.Count(1, "page"), "1 page"},
		{phrase.Count(0, "page"), "0 pages"},
		{phrase.Count(1200, "person"), "1,200 people"},
		{phrase.Amount(-1234.5), "-1,234.50"},
		{phrase.Amount(120000), "120,000"},
		{phrase.Amount(0.12345678), "0.1235"},
		{phrase.Amount(math.Copysign(0, -1)), "0"},
		{phrase.Period("2026-10-31"), "31 October 2026"},
		{phrase.Period("2026-10"), "October 2026"},
		{phrase.Period("FY27"), "FY27"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}
