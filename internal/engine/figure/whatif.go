package figure

import (
	"regexp"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// The headings under which an answer's table sets a what-if beside its baseline.
var (
	baselineHeading = regexp.MustCompile(`(?i)\bbase(line| case)?\b`)
	whatIfHeading   = regexp.MustCompile(`(?i)\b(scenario|what.if)\b`)
)

// With one of these words, a sentence speaks of the workbook as it was.
var unchanged = term.SetOf("before without originally")

// whatIfAgreement is scenarioAgreement for the results of a recalculated workbook: its baseline, a named scenario,
// and their difference. It leaves the decision to the usual rules if the fact is none, or the claim speaks of the past.
func (c *claim) whatIfAgreement(f *fact) (_ agreement, decided bool) {
	if f.carried == nil {
		return unknown, false
	}
	isBaseline := f.carried.Scenario == "baseline"
	isDifference := f.carried.Scenario == "variance"
	switch f.carried.Scenario {
	case "", "actual", "budget", "forecast":
		return unknown, false
	}
	if !isBaseline && (f.body == nil || f.body.Kind != source.Calculation) {
		return unknown, false
	}
	saysBaseline, saysWhatIf := baselineHeading.MatchString(c.Column), whatIfHeading.MatchString(c.Column)
	if c.Cell == nil {
		saysBaseline = baselineHeading.MatchString(c.Label) || c.says(unchanged)
	}
	switch {
	case c.Cell == nil && saysBaseline && isBaseline:
		return agrees, true
	case c.Cell != nil && saysBaseline != saysWhatIf && c.Role != mention.Change:
		if !isDifference && saysBaseline == isBaseline {
			return agrees, true
		}
		return differs, true
	case c.setsScenario:
		return unknown, false
	}
	// "Cash is $84,785" is as likely to speak of the scenario as "would be" is.
	return unknown, true
}
