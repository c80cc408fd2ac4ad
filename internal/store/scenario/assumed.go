package scenario

import (
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// markAssumptions marks each change that the user's own words do not give.
func markAssumptions(r *workbook.Result, said quantity.Said) {
	for i, a := range r.Changes {
		if a.Change < 0 {
			// What a goal seek finds follows from its target. Zero needs no saying: it is breaking even, or running
			// out.
			r.Changes[i].Assumed = !givesTyped(said, r.Plan.Seek.Target) && r.Plan.Seek.Target != "0"
			continue
		}
		change := &r.Plan.Changes[a.Change]
		if change.From == "" && !gives(said, a, *change) {
			r.Changes[i].Assumed, change.Assumed = true, true
		}
	}
	if r.Plan.Sensitivity == nil {
		return
	}
	for i, input := range r.Plan.Sensitivity.Inputs {
		r.Plan.Sensitivity.Inputs[i].Assumed = slices.ContainsFunc(
			input.Values,
			func(v string) bool { return !givesTyped(said, v) },
		)
	}
}

func gives(said quantity.Said, a workbook.Applied, change workbook.Change) bool {
	switch {
	case change.Add != "":
		return givesTyped(said, change.Add)
	case strings.HasPrefix(a.After, "="):
		return givesFormula(said, a.After, a.Before)
	case a.Value.Kind == workbook.Date:
		return givesTyped(said, a.Value.Text)
	case a.Value.Kind == workbook.Number:
		before, _ := quantity.ParseAmount(a.Before)
		return said.HasNumber(a.Value.Number) || givesStep(said, before.Float(), a.Value.Number)
	}
	// The name of a new row decides nothing, but any other text may be a switch.
	return change.Row != nil || a.After != "" && said.HasWords(a.After)
}

func givesTyped(said quantity.Said, typed string) bool {
	if date, is := quantity.ParseDate(typed); is {
		return said.HasDay(date.In(date.Shows))
	}
	if amount, is := quantity.ParseAmount(typed); is {
		return said.HasNumber(amount.Float())
	}
	return said.HasWords(typed)
}

// givesStep reports whether the user said by how much a number moves, as in "raise prices by 10%".
func givesStep(said quantity.Said, before, after float64) bool {
	return before != 0 &&
		(said.HasPercentage(after/before-1) || said.HasNumber(after-before) && math.Abs(after-before) > 12)
}

// givesFormula reports whether the user gave every constant that a formula adds to the one it replaces, and at least
// one.
func givesFormula(said quantity.Said, formula, before string) bool {
	units := []float64{0, 1, 12, 100, 365}
	old := workbook.Constants(before)
	given := false
	for _, number := range workbook.Constants(formula) {
		switch {
		case slices.Contains(old, number) || slices.Contains(units, number):
		case said.HasNumber(number) || said.HasNumber(number/100) || said.HasPercentage(number-1):
			given = true
		default:
			return false
		}
	}
	return given || said.HasWords(formula)
}
