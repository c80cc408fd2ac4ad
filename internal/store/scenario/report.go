package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// A Line is outputs that are shown together: one row of the workbook over its periods, or cells that stand alone.
type Line struct {
	Name    string // empty for cells that stand alone
	Outputs []workbook.Output
}

// Lines groups a result's outputs for showing. It leaves out empty cells, and the labels that a range takes in.
func Lines(outputs []workbook.Output) []Line {
	var lines []Line
	var alone Line
	for _, o := range outputs {
		isLabel := o.Value.Kind == workbook.Text && o.Value == o.Baseline && o.Label.Name == ""
		last := len(lines) - 1
		switch {
		case isLabel || o.Problem == "" && o.Value.Kind == workbook.Empty && o.Baseline.Kind == workbook.Empty:
		case o.Label.Period == "":
			alone.Outputs = append(alone.Outputs, o)
		case last >= 0 && sameLine(lines[last].Outputs[0], o):
			lines[last].Outputs = append(lines[last].Outputs, o)
		default:
			lines = append(lines, Line{Name: cmp.Or(o.Label.Name, o.Cell), Outputs: []workbook.Output{o}})
		}
	}
	if len(alone.Outputs) > 0 {
		lines = append(lines, alone)
	}
	return lines
}

func sameLine(a, b workbook.Output) bool {
	return a.Line == b.Line && a.Label.Name == b.Label.Name && a.Label.Section == b.Label.Section
}

// Heading names an output within its line.
func (l Line) Heading(o workbook.Output) string {
	if l.Name != "" {
		return o.Label.Period
	}
	return cmp.Or(o.Label.String(), o.Cell)
}

// Problems lists, each once, why some of the line's cells have no value.
func (l Line) Problems() []string {
	var problems []string
	for _, o := range l.Outputs {
		if o.Problem != "" && !slices.Contains(problems, o.Problem) && len(problems) < 5 {
			problems = append(problems, o.Problem)
		}
	}
	return problems
}

// A Step is one of a plan's changes in words.
type Step struct {
	Change  int // its index in the plan, or -1 for what a goal seek found
	Cells   string
	Words   string
	Assumed bool
}

// Steps words a result's changes. A new row is one step.
func Steps(r workbook.Result) []Step {
	var steps []Step
	for _, a := range r.Changes {
		var change workbook.Change
		if a.Change >= 0 {
			change = r.Plan.Changes[a.Change]
		}
		name := cmp.Or(a.Label.String(), a.Cell)
		step := Step{Change: a.Change, Cells: a.Cell, Assumed: a.Assumed}
		switch last := len(steps) - 1; {
		case change.Row != nil && last >= 0 && steps[last].Change == a.Change:
			steps[last].Words += ", " + cellOfRow(a)
			steps[last].Assumed = steps[last].Assumed || a.Assumed
			continue
		case change.Row != nil:
			step.Words = "New row: " + cellOfRow(a)
		case change.Add != "":
			step.Words = name + ": " + change.Add + " added"
		default:
			step.Words = fmt.Sprintf(
				"%s: %s in place of %s",
				name,
				cmp.Or(a.After, "nothing"),
				cmp.Or(a.Before, "nothing"),
			)
		}
		if isRange := strings.Contains(
			a.Cell[strings.LastIndexByte(a.Cell, '!')+1:],
			":",
		); isRange &&
			change.Row == nil {
			step.Words += ", and likewise across the range"
		}
		if a.Change < 0 {
			step.Words += fmt.Sprintf(", found so that %s reaches %s", r.Plan.Seek.Output, r.Plan.Seek.Target)
		}
		if change.From != "" {
			step.Words += ", from " + change.From
		}
		steps = append(steps, step)
	}
	return steps
}

func cellOfRow(a workbook.Applied) string {
	if a.Value.Kind == workbook.Text {
		return a.After
	}
	if a.Label.Period != "" {
		return a.After + " from " + a.Label.Period
	}
	return strings.TrimSpace(a.Label.Heading + " " + a.After)
}

