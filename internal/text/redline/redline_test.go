package redline_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/redline"
)

func TestCompareKeepsANumberWhole(t *testing.T) {
	got := redline.Compare("# Pack\n\nCash is $120,000 now.", "# Pack\n\nCash is $120,500 now.")
	want := []redline.Piece{
		{redline.Same, "# Pack\n\nCash is "}, {redline.Removed, "$120,000"}, {redline.Added, "$120,500"}, {redline.Same, " now.\n"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("Compare() = %q", got)
	}
}

func TestMerge(t *testing.T) {
	tests := map[string]struct {
		kept, other, want string
		dropped           int
	}{
		"different lines":        {"A b c", "a b C", "A b C", 0},
		"the same line":          {"a mine c", "A theirs c", "A mine c", 1},
		"the same change":        {"a B c", "a B c", "a B c", 0},
		"added to what was cut":  {"a b mine c", "a", "a b mine c", 1},
		"both add at the end":    {"a b c mine", "a b c theirs", "a b c mine theirs", 0},
		"removed, and rewritten": {"a c", "a B c", "a c", 1},
	}
	lines := func(words string) string { return strings.ReplaceAll(words, " ", "\n") }
	for name, tt := range tests {
		got, dropped := redline.Merge(lines("a b c"), lines(tt.kept), lines(tt.other))
		if got != lines(tt.want) || dropped != tt.dropped {
			t.Errorf("%s: Merge() = %q, %d", name, got, dropped)
		}
	}
}

func TestMergeNeverLosesALineOfTheKeptSide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	edit := func(base []string, mark string) (lines []string) {
		for i, line := range base {
			switch random.IntN(6) {
			case 0:
			case 1:
				lines = append(lines, mark+strconv.Itoa(i))
			case 2:
				lines = append(lines, line, mark+strconv.Itoa(i))
			default:
				lines = append(lines, line)
			}
		}
		return lines
	}
	base := strings.Split("a,,b,,c,d,e,,f", ",")
	for range 2000 {
		kept, other := edit(base, "hand"), edit(base, "model")
		merged, _ := redline.Merge(strings.Join(base, "\n"), strings.Join(kept, "\n"), strings.Join(other, "\n"))
		for _, line := range kept {
			if strings.HasPrefix(line, "hand") && !strings.Contains(merged, line) {
				t.Fatalf("merging %q and %q gave %q", kept, other, merged)
			}
		}
	}
}
