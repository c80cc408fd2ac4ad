package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// MaxCompared scenarios fit in one chart with their baseline.
const MaxCompared = 5

// A Comparison is one line of a workbook in several scenarios.
type Comparison struct {
	Scenarios []Scenario
	Lines     []Line // one for each scenario
}

// Compare works out one line in each scenario. line is a row or its name; empty takes the first scenario's first.
// The scenarios may be of different versions, in which the line is found by its name.
func (s *Store) Compare(ctx context.Context, c access.Clearance, ids []int64, line string) (Comparison, error) {
	if len(ids) == 0 || len(ids) > MaxCompared {
		return Comparison{}, fault.Invalid("Choose from one to %d scenarios to compare.", MaxCompared)
	}
	var comparison Comparison
	for _, id := range ids {
		sc, err := s.Get(ctx, c, id)
		if err != nil {
			return Comparison{}, err
		}
		plan := workbook.Plan{Changes: sc.Plan.Changes, Seek: sc.Plan.Seek, Outputs: sc.Plan.Outputs}
		if len(comparison.Scenarios) > 0 {
			plan.Outputs = []string{comparison.lineFor(sc)}
		} else if line != "" {
			plan.Outputs = []string{line}
		}
		result, err := s.Try(ctx, c, sc.Document, plan)
		if err != nil {
			return Comparison{}, err
		}
		lines := Lines(result.Outputs)
		if len(lines) == 0 {
			return Comparison{}, fault.Invalid(
				"The scenario “%s” has no figures there. Name a row of the workbook, such as its closing cash.",
				sc.Name,
			)
		}
		comparison.Scenarios = append(comparison.Scenarios, sc)
		comparison.Lines = append(comparison.Lines, lines[0])
	}
	return comparison, nil
}

// lineFor names the first scenario's line for another: by its cells in the same version, and else by its name.
func (c Comparison) lineFor(sc Scenario) string {
	outputs := c.Lines[0].Outputs
	first, last := outputs[0], outputs[len(outputs)-1]
	sheet := first.Cell[:strings.LastIndexByte(first.Cell, '!')+1]
	switch {
	case sc.Document.Ref() == c.Scenarios[0].Document.Ref() && c.Lines[0].Name != "":
		return first.Cell + ":" + strings.TrimPrefix(last.Cell, sheet)
	case sc.Document.Ref() == c.Scenarios[0].Document.Ref():
		return first.Cell
	case sc.Document.ID == c.Scenarios[0].Document.ID:
		return sheet + first.Label.Name
	}
	return first.Label.Name
}

// Title names the line that is compared.
func (c Comparison) Title() string {
	if c.Lines[0].Name == "" {
		return c.Lines[0].Heading(c.Lines[0].Outputs[0])
	}
	return c.Lines[0].Name
}

// Table has a row for each of the first scenario's periods, and after its heading a figure for the
// first scenario's baseline and for each scenario. A scenario that lacks the period has the zero Figure.
func (c Comparison) Table() (columns, headings []string, figures [][]workbook.Figure) {
	columns = []string{"Baseline"}
	for _, sc := range c.Scenarios {
		name := sc.Name
		if slices.ContainsFunc(
			c.Scenarios,
			func(other Scenario) bool { return other.Document.Version != sc.Document.Version },
		) {
			name += fmt.Sprint(", version ", sc.Document.Version)
		}
		columns = append(columns, name)
	}
	for i, o := range c.Lines[0].Outputs {
		if c.Lines[0].Name == "" && i > 0 {
			break
		}
		row := []workbook.Figure{o.Was(), o.Figure}
		for _, line := range c.Lines[1:] {
			var f workbook.Figure
			if index := slices.IndexFunc(
				line.Outputs,
				func(other workbook.Output) bool { return other.Label.Period == o.Label.Period },
			); index >= 0 {
				f = line.Outputs[index].Figure
			}
			row = append(row, f)
		}
		headings, figures = append(headings, c.Lines[0].Heading(o)), append(figures, row)
	}
	return columns, headings, figures
}

// Chart draws the table. It leaves out the totals for quarters or years that stand among months.
func (c Comparison) Chart() (chart.Chart, error) {
	const mostPoints = 200
	columns, headings, figures := c.Table()
	counts := map[string]int{}
	commonest := ""
	for _, heading := range headings {
		form := workbook.PeriodForm(heading)
		counts[form]++
		if counts[form] > counts[commonest] {
			commonest = form
		}
	}
	var rows [][]string
	for i, heading := range headings {
		if workbook.PeriodForm(heading) != commonest || len(rows) == mostPoints {
			continue
		}
		row := []string{heading}
		for _, f := range figures[i] {
			if f.Value.Kind != workbook.Number {
				f = workbook.Figure{}
			}
			row = append(row, strings.TrimSuffix(f.String(), "%"))
		}
		rows = append(rows, row)
	}
	kind, title := chart.Line, c.Title()
	if len(rows) < 3 {
		kind = chart.Bar
	}
	if figures[0][0].Format.Percent {
		title += " (%)"
	}
	drawn, err := chart.New(kind, title, append([]string{"Period"}, columns...), rows)
	drawn.Note = "Source: " + c.Scenarios[0].Document.Name + ", recalculated"
	return drawn, err
}

// Alone returns the comparison of a scenario's first line with its baseline, if it has a line over time.
func (sc Scenario) Alone() (Comparison, bool) {
	lines := Lines(sc.Outputs)
	if len(lines) == 0 || lines[0].Name == "" || len(lines[0].Outputs) < 2 {
		return Comparison{}, false
	}
	return Comparison{[]Scenario{sc}, lines[:1]}, true
}

// Report writes the table as text.
func (c Comparison) Report() string {
	columns, headings, figures := c.Table()
	lines := []string{c.Title() + " | " + strings.Join(columns, " | ")}
	for i, line := range headings {
		for _, f := range figures[i] {
			line += " | " + f.String()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
