package figure_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
)

func with(in figure.Input, more ...source.Source) figure.Input {
	in.Sources = append(in.Sources, more...)
	return in
}

func TestACalculationLaundersNothing(t *testing.T) {
	tests := map[string][]string{
		"runway = 12*3":                      {"Runway is 36 (assumed) months [S3]."},
		"revenue = 91000 + 500":              {"October revenue was $91,500 (conflict) [S3].", "Next year it could be $91,500 (assumed)."},
		"oct_hosting = 9400; oct_hosting*12": {"That is $112,800 (conflict) a year [S3]."},
		"rise = 8%; 12960 * (1 + rise)":      {"At 8% (assumed), it would be $13,997 (assumed) [S3]."},
		"12960 - 9400":                       {"Hosting rose by $3,560.", "Hosting fell by $3,560 (conflict).", "Legal fees rose by $3,560 (conflict) [S3]."},
		"share = 12960 / 88450":              {"Hosting was 14.7% of revenue in October.", "In September the share was 14.7% (conflict) [S3]."},
		"(12960 + 9400) / 2":                 {"Hosting averaged $11,180 [S3].", "Hosting averaged €11,180 (conflict) [S3]."},
		"12960 + 7450":                       {"Together that is $20,410 (conflict) [S3]."},
	}
	for expression, marked := range tests {
		wantMarks(t, with(company(), document(4, "The London office costs £7,450."), calculation(t, 3, expression)), marked...)
	}
}

func TestAResultKeepsTheScaleOfItsInputs(t *testing.T) {
	in := figure.Input{Sources: []source.Source{document(1, "In thousands\nCash | 900\nBurn | 85"), calculation(t, 2, "900 - 85; 900 / 85")}}
	wantMarks(t, in, "That leaves $815k, not $815M (untraced).", "It lasts 10.6 months.")
}

func TestEachInputLeadsToItsCell(t *testing.T) {
	f := only(t, with(company(), calculation(t, 3, "cost = 12960\ncost * 1.1")), "It would be $14,256 [S3].")
	inputs := f.Fact.Inputs
	if f.Status != figure.Assumed || len(inputs) != 2 || inputs[0].Inputs[0].Place != "Sheet!C3" || inputs[0].Inputs[0].Source != "S1" ||
		!inputs[1].Assumed || inputs[1].Typed != "1.1" {
		t.Errorf("%s with %+v", f.Status, f.Fact)
	}
}

func TestAQueryLaundersNothing(t *testing.T) {
	type row = []string
	tests := []struct {
		sql    string
		result []row
		marked string
	}{
		{"SELECT oct_2026 FROM books WHERE item = '5000 Hosting'", []row{{"oct_2026"}, {"12960"}}, "October hosting was $12,960 [S3]."},
		{"SELECT sep_2026 AS october FROM books", []row{{"october"}, {"9400"}}, "October hosting was $9,400 (conflict) [S3]."},
		{"SELECT sum(sep_2026) AS october FROM books", []row{{"october"}, {"29300"}}, "Costs were $29,300 (conflict) in October [S3]."},
		{"SELECT sum(sep_2026) AS costs FROM books", []row{{"costs"}, {"29300"}}, "Costs were $29,300 in September [S3]."},
		{"SELECT 7310 AS churn", []row{{"churn"}, {"7310"}}, "Churn is $7,310 (assumed) [S3]."},
		{"SELECT oct_2026 * 1.17 AS revenue FROM books", []row{{"revenue"}, {"103486.5"}}, "October revenue was $103,487 (conflict) [S3]."},
		{"SELECT count(*) AS lost FROM books", []row{{"lost"}, {"1"}}, "We lost 1 customer, not 8 (untraced) customers [S3]."},
	}
	for _, tt := range tests {
		wantMarks(t, with(company(), query(3, tt.sql, tt.result...)), tt.marked)
	}
}

func TestStoredWordsKeepTheStandingThatTheyHad(t *testing.T) {
	earlier := company()
	earlier.Text = "Hosting was $12,960 in October. Our acquisition cost is $8,437."
	in := figure.Input{
		Sources: []source.Source{
			{ID: 5, Kind: source.Conversation, Text: earlier.Text},
			{ID: 6, Kind: source.Memory, Text: "Our NPS is 67. The office has 23 desks."},
		},
		Recalled: map[int64]figure.Recalled{5: {Figures: figure.Check(earlier).Figures}, 6: {Said: []string{"We have 23 desks."}}},
	}
	wantMarks(t, in,
		"Hosting was $12,960 in October, and acquisition costs $8,437 (untraced) [S5].",
		"Our NPS is 67 (untraced), and the office has 23 desks [S6].")
}

func TestAToolsFactIsComparedWithItsWholeFile(t *testing.T) {
	legal := source.Fact{
		Value: "8400", Subject: []string{"Legal & Professional Fees"}, Period: "2026-10", Document: "books.xlsx", Place: "Sheet!C5",
	}
	in := company()
	in.Sources = []source.Source{source.Source{ID: 3, Kind: source.Books}.WithFacts(legal)}
	wantMarks(t, in, "Legal fees were $8,400 in October [S3].", "## September\n\n- Legal: $8,400 (conflict) [S3]")
}

func TestWhatAModelWroteToAFileIsNoSource(t *testing.T) {
	in := figure.Input{
		Sources: []source.Source{{ID: 1, Kind: source.External, Text: "Churn: 4.7%\nSeats: 1,310"}},
		Typed:   []string{"Churn: 4.7%"},
	}
	wantMarks(t, in, "Churn is 4.7% (untraced), on 1,310 seats [S1].")
}

func TestArithmeticInTheTextIsRedone(t *testing.T) {
	wantMarks(t, company(),
		"Hosting rose by $3,560, or 37.9%, from $9,400 to $12,960.",
		"Hosting rose by 27.9% (conflict), from $9,400 to $12,960.",
		"In October hosting was $12,960 of $88,450 in revenue, or 14.7%.",
		"The share is (12,960 / 88,450) * 100 = 14.65%. So about 14.7% goes on hosting.",
		"The share is (12,960 / 88,450) * 100 = 16.45% (conflict).",
		"Costs = $12,960 + $21,250 + $8,400\n= $34,210 + $8,400\n= $42,610",
		"The share is \\frac{12,960}{88,450} \\approx 0.147.",
		"The sum is $12,960 + $7,777 (untraced) = $20,737 (untraced).",
		"| October | Actual | Budget | Variance |\n|---|---|---|---|\n| Revenue | 88,450 | 85,145 | 3,305 |\n| Hosting | 12,960 | 10,320 | 2,460 (untraced) |",
		"| | October |\n|---|---|\n| Hosting | 12,960 |\n| Marketing | 21,250 |\n| Total | 34,210 |",
	)
}

func TestFindNamesAnInput(t *testing.T) {
	for words, want := range map[string]string{"Hosting Oct 2026": "12960", "legal September": "2600", "C4": "21250", "Sheet!B2": "81200"} {
		if fact, err := figure.Find(company(), 1, words); err != nil || fact.Value != want || fact.Source != "S1" {
			t.Errorf("%s = %+v, %v", words, fact, err)
		}
	}
	for words, want := range map[string]string{"Hosting": "several figures", "Rent Oct 2026": "no figure"} {
		_, err := figure.Find(company(), 1, words)
		if message, _ := fault.Message(err); !strings.Contains(message, want) {
			t.Errorf("%s: %v", words, err)
		}
	}
}
