package phrase_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/text/phrase"
)

func TestPhrases(t *testing.T) {
	for _, tt := range []struct{ got, want string }{
		{phrase.Join(", ", "", "cash", "", "burn"), "cash, burn"},
		{phrase.Capital("élan vital"), "Élan vital"},
		{phrase.Capital(""), ""},
		{phrase.Grouped("-1234567.8912"), "-1,234,567.8912"},
		{phrase.Grouped("-123"), "-123"},
		{phrase.Grouped("2026-10-01"), "2026-10-01"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}
