package mention

import "github.com/cabinet/cabinet/internal/engine/figure/term"

var scenarios = map[string]string{
	"actual": "actual", "actuals": "actual", "actually": "actual",
	"budget": "budget", "budgeted": "budget", "budgets": "budget", "plan": "budget", "planned": "budget",
	"target":   "budget",
	"forecast": "forecast", "forecasts": "forecast", "forecasted": "forecast", "projected": "forecast",
	"projection": "forecast",
	"guidance":   "forecast", "outlook": "forecast", "model": "forecast", "modelled": "forecast", "modeled": "forecast",
}

var givingCause = term.SetOf(`as because since after when`)

// meeting has the verbs after which "the budget" is only what something is measured against.
var meeting = term.SetOf(`met meet meets meeting beat beats miss missed misses missing hit exceed exceeded exceeds`)

var measuredAgainst = term.SetOf(`against versus vs above below over under than to of with on beat missed
	exceeded behind`)

// scenarioIn returns the scenario that some words name. "Above budget" names none, and "a budget of" does.
func scenarioIn(words phrase) (scenario string) {
	for i, p := range words {
		named := scenarios[p.word]
		switch {
		case named == "actual":
			return named
		case named == "":
		case measuredAgainst[words.word(i-1)] && words.word(i+1) != "of" && (i > 1 || len(words) > i+1):
		case meeting[words.word(i-1)], meeting[words.word(i-2)] && planOwners[words.word(i-1)]:
		case p.word == "plan" && i > 0 && !planOwners[words.word(i-1)] && words[i-1].period == nil: // a pension plan
		case p.word == "plan" && isPlural(words.word(i+1)) && !verbs[words.word(i+1)]: // plan assets
		default:
			scenario = named
		}
	}
	return scenario
}

var planOwners = term.SetOf(`the our a against versus vs to`)

// IsScenario reports whether a term is a word such as "budget".
func IsScenario(t term.Term) bool { return scenarios[t.Stem] != "" }
