package figure_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
)

func TestAPersonsComparisonDoesNotDateTheirFigure(t *testing.T) {
	said := []string{"MRR $350K (August $338K). 212 customers (209)."}
	for text, traced := range map[string]bool{
		"| Measure | Now |\n|---|---|\n| MRR | $350K |": true,
		"MRR is $350K.":            true,
		"MRR was $338K in August.": true,
		"MRR was $350K in August.": false,
	} {
		if f := figure.Check(figure.Input{Text: text, Said: said}).Figures[0]; f.Traced != traced {
			t.Errorf("in %q it is %s: %s", text, f.Status, f.Reason)
		}
	}
}

func TestTalkOfTheBudgetNearAnActualFigureIsNoConflict(t *testing.T) {
	fact := func(scenario, value string) source.Fact {
		return source.Fact{Value: value, Unit: "%", Subject: []string{"Gross margin"}, Period: "2026-10", Scenario: scenario}
	}
	books := source.Source{ID: 1, Kind: source.Document}.WithFacts(fact("actual", "81.2"), fact("budget", "83.5"))
	for text, traced := range map[string]bool{
		"Gross margin fell to 81.2% as hosting ran over budget [S1].":                                         true,
		"## Revenue met the budget\n\nGross margin was 81.2% in October [S1].":                                true,
		"| October | Actual | Budget | Variance |\n|-|-|-|-|\n| Gross margin | 81.2% | 83.5% | -2.3 points |": true,
		"Gross margin was 81.2%, which is above budget [S1].":                                                 false,
	} {
		report := figure.Check(figure.Input{Text: text, Sources: []source.Source{books}})
		if (report.Untraced() == 0) != traced {
			t.Errorf("%q gives %s", text, figure.Mark(text, report))
		}
	}
}
