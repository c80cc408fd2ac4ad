package figure_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
)

func TestWhatCountsAsAFigure(t *testing.T) {
	tests := map[string][]string{
		"1. Hire in March 2027.\n12) Review on 2027-03-15, or March 15, or 15 March, at 10:30.": nil,
		"Q3, FY24, v2.1, SOC 2, ISO 27001, the 10-K, a 401(k), COVID-19 and Plan!B4:F19.":       nil,
		"See section 14.2, page 31 [S12, p. 44] and https://example.com/a/4500?x=99.":           nil,
		"There are 3 options, two of them for the 21st, in 2025-26. Call 415-555-0134.":         nil,
		"## 2.1 Costs\n```sql\nSELECT 4500\n```\nRun `sleep 300`.":                              nil,
		"Agenda:\n- Results (10 minutes)\n- Hiring, 15 min":                                     nil,
		"I suggest that we meet on 12 March 2027 and hire two engineers within 30 days.":        nil,
		"Next steps:\n- Send the notice by Friday 8 January\n- Talk to five customers":          nil,
		"We plan to hire two engineers. We will send the next update on 5 January 2027.":        nil,
		"One risk stands out over the last three months. Customer 17 is late.":                  nil,
		"Revenue was $4.2M, up 12.5%, from 1,250 customers.":                                    {"$4.2M", "12.5%", "1,250"},
		"We have 9 months, 2000 customers and **EUR 1.234,56**.":                                {"9", "2000", "EUR 1.234,56"},
		"We lost three customers, and revenue halved.":                                          {"three", "halved"},
		"The lease ends on 31 March 2027. Rent was $900 in March 2026.":                         {"31 March 2027", "$900"},
		"Budget $4-5 million at 3.5x, or four million dollars; net -$300.":                      {"$4", "5 million", "3.5x", "four million dollars", "-$300"},
		"| Mar | 48,200 |\nThis month 340 joined, at `$19`.":                                    {"48,200", "340", "$19"},
		"```email\nTo: ann42@example.com\nSubject: MRR is $51k\n\nWe have 14 people.\n```":      {"$51k", "14"},
		"Le 15 mars 2026: 19 195,20 €, 14,4 Tsd.":                                               {"19 195,20 €", "14,4 Tsd"},
		"收入为4200万": {"4200万"},
	}
	for answer, want := range tests {
		var got []string
		for _, f := range figure.Check(figure.Input{Text: answer}).Figures {
			got = append(got, f.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("figures of %q = %q, want %q", answer, got, want)
		}
	}
}

func TestRoundingScaleAndUnits(t *testing.T) {
	type list = []string
	tests := []struct {
		source       string
		right, wrong list
	}{
		{"Revenue: $4,236,000",
			list{"$4.2M", "$4.24 million", "4,236,000", "$4,200,000", "about $4M", "$4,236k"},
			list{"$4.3M", "$4.2B", "$4,263,000", "€4.2M", "4.2%", "$4,236", "less than $4M"}},
		{"(in thousands)\nRevenue | 4,236", list{"$4.2M", "4,236", "$4,236,000"}, list{"$4,236 million", "$4.2B"}},
		{" | £m\nRevenue | 87.3", list{"£87.3 million", "£87m"}, list{"£87.3bn", "£87.3k", "$87.3M"}},
		{" | $'000\nRent | 950", list{"$950,000"}, list{"$950M"}},
		{"Margin rose to 61.8%.", list{"62%", "61.8 percent"}, list{"61%", "$61.8", "6.18%"}},
		{"Umsatz: 1.234.567,50 € und 4.200 €", list{"€1.23M", "€4,200"}, list{"€1,234"}},
		{"売上は4,200万円。", list{"4200万円", "¥42M", "0.42億円"}, list{"4,200億円"}},
		{"Notice is forty-five (45) days, from 2019.", list{"45 days"}, list{"54 days", "45 months", "$45", "$2,019"}},
		{"The term is twenty-four months.", list{"two years"}, list{"24 days"}},
		{"The fee is $1,500 per month.", list{"$1,500 a month"}, list{"$1,500 a year"}},
	}
	for _, tt := range tests {
		in := figure.Input{Sources: []source.Source{document(1, tt.source)}}
		for _, text := range slices.Concat(tt.right, tt.wrong) {
			if f := only(t, in, "It is "+text+" [S1]."); f.Traced != slices.Contains(tt.right, text) {
				t.Errorf("%q against %q is %s: %s", text, tt.source, f.Status, f.Reason)
			}
		}
	}
}

func TestAFigureCarriesItsFactAndItsReason(t *testing.T) {
	right := only(t, company(), "Hosting was $12,960 in October.")
	if right.Status != figure.Sourced || right.Source != "S1" || right.Place != "Sheet!C3" || right.Repair ||
		right.Fact.Value != "12960" || right.Fact.Origin != "document:1" || right.Fact.Version != 1 {
		t.Errorf("right = %+v with %+v", right, right.Fact)
	}
	wrong := only(t, company(), "Hosting was $9,400 in October [S1].")
	if wrong.Reason != "This is September's figure. October's is $12,960." || !wrong.Repair || wrong.Instead.Place != "Sheet!C3" {
		t.Errorf("wrong = %+v", wrong)
	}
	if proposed := only(t, company(), "I suggest a cap of $5,000."); proposed.Status != figure.Assumed || proposed.Repair {
		t.Errorf("proposed = %+v", proposed)
	}
}

func TestCitationsAndWhoMayVouch(t *testing.T) {
	in := figure.Input{Said: []string{"we pay 150k"}, Sources: []source.Source{
		document(1, "Cash is 900,000."), document(2, "Cash is 900,000."),
		{ID: 3, Kind: source.Knowledge, Text: "Aim for a margin of 75%."},
		{ID: 4, Kind: source.Company, Title: figure.ProfileTitle, Text: "Headcount: 42"},
	}}
	in.Text = "Cash is $900k [S2]. Margin is 75%. We have 42 people, and pay $150,000 [S9, S2]."
	r := figure.Check(in)
	var got []string
	for _, f := range r.Figures {
		got = append(got, string(f.Status)+" "+f.Source)
	}
	if want := []string{"sourced S2", "untraced ", "stated S4", "stated "}; !slices.Equal(got, want) {
		t.Errorf("figures = %q", got)
	}
	if !strings.HasSuffix(figure.Mark(in.Text, r), "Cited, but not among the sources given: S9.") || !slices.Equal(r.Used(), []int64{2, 4}) {
		t.Errorf("report = %+v", r)
	}
	wantMarks(t, in, "A good margin is 75% [S3].")
}

func TestFiguresStoredWithoutAStatusGetOne(t *testing.T) {
	const stored = `{"figures":[{"text":"1","traced":true,"source":"S1"},{"text":"2","traced":true},
		{"text":"3","traced":false,"assumed":true,"source":"S2"},{"text":"4","traced":false}]}`
	var r figure.Report
	if err := json.Unmarshal([]byte(stored), &r); err != nil {
		t.Fatal(err)
	}
	for i, want := range []figure.Status{figure.Sourced, figure.Stated, figure.Assumed, figure.Untraced} {
		if r.Figures[i].Status != want {
			t.Errorf("figure %d is %q, want %q", i, r.Figures[i].Status, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("Revenue was $(4.2) million, 10-15% [S1] of 1.234,5 €; forty-five 3x", "in thousands | 4,200 | 1 250 000")
	f.Add("| a | 2026 |\n|--|--|\n| b | (5) |\n\n\\frac{6}{3} = 2 on 3 May, doubled", " | 2026\nb | 5\n\n7\n")
	f.Fuzz(checkAnyText)
}

func checkAnyText(t *testing.T, answer, text string) {
	defer func() {
		if failure := recover(); failure != nil {
			t.Fatalf("%q against %q: %v\n%s", answer, text, failure, debug.Stack())
		}
	}()
	in := company()
	in.Text, in.Sources, in.Said = answer, append(in.Sources, document(3, text)), []string{text}
	r := figure.Check(in)
	if _, err := json.Marshal(r); err != nil {
		t.Fatal(err)
	}
	end := 0
	for _, fig := range r.Figures {
		if fig.Start < end || answer[fig.Start:fig.End] != fig.Text || fig.Reason == "" {
			t.Fatalf("in %q, %+v is out of place, or has no reason", answer, fig)
		}
		end = fig.End
	}
}

func BenchmarkCheckWithoutFigures(b *testing.B) {
	in := company()
	in.Text = strings.Repeat("Hire the first engineer in March 2027, then review the plan [S1]. ", 30)
	for b.Loop() {
		figure.Check(in)
	}
}

// BenchmarkCheck is a long answer: 25 uncited figures, five of them wrong, against twelve passages of 60 numbers.
func BenchmarkCheck(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var in figure.Input
	var answer strings.Builder
	for id := range int64(12) {
		var text strings.Builder
		text.WriteString("The table shows the costs of each team (in thousands):\n\nLine | 2026 | 2025 | 2024\n")
		for row := range int64(20) {
			name, value := fmt.Sprintf("Team%c%cx costs", 'a'+id, 'a'+row), 1000+random.IntN(9000)
			fmt.Fprintf(&text, "%s | %d | %d | %d\n", name, value, value*9/10, value*8/10)
			if n := 12*row + id; n < 25 {
				fmt.Fprintf(&answer, "In %d, %s came to $%.1fM. ", 2026-n/20, name, float64(value)/1000)
			}
		}
		in.Sources = append(in.Sources, document(id+1, text.String()))
	}
	in.Text = answer.String()
	for b.Loop() {
		if r := figure.Check(in); r.Untraced() != 5 {
			b.Fatal(figure.Mark(in.Text, r))
		}
	}
}

func TestFiguresPastTheLimitAreMarkedAndStartNoRepair(t *testing.T) {
	in := company()
	in.Text = strings.Repeat("Hosting was $12,960 in October.\n\n", 2001)
	r := figure.Check(in)
	if r.Untraced() != 1 || r.Figures[2000].Traced || len(r.Repairs()) != 0 {
		t.Errorf("%d figures are marked, and %d are to be repaired", r.Untraced(), len(r.Repairs()))
	}
}

// TestAnyTextCanBeChecked shuffles the pieces that the reader looks for.
func TestAnyTextCanBeChecked(t *testing.T) {
	parts := strings.Split("$12,960~9,400~(1)~5%~-3~2026~Oct~31 March 2027~Q3~FY26~doubled~two~0~ = ~ / ~ - ~(~)~, ~. ~: ~ | ~|~\n~\n\n~"+
		"\n- ~\n|---|\n~# ~**~[S1]~[S3]~![a](chart:S3)~\\frac{~}{~}~ and ~ of ~ from ~ to ~ by ~ was ~ rose ~ above ~ than ~budget~"+
		"hosting~revenue~total~cash~ends~out~instead~respectively~ months~ a year~net ~?~→~€~\t~ ~ ~ ~ ", "~")
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var s strings.Builder
		for range random.IntN(24) {
			s.WriteString(parts[random.IntN(len(parts))])
		}
		return s.String()
	}
	for range 1500 {
		checkAnyText(t, text(), text())
	}
}

// BenchmarkCheckBesideALongList has 25 figures from a spreadsheet of 1,500 rows, which has been read before.
func BenchmarkCheckBesideALongList(b *testing.B) {
	var rows [][]string
	var answer strings.Builder
	var in figure.Input
	for i := range 1500 {
		rows = append(rows, []string{fmt.Sprint("Customer ", i+1), fmt.Sprint(1007 + 13*i), fmt.Sprint(2011 + 17*i)})
		if i < 25 {
			fmt.Fprintf(&answer, "Customer %d paid $%d in October. ", i+1, 2011+17*i+i/20)
		}
	}
	head := source.Source{ID: 1, Origin: "document:1"}
	file, _ := sheet(head, source.Fact{}, []string{"2026-09", "2026-10"}, rows...)
	_, passage := sheet(head, source.Fact{}, []string{"2026-09", "2026-10"}, rows[:200]...)
	in.Text, in.Files, in.Sources = answer.String(), []*figure.File{file}, []source.Source{passage}
	for b.Loop() {
		if r := figure.Check(in); r.Untraced() != 5 {
			b.Fatal(figure.Mark(in.Text, r))
		}
	}
}

// BenchmarkLongAnswer shows how the time grows: a list of so many figures, half of them wrong, against as many rows.
func BenchmarkLongAnswer(b *testing.B) {
	for _, rows := range []int{100, 400, 1600} {
		var table, answer strings.Builder
		table.WriteString("Customer | 2026\n")
		for i := range rows {
			fmt.Fprintf(&table, "Customer %d | %d\n", i+1, 10007+13*i)
			fmt.Fprintf(&answer, "- Customer %d paid $%d in 2026.\n", i+1, 10007+13*i+i%2)
		}
		in := figure.Input{Text: answer.String(), Sources: []source.Source{document(1, table.String())}}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				figure.Check(in)
			}
		})
	}
}
