package typeface_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/typeface"
)

func TestEveryScriptHasItsGlyphs(t *testing.T) {
	texts := []string{"Nguyễn Αθήνα Київ", "→ ↑ ▲ ✓ ✗ ⚠ ✅ ₹ ₺ ≤", "取締役会の資料 董事会 이사회", "Հայաստան საქართველო",
		"ההכנסות", "الإيرادات", "राजस्व", "রাজস্ব", "வருவாய்", "รายได้"}
	var fonts typeface.Set
	for _, text := range texts {
		for _, style := range []typeface.Style{typeface.Regular, typeface.Bold, typeface.Italic} {
			runs := fonts.Line(text, style)
			if fonts.Missing > 0 || len(runs[0].Font.Outline(runs[0].Glyphs()[0])) == 0 {
				t.Fatalf("%q in %s: %d characters are missing, or the first has no shape", text, style, fonts.Missing)
			}
		}
	}
	if runs := fonts.Word("ገቢ", typeface.Regular); fonts.Missing != 2 || runs[0].Text != "□□" {
		t.Errorf("a script without a font gave %q, and %d missing", runs[0].Text, fonts.Missing)
	}
}

func TestArabicLettersJoin(t *testing.T) {
	var fonts typeface.Set
	alone := fonts.Word("س", typeface.Regular)[0].Glyphs()[0]
	for _, glyph := range fonts.Word("سسس", typeface.Regular)[0].Glyphs() {
		if glyph.Code() == alone.Code() {
			t.Error("a letter within a word has the form that it has alone")
		}
	}
}

func TestWordsAreOrderedAndAmountsStayWhole(t *testing.T) {
	for text, want := range map[string]string{
		"Sales rose 4%":           "Sales rose 4%",
		"In תל אביב we sold $5":   "In אביב תל we sold $5",
		"הפסד −$4.5M של Acme Inc": "Acme Inc של −$4.5M הפסד",
	} {
		words := strings.Fields(text)
		typeface.Reorder(words, func(word string) string { return word }, typeface.StartsRight(text))
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%q from left to right is %q, want %q", text, got, want)
		}
	}
}
