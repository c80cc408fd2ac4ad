package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

var (
	sooner = term.SetOf("sooner earlier before")
	later  = term.SetOf("later after")
)

// deriveSpan works out "five months sooner" from the dates that its sentence states around it.
func (e *evidence) deriveSpan(c *claim, claims []*claim) (verdict, bool) {
	dates := slices.DeleteFunc(slices.Clone(claims), func(other *claim) bool {
		return other.Group != c.Group || other.Kind != mention.Date || !other.When.Dated()
	})
	next := slices.IndexFunc(dates, func(date *claim) bool { return date.Start > c.Start })
	if next < 1 {
		return verdict{}, false
	}
	first, second := dates[next-1], dates[next]
	words := term.Words(e.Text[c.End:second.Start])
	words = words[:min(len(words), 2)] // its unit, and the word that orders the dates
	if !sooner.Any(words) && !later.Any(words) {
		return verdict{}, false
	}
	length, isKnown := lengthBetween(second.When, first.When, c.Unit)
	if !isKnown || !c.rounds(length) {
		return verdict{}, false
	}
	if later.Any(words) != (length > 0) {
		return verdict{status: Conflict, reason: fmt.Sprintf("%s and %s are in the other order.", first.text, second.text)}, true
	}
	work := &computed{formula: fmt.Sprintf("the time between %s and %s", first.text, second.text)}
	work.useClaim(first)
	work.useClaim(second)
	return e.standing(c, &match{fact: resultOf(c, math.Abs(length), work)}), true
}

// lengthBetween returns how long after one date another is. Only two days give a length in days or weeks.
func lengthBetween(from, to mention.Period, unit string) (length float64, isKnown bool) {
	start, end := from.From.Time(), to.From.Time()
	areDays := from.Grain == quantity.Daily && to.Grain == quantity.Daily
	days := end.Sub(start).Hours() / 24
	months := float64(12*(end.Year()-start.Year()) + int(end.Month()-start.Month()))
	if areDays {
		months += float64(end.Day()-start.Day()) / 31
	}
	switch unit {
	case "day":
		return days, areDays
	case "week":
		return days / 7, areDays
	case "month", "quarter", "year":
		return months / monthsIn[unit], true
	}
	return 0, false
}
