package eval

import (
	"fmt"
	"slices"
	"strings"
)

const (
	passMark = 3.5
	maxDrop  = 0.10
)

// A Result is how one scenario went.
type Result struct {
	ID        string             `json:"id"`
	Overall   float64            `json:"overall"`
	Scores    map[string]float64 `json:"scores,omitempty"`
	Reason    string             `json:"reason,omitempty"`
	Consulted []string           `json:"consulted"`
	Missed    []string           `json:"missed,omitempty"` // required, and not consulted
	Figures   int                `json:"figures"`
	Untraced  []string           `json:"untraced,omitempty"`
	Calls     int64              `json:"calls"` // of models, the judge's too
	Error     string             `json:"error,omitempty"`
	CostUSD   float64            `json:"cost_usd"`
	Answer    string             `json:"answer"`

	// The rest is for a scenario with a known figure, which has no scores.
	Grade    Grade  `json:"grade,omitempty"`
	Expected string `json:"expected,omitempty"`
	Given    string `json:"given,omitempty"`
	Marked   bool   `json:"marked,omitempty"` // the check marked the figure given, be it right or wrong
}

// A Report is a whole evaluation. Saved as JSON, it is the baseline of a later one.
type Report struct {
	Results []Result `json:"results"`
	CostUSD float64  `json:"cost_usd"`
	Calls   int64    `json:"calls"`
	// Grades counts the scenarios with a known figure.
	Grades map[Grade]int `json:"grades,omitempty"`
}

func (r *Report) add(result Result) {
	r.Results = append(r.Results, result)
	r.CostUSD += result.CostUSD
	r.Calls += result.Calls
	if result.Grade == "" {
		return
	}
	if r.Grades == nil {
		r.Grades = map[Grade]int{}
	}
	r.Grades[result.Grade]++
}

// Tally words the grades, or is empty if no scenario had a known figure.
func (r Report) Tally() string {
	if len(r.Grades) == 0 {
		return ""
	}
	falseAlarms := 0
	for _, result := range r.Results {
		if result.Grade == Right && result.Marked {
			falseAlarms++
		}
	}
	return fmt.Sprintf("Figures: %d right (%d of them marked), %d wrong and marked, %d wrong and passed, %d not given.",
		r.Grades[Right], falseAlarms, r.Grades[WrongMarked], r.Grades[WrongPassed], r.Grades[NoFigure])
}

// fewerRight says so if, of the scenarios that both reports graded, over a tenth fewer are right.
func (r Report) fewerRight(baseline Report) []string {
	now, before := 0, 0
	for _, result := range r.Results {
		i := slices.IndexFunc(baseline.Results, func(old Result) bool { return old.ID == result.ID })
		if i < 0 || result.Grade == "" || baseline.Results[i].Grade == "" {
			continue
		}
		if result.Grade == Right {
			now++
		}
		if baseline.Results[i].Grade == Right {
			before++
		}
	}
	if float64(before-now) <= maxDrop*float64(before) {
		return nil
	}
	return []string{fmt.Sprintf("The right figures fell from %d in the baseline to %d.", before, now)}
}

// Failures says why the evaluation does not pass. Dimensions are compared over the scenarios that both reports scored.
func (r Report) Failures(baseline Report) (failures []string) {
	now, before := map[string]float64{}, map[string]float64{}
	for _, result := range r.Results {
		switch {
		case result.Error != "":
			failures = append(failures, result.ID+": "+result.Error)
			continue
		case result.Grade == WrongPassed:
			failures = append(failures, fmt.Sprintf("%s gave %s for %s, and it was not marked.", result.ID, result.Given, result.Expected))
		case result.Grade == "" && result.Overall < passMark:
			failures = append(failures, fmt.Sprintf("%s scored %.1f, under %.1f.", result.ID, result.Overall, passMark))
		}
		if i := slices.IndexFunc(baseline.Results, func(old Result) bool { return old.ID == result.ID && old.Error == "" }); i >= 0 {
			for name, score := range result.Scores {
				now[name], before[name] = now[name]+score, before[name]+baseline.Results[i].Scores[name]
			}
		}
	}
	for _, name := range Dimensions() {
		if drop := before[name] - now[name]; drop > maxDrop*before[name]+1e-9 {
			failures = append(failures, fmt.Sprintf("The score for %s fell by %.0f%% from the baseline.", strings.ReplaceAll(name, "_", " "), 100*drop/before[name]))
		}
	}
	return append(failures, r.fewerRight(baseline)...)
}
