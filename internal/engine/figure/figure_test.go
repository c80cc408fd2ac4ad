package figure_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
)

func document(id int64, text string) source.Source {
	return source.Source{ID: id, Kind: source.Document, Text: text}
}

func TestWhatCountsAsAFigure(t *testing.T) {
	tests := map[string][]string{
		"1. Hire in March 2027.\n12) Review on 2027-03-15, or March 15, or 15 March, at 10:30.": nil,
		"Q3, FY24, v2.1, SOC 2, ISO 27001, the 10-K, a 401(k), COVID-19 and Plan!B4:F19.":       nil,
		"See section 14.2, page 31 [S12, p. 44] and https://example.com/a/4500?x=99.":           nil,
		"There are 3 options, two of them for the 21st, in 2025-26. Call 415-555-0134.":         nil,
		"## 2.1 Costs\n```sql\nSELECT 4500\n```\nRun `sleep 300`.":                              nil,
		"Revenue was $4.2M, up 12.5%, from 1,250 customers.":                                    {"$4.2M", "12.5%", "1,250"},
		"We have 9 months, 2000 customers and **EUR 1.234,56**.":                                {"9", "2000", "EUR 1.234,56"},
		"Budget $4-5 million at 3.5x, or four million dollars; net -$300.":                      {"$4", "5 million", "3.5x", "four million dollars", "-$300"},
		"| Mar | 48,200 |\nThis month 340 joined, at `$19`.":                                    {"48,200", "340", "$19"},
		"Le 15 mars 2026, am 15. März 2026: 19 195,20 €, 14,4 Tsd. On May 19 195 joined.":       {"19 195,20 €", "14,4 Tsd", "195"},
		"收入为4200万": {"4200万"},
	}
	for answer, want := range tests {
		var got []string
		for _, f := range figure.Check(answer, nil, nil).Figures {
			got = append(got, f.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("figures of %q = %q, want %q", answer, got, want)
		}
	}
}

func TestRoundingScaleAndUnits(t *testing.T) {
	tests := []struct {
		source       string
		right, wrong []string
	}{
		{"Revenue: $4,236,000", []string{"$4.2M", "$4.24 million", "4,236,000", "$4,200,000", "about $4M", "$4,236k"}, []string{"$4.3M", "$4.2B", "$4,263,000", "€4.2M", "4.2%", "$4,236"}},
		{"(in thousands)\nRevenue | 4,236 | (1,180)", []string{"$4.2M", "4,236", "$4,236,000", "-$1.18M"}, []string{"$4,236 million", "$4.2B"}},
		{"| £m\nRevenue | 87.3", []string{"£87.3 million", "£87m"}, []string{"£87.3bn", "£87.3k"}},
		{"| $'000\nRent | 950", []string{"$950,000"}, []string{"$950M"}},
		{"Margin rose to 61.8%.", []string{"62%", "61.8 percent"}, []string{"61%", "$61.8", "6.18%"}},
		{"Umsatz: 1.234.567,50 € und 4.200 €", []string{"€1.23M", "€4,200"}, []string{"€1,234"}},
		{"Cash 1 250 000 EUR", []string{"€1.25M"}, []string{"€1.52M"}},
		{"売上は4,200万円。", []string{"4200万円", "¥42M", "0.42億円"}, []string{"4,200億円"}},
		{"Notice is forty-five days, from 2019.", []string{"45 days"}, []string{"54 days", "$2,019"}},
	}
	for _, tt := range tests {
		for _, text := range slices.Concat(tt.right, tt.wrong) {
			r := figure.Check("It is "+text+".", []source.Source{document(1, tt.source)}, nil)
			if want := slices.Contains(tt.right, text); len(r.Figures) != 1 || r.Figures[0].Traced != want {
				t.Errorf("%q against %q = %+v, want traced %v", text, tt.source, r.Figures, want)
			}
		}
	}
}

func TestCitationsAndWhoMayVouch(t *testing.T) {
	given := []source.Source{
		document(1, "Cash is 900,000."), document(2, "Cash is 900,000."),
		{ID: 3, Kind: source.Knowledge, Text: "Aim for a margin of 75%."},
		{ID: 4, Kind: source.Company, Text: "headcount: 42"},
	}
	answer := "Cash is $900k [S2]. Margin is 75%. We are 42, and pay $150,000 [S9, S2]."
	r := figure.Check(answer, given, []string{"we pay 150k"})
	want := "Cash is $900k [S2]. Margin is 75% (untraced). We are 42, and pay $150,000 [S9, S2].\n\nCited, but not among the sources given: S9."
	if diff := cmp.Diff(want, figure.Mark(answer, r)); diff != "" {
		t.Error(diff)
	}
	if !slices.Equal(r.Cited, []int64{2}) || r.Figures[0].Source != "S2" || r.Figures[2].Source != "S4" || r.Untraced() != 1 {
		t.Errorf("report = %+v", r)
	}
	if r := figure.Check("Aim for 75% [S3].", given, nil); r.Untraced() != 0 {
		t.Errorf("a cited guide did not count: %+v", r)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("Revenue was $(4.2) million, 10-15% [S1] of 1.234,5 €; forty-five 3x", "in thousands | 4,200 | 1 250 000")
	f.Fuzz(func(t *testing.T, answer, text string) {
		r := figure.Check(answer, []source.Source{document(1, text)}, []string{text})
		end := 0
		for _, fig := range r.Figures {
			if fig.Start < end || answer[fig.Start:fig.End] != fig.Text {
				t.Fatalf("figure %+v is out of place", fig)
			}
			end = fig.End
		}
		if marked := figure.Mark(answer, r); strings.Count(marked, " (untraced)") < r.Untraced() {
			t.Fatalf("%q lacks marks", marked)
		}
	})
}

func BenchmarkCheckWithoutFigures(b *testing.B) {
	answer := strings.Repeat("Hire the first engineer in March 2027, then review the plan [S1]. ", 30)
	given := []source.Source{document(1, strings.Repeat("Cash is 900,000. ", 1000))}
	for b.Loop() {
		figure.Check(answer, given, nil)
	}
}

// BenchmarkCheck is a long answer: 24 uncited figures against twelve passages of 60 numbers.
func BenchmarkCheck(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var given []source.Source
	var answer string
	for id := range int64(12) {
		text := "The table shows the costs of each team, before allocations (in thousands):\n\nLine | 2026 | 2025 | 2024\n"
		for row := range 20 {
			name, value := fmt.Sprintf("%c%c costs", 'A'+id, 'a'+row), 1000+random.IntN(9000)
			if text += fmt.Sprintf("Team%s | %d | %d | %d\n", name, value, value*9/10, value*8/10); row < 2 {
				answer += fmt.Sprintf("In 2026 team%s came to $%.1fM. ", name, float64(value)/1000)
			}
		}
		given = append(given, document(id+1, text))
	}
	for b.Loop() {
		figure.Check(answer, given, nil)
	}
}
