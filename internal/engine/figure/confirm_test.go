package figure_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
)

func statusesIn(r figure.Report) string {
	var all []string
	for _, f := range r.Figures {
		all = append(all, string(f.Status))
	}
	return strings.Join(all, " ")
}

func confirmedByAna(t *testing.T, r *figure.Report, target figure.Target, text, question string) source.Fact {
	t.Helper()
	stated, err := r.Statement(target, text, question)
	stated.ConfirmedBy = "Ana"
	if err == nil {
		at := time.Date(2027, 3, 3, 9, 0, 0, 0, time.UTC)
		err = r.SetConfirmation(target, &figure.Confirmation{By: "Ana", At: at, Stated: stated})
	}
	if err != nil {
		t.Fatal(err)
	}
	return stated
}

func TestAResultCountsOnceAllItsAssumptionsAreConfirmed(t *testing.T) {
	work := source.Working{Steps: []source.Step{
		{Name: "recruiting", Formula: "25000", Value: "25000", Inputs: []string{"25000"}},
		{Name: "laptops", Formula: "4300", Value: "4300", Inputs: []string{"4300"}},
		{Name: "hiring_cost", Formula: "recruiting + laptops", Value: "29300", Uses: []int{0, 1}},
	}}
	const text = "Recruiting would cost $25,000 [S1].\n\nThe hiring cost would be $29,300 [S1]."
	in := figure.Input{Text: text, Sources: []source.Source{{ID: 1, Kind: source.Calculation, Data: work.Encode()}}}
	r := figure.Check(in)
	want := func(statuses string) {
		t.Helper()
		if got := statusesIn(r); got != statuses {
			t.Fatalf("the figures are %s, want %s", got, statuses)
		}
	}
	want("assumed assumed")
	recruiting := confirmedByAna(t, &r, r.TargetOf(0), text, "")
	want("stated assumed")
	laptops := confirmedByAna(t, &r, figure.Target{IsAssumption: true, Number: 1}, text, "")
	want("stated calculated")
	if got := figure.Mark(text, r); got != text+"\n\nConfirmed by Ana on 3 March 2027: recruiting = 25000; laptops = 4300." {
		t.Errorf("the marked text is %q", got)
	}
	if err := r.SetConfirmation(r.TargetOf(0), nil); err != nil {
		t.Fatal(err)
	}
	want("assumed assumed")

	in.Confirmed = []source.Fact{recruiting, laptops}
	if later := figure.Check(in); later.Untraced() > 0 {
		t.Errorf("a later check finds %s", statusesIn(later))
	}
}

func TestArithmeticInTheTextFollowsItsConfirmedFigure(t *testing.T) {
	const text = "Suppose the agency costs $5,400 a month. That would be $5,400 × 12 = $64,800 a year."
	r := figure.Check(figure.Input{Text: text})
	for i, f := range r.Figures {
		if f.Text == "$5,400" && !r.Figures[i].Traced {
			confirmedByAna(t, &r, r.TargetOf(i), text, "")
		}
	}
	if last := r.Figures[len(r.Figures)-1]; last.Status != figure.Calculated {
		t.Errorf("the figures are %s: %+v", statusesIn(r), last)
	}
}

func TestAConfirmedFigureSupportsOnlyWhatItsSentenceSaid(t *testing.T) {
	for text, question := range map[string]string{
		"Catering was $7,310 in October 2026.": "",
		"It was $7,310.":                       "What did catering cost in October 2026?",
	} {
		r := figure.Check(figure.Input{Text: text, Said: []string{question}})
		stated := confirmedByAna(t, &r, r.TargetOf(0), text, question)
		for later, want := range map[string]bool{
			"In October 2026, catering cost $7,310.": true,
			"Catering was $7,310 in November 2026.":  false,
			"Payroll was $7,310 in October 2026.":    false,
		} {
			got := figure.Check(figure.Input{Text: later, Confirmed: []source.Fact{stated}})
			if got.Figures[0].Traced != want {
				t.Errorf("after %+v, %q is %s", stated, later, statusesIn(got))
			}
		}
	}
}

func TestAConflictCannotBeConfirmed(t *testing.T) {
	for _, status := range []figure.Status{figure.Conflict, figure.Stale} {
		r := figure.Report{Figures: []figure.Figure{{Text: "$19,400", Status: status, Reason: "October's is $23,960."}}}
		_, err := r.Statement(figure.Target{}, "$19,400", "")
		if !errors.Is(err, fault.ErrConflict) || !strings.Contains(err.Error(), "$23,960") {
			t.Errorf("confirming a %s figure gives %v", status, err)
		}
	}
}
