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
	Error     string             `json:"error,omitempty"`
	CostUSD   float64            `json:"cost_usd"`
	Answer    string             `json:"answer"`
}

// A Report is a whole evaluation. Saved as JSON, it is the baseline of a later one.
type Report struct {
	Results []Result `json:"results"`
	CostUSD float64  `json:"cost_usd"`
}

func (r *Report) add(result Result) {
	r.Results, r.CostUSD = append(r.Results, result), r.CostUSD+result.CostUSD
}

// Failures says why the evaluation does not pass. Dimensions are compared over the scenarios that both reports scored.
func (r Report) Failures(baseline Report) (failures []string) {
	now, before := map[string]float64{}, map[string]float64{}
	for _, result := range r.Results {
		switch {
		case result.Error != "":
			failures = append(failures, result.ID+": "+result.Error)
			continue
		case result.Overall < passMark:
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
	return failures
}
