package prose

import "testing"

func TestAFigureIsPointedOutInTheFormThatTheSourceHas(t *testing.T) {
	for _, test := range [][3]string{
		{"$85,000", "84,700 and $85,000", "84,700 and <mark>$85,000</mark>"},
		{"$2.2 million", "2,160,000 in 2026", "<mark>2,160,000</mark> in 2026"},
		{"$85,000", "81,800 and 84,700", "81,800 and <mark>84,700</mark>"},
	} {
		if got := Highlight(test[0], test[1]).html(test[1]); got != test[2] {
			t.Errorf("%s in %q: %s", test[0], test[1], got)
		}
	}
}