func summary(r workbook.Result) string {
	words := phrase.List(Steps(r), "; ", func(step Step) string { return step.Words })
	return cmp.Or(words, "No changes")
}

// Crossings words the answer to the plan's limit, for the baseline and for the scenario.
func Crossings(r workbook.Result) []string {
	var sentences []string
	for i, c := range r.Crossings {
		side := "below"
		if r.Plan.Limit.Above != "" {
			side = "above"
		}
		limit := workbook.Figure{Value: c.Limit, Format: c.Format}
		when := cmp.Or(c.Label.Period, c.Label.Heading, c.Cell)
		start := []string{"In the baseline", "In the scenario"}[i] + ", " + cmp.Or(c.Label.Name, r.Plan.Limit.Line)
		switch {
		case c.Problem != "":
			sentences = append(
				sentences,
				fmt.Sprintf("%s is not %s %s before %s, and unknown then. %s", start, side, limit, when, c.Problem),
			)
		case c.Crosses:
			sentences = append(
				sentences,
				fmt.Sprintf("%s is first %s %s in %s, at %s (%s).", start, side, limit, when, c.Figure, c.Cell),
			)
		default:
			sentences = append(
				sentences,
				fmt.Sprintf("%s is never %s %s, up to the model's end in %s.", start, side, limit, when),
			)
		}
	}
	return sentences
}

// Sensitivity lays a result's trials out as a table, whose first row and column have the inputs' values.
func Sensitivity(r workbook.Result) (title string, rows [][]string) {
	if len(r.Trials) == 0 {
		return "", nil
	}
	name := func(f workbook.Figure) string { return cmp.Or(f.Label.String(), f.Cell) }
	first := r.Trials[0]
	title = name(first.Output) + ", by " + name(first.Inputs[0])
	rows = [][]string{{name(first.Inputs[0]), name(first.Output)}}
	width := 1
	if len(first.Inputs) == 2 {
		title += " and " + name(first.Inputs[1])
		width = len(r.Plan.Sensitivity.Inputs[1].Values)
		rows[0] = rows[0][:1]
		for _, trial := range r.Trials[:width] {
			rows[0] = append(rows[0], name(trial.Inputs[1])+" "+trial.Inputs[1].String())
		}
	}
	for trials := range slices.Chunk(r.Trials, width) {
		row := []string{trials[0].Inputs[0].String()}
		for _, trial := range trials {
			row = append(row, trial.Output.String())
		}
		rows = append(rows, row)
	}
	return title, rows
}

// Report writes a scenario out as text, with tables whose cells are set apart by " | ".
func (sc Scenario) Report() string {
	lines := []string{
		fmt.Sprintf("Scenario %d, “%s”, on %s, version %d.", sc.ID, sc.Name, sc.Document.Name, sc.Document.Version),
	}
	add := func(format string, arguments ...any) { lines = append(lines, fmt.Sprintf(format, arguments...)) }
	for _, step := range Steps(sc.Result) {
		kind := "Change"
		if step.Assumed {
			kind = "Assumption"
		}
		add("%s at %s. %s.", kind, step.Cells, step.Words)
	}
	lines = slices.Concat(lines, sc.Notes, Crossings(sc.Result))
	if title, rows := Sensitivity(sc.Result); title != "" {
		add("\n%s", title)
		for _, row := range rows {
			add("%s", strings.Join(row, " | "))
		}
		if index := slices.IndexFunc(
			sc.Trials,
			func(t workbook.Trial) bool { return t.Output.Problem != "" },
		); index >= 0 {
			add("Unknown: %s", sc.Trials[index].Output.Problem)
		}
	}
	for _, line := range Lines(sc.Outputs) {
		add("\n%s | Cell | Baseline | Scenario | Difference", cmp.Or(line.Name, "Result"))
		for _, o := range line.Outputs {
			add("%s | %s | %s | %s | %s", line.Heading(o), o.Cell, o.Was(), o.Figure, o.Difference())
		}
		for _, problem := range line.Problems() {
			add("Unknown: %s", problem)
		}
	}
	return strings.Join(lines, "\n")
}
