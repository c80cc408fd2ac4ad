package figure_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

func TestTypedConstantsAreNoSource(t *testing.T) {
	const note = "\n\nAssumed in calculations, and found in no source: "
	tests := []struct {
		expressions  []string
		answer, want string
	}{
		{[]string{"4.2"}, "It is $4.2M [S2].", "It is $4.2M (assumed) [S2]."},
		{[]string{"4.2 * 1000000"}, "It is $4.2M [S2].", "It is $4.2M (assumed) [S2]."},
		{[]string{"77000", "77000 + 0"}, "It is $77k [S3].", "It is $77k (assumed) [S3]."},
		{[]string{"4.1 + 0.1"}, "It is $4.2M.", "It is $4.2M." + note + "4.1; 0.1."},
		{[]string{"rise = 8%; 900 * (1 + rise)"}, "At 8% it is $972k.", "At 8% (assumed) it is $972k." + note + "rise = 0.08."},
		{[]string{"900 + 55", "955 / 85"}, "It is 11.2 months.", "It is 11.2 months." + note + "55."},
		{[]string{"900 - 85"}, "It is $815k, not $815M.", "It is $815k, not $815M (untraced)."},
		{[]string{"(900 + 640) * 2"}, "It is $3.1M, not $3.1k.", "It is $3.1M, not $3.1k (untraced)."},
		{[]string{"640 * 1000 / 85"}, "It is 7.5k.", "It is 7.5k."},
		{[]string{"85 / 900"}, "It is 9.4%, not 9.5%.", "It is 9.4%, not 9.5% (untraced)."},
		{[]string{"900000 / 85000"}, "We hold $900k [S2], for 10.6 months [S2].", "We hold $900k [S2], for 10.6 months [S2]."},
	}
	for _, tt := range tests {
		given := []source.Source{document(1, "In thousands\nCash | 900\nBurn | 85\nDebt | 640")}
		for i, expression := range tt.expressions {
			result, err := calc.Evaluate(expression)
			if err != nil {
				t.Fatal(err)
			}
			given = append(given, source.Source{ID: int64(i + 2), Kind: source.Calculation, Text: result.Text, Data: source.Working{Steps: result.Steps}.Encode()})
		}
		if got := figure.Mark(tt.answer, figure.Check(tt.answer, given, nil)); got != tt.want {
			t.Errorf("after %q:\n%s\nwant\n%s", tt.expressions, got, tt.want)
		}
	}
}

func TestAShortFigureIsNotTracedToAnUnrelatedPassage(t *testing.T) {
	given := []source.Source{
		document(1, "Marketing spend on events was $2.4 million."),
		document(2, "The office lease runs to $2.6 million, and the fit-out to $1.9 million."),
	}
	for answer, want := range map[string]bool{
		"Marketing spend on events was $2.4M.":      true,
		"Marketing spend on events was $2.6M.":      false,
		"It was $2.6M [S1].":                        false,
		"It was $2.6M.":                             true,
		"The lease is $2.6M and events $2.4M [S1].": true,
	} {
		if r := figure.Check(answer, given, nil); (r.Untraced() == 0) != want {
			t.Errorf("%s: %+v", answer, r.Figures)
		}
	}
}

func TestASlipIsNotExcusedByAnotherNumber(t *testing.T) {
	given := []source.Source{
		document(1, "Assets (in thousands)\n | 2026 | 2025\nReceivables | 7,111 | 6,480\nInventory | 2,085 | 1,930\nMargin, % | 61.83 | 58.20"),
		document(2, "The office lease runs to $1.7 million, the bond to $2.1\nbillion and the grant to $7.5 million."),
	}
	tests := []struct {
		question, answer string
		untraced         int
	}{
		{"What were receivables in 2026?", "It was $7.1M.", 0},
		{"What were receivables in 2026?", "It was $1.7M.", 1},
		{"What were receivables in 2026?", "It was $7.5M.", 1},
		{"What was inventory in 2026?", "It was $2.1 billion.", 1},
		{"What was inventory in 2026?", "It was $2.0 thousand.", 1}, // not the question's year, rounded
		{"What were receivables in 2026?", "They were $7.1M, and we are owed $7.5M besides.", 0},
		{"What were receivables in 2026?", "The grant is $7.5M.", 0},
		{"What is the bond?", "It is $2.1bn.", 0},
		{"", "| Receivables | $6.5M | $7.1M |\n| Margin | 58.2% | 61.8% |", 0},
	}
	for _, tt := range tests {
		if r := figure.Check(tt.answer, given, []string{tt.question}); r.Untraced() != tt.untraced || len(r.Figures) == 0 {
			t.Errorf("%s %s: %+v", tt.question, tt.answer, r.Figures)
		}
	}
}

func TestAGuessIsNotTracedToANumberAboutSomethingElse(t *testing.T) {
	given := []source.Source{document(1, "Line | Jan | Feb\nOpening MRR | 84,700 | 91,250\nRent | 12,000 | 12,000")}
	for answer, untraced := range map[string]int{
		"Winning such a customer would cost perhaps $85,000.": 1,
		"An audit typically costs $12,000.":                   1,
		"The year would open with an MRR of $85,000.":         0,
		"An office would cost $12,000 [S1].":                  0,
		"That would leave $91,250.":                           0,
		"Subscriptions brought in $85,000.":                   0,
	} {
		if r := figure.Check(answer, given, nil); r.Untraced() != untraced {
			t.Errorf("%q: %+v, want %d untraced", answer, r.Figures, untraced)
		}
	}
}
