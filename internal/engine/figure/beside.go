package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// An operand is a figure of the text, or a fact of a source, to compute with.
type operand struct {
	claim          *claim // nil for a source's fact
	fact           *fact
	written, exact float64
	isPercent      bool
}

func (c *claim) operand() operand {
	return operand{c, c.fact, c.Value, exactValue(symbol{value: c.Value, claim: c}), c.Unit == "%"}
}

func (f *fact) operand() operand { return operand{nil, f, f.amount(), f.amount(), f.isPercent()} }

// A way is one piece of arithmetic that may give a figure.
type way struct {
	formula  string // with a verb for each operand
	operands []operand
	compute  func(x []float64) float64
}

func (w way) values(exact bool) []float64 {
	values := make([]float64, len(w.operands))
	for i, o := range w.operands {
		values[i] = o.written
		if exact {
			values[i] = o.exact
		}
	}
	return values
}

// gives reports whether the arithmetic comes to a claim's value, from its operands as they are or as they are written.
func (w way) gives(c *claim) (float64, bool) {
	for _, exact := range []bool{true, false} {
		value := w.compute(w.values(exact))
		if c.Kind == mention.Multiple && c.isNear(value) || c.Kind == mention.Amount && value != 0 && c.rounds(value) {
			return value, true
		}
		first := w.operands[0]
		if c.Scale == 0 && c.Unit == "" && first.claim == nil && c.rounds(value/math.Pow10(first.fact.scale())) {
			return value, true
		}
	}
	return 0, false
}

// isNear reports whether a ratio is what a word such as "doubled" means.
func (c *claim) isNear(ratio float64) bool {
	ratio /= c.Value
	if c.Value < 1 {
		ratio = 1 / ratio
	}
	switch {
	case c.Bound > 0:
		return ratio >= 1 && ratio < 1.5
	case c.Hedged:
		return ratio >= 0.85 && ratio <= 1.15
	}
	return ratio >= 0.95 && ratio <= 1.15
}

func (w way) working() *computed {
	work := &computed{}
	texts := make([]any, len(w.operands))
	for i, o := range w.operands {
		if o.claim != nil {
			texts[i] = o.claim.text
			work.useClaim(o.claim)
		} else {
			texts[i] = decimal(o.exact)
			work.use(input{typed: decimal(o.exact), fact: o.fact})
		}
	}
	work.formula = fmt.Sprintf(w.formula, texts...)
	return work
}

var annualising = term.SetOf("annualised annualized arr")

var averaging = term.SetOf("average averaged averages averaging mean avg")

// waysTo returns the arithmetic on some figures that fits what a claim says that it is.
func waysTo(c *claim, beside []*claim) (ways []way) {
	var alike []operand
	for _, other := range beside {
		if other.Unit == c.Unit && (other.Role != mention.Change || c.Role == mention.Change) {
			alike = append(alike, other.operand())
		}
	}
	isColumn := c.Cell != nil && len(beside) > 0 && beside[0].Group != c.Group
	if c.Kind == mention.Amount && (c.Totalled || c.Cell != nil && c.Cell.Total || c.Digits >= 3 || c.says(averaging)) {
		ways = sumWays(c, alike)
	}
	if c.says(remaining) {
		ways = append(ways, remainderWays(c, alike)...)
	}
	if isColumn && c.Digits < 3 || len(beside) > 2*mostBeside {
		return ways
	}
	for _, a := range beside {
		for _, b := range beside {
			if a != b {
				ways = append(ways, pairWays(c, a.operand(), b.operand())...)
			}
		}
		per, theirs := c.Per, a.Per
		if c.says(annualising) {
			per = "year"
		}
		if theirs == "" && len(a.periods) == 1 && a.periods[0].Months == 1 {
			theirs = "month"
		}
		if theirs == "" && a.fact != nil && a.fact.body != nil {
			theirs = perOf(a.fact)
		}
		if per != "" && theirs != "" && per != theirs {
			factor := monthsIn[per] / monthsIn[theirs]
			ways = append(ways, way{"%s × " + phrase.Amount(factor), []operand{a.operand()}, func(x []float64) float64 {
				return x[0] * factor
			}})
		}
	}
	return ways
}

// sumWays returns the sums, and for an average the means, of each run of operands that ends with the last.
func sumWays(c *claim, operands []operand) (ways []way) {
	total := func(x []float64) (sum float64) {
		for _, v := range x {
			sum += v
		}
		return sum
	}
	for first := 0; first+2 <= len(operands) && len(ways) < 100; first++ {
		for _, run := range [][]operand{operands[first:], operands[:len(operands)-first]} {
			formula := strings.TrimPrefix(strings.Repeat(" + %s", len(run)), " + ")
			if c.says(averaging) {
				mean := func(x []float64) float64 { return total(x) / float64(len(x)) }
				ways = append(ways, way{fmt.Sprintf("(%s) / %d", formula, len(run)), run, mean})
			} else {
				ways = append(ways, way{formula, run, total})
			}
		}
	}
	return ways
}

var remaining = term.SetOf("leaves leaving left remaining remains remainder rest")

// remainderWays returns what is left of 100% after a share, and of each amount after those that follow it.
func remainderWays(c *claim, operands []operand) (ways []way) {
	for i := range operands {
		run := operands[i:]
		switch {
		case c.Unit == "%":
			ways = append(ways, way{"100%% − %s", run[:1], func(x []float64) float64 { return 1 - x[0] }})
		case len(run) > 1:
			formula := "%s" + strings.Repeat(" − %s", len(run)-1)
			ways = append(ways, way{formula, run, func(x []float64) float64 {
				left := x[0]
				for _, v := range x[1:] {
					left -= v
				}
				return left
			}})
		}
	}
	return ways
}

func pairWays(c *claim, a, b operand) []way {
	pair := []operand{a, b}
	ratio := way{"%s / %s", pair, func(x []float64) float64 { return x[0] / x[1] }}
	isChange := c.Role == mention.Change || c.Kind == mention.Multiple || mention.NamesChange(c.Label+" "+c.Column)
	isInOrder := b.claim.Role == mention.Baseline ||
		a.claim.Role != mention.Baseline && (a.fact == nil || b.fact == nil || order(a.fact, b.fact) >= 0)
	sum := way{"%s + %s", pair, func(x []float64) float64 { return x[0] + x[1] }}
	isOneRow := a.fact != nil && b.fact != nil && len(a.fact.Own) > 0 && slices.Equal(a.fact.Own, b.fact.Own)
	switch {
	case a.claim.Role == mention.Change && b.claim.Role == mention.Change && c.Totalled && c.Unit == a.claim.Unit:
		return []way{sum}
	case a.claim.Role == mention.Change && c.Unit == "%" && !a.isPercent && !b.isPercent:
		if endsAt(a.fact, b.fact) {
			return nil // a change is a percentage of where it began
		}
		return []way{ratio}
	case a.isPercent != b.isPercent && c.Unit == "" && c.Kind == mention.Amount && b.isPercent:
		return []way{{"%s × %s", pair, func(x []float64) float64 { return x[0] * x[1] }}}
	case a.isPercent != b.isPercent, a.claim.Role == mention.Change && c.Digits < 3,
		b.claim.Role == mention.Change && c.Digits < 3:
		return nil
	case isChange && isInOrder:
		return changeWays(c, a, b)
	case isChange:
		return nil
	case c.Unit == "%" && !a.isPercent:
		return []way{ratio, {"1 − %s / %s", pair, func(x []float64) float64 {
			return 1 - x[0]/x[1]
		}}}[:1+count(c.Digits >= 3 && !isOneRow)]
	case c.Currency != "" && a.claim.Currency != "" && b.claim.Currency == "" && b.claim.Unit == "" && c.Digits == 2 &&
		a.claim.Group == c.Group && b.claim.Group == c.Group:
		return []way{ratio} // what each one cost
	case c.Unit == "year" && b.fact != nil && b.fact.body != nil && perOf(b.fact) == "month":
		return nil
	case c.Currency == "" && c.Scale == 0 && c.Counts == "" && c.Unit != "%" && c.Digits >= 2:
		return append(changeWays(c, a, b)[:count(c.Digits >= 3)], ratio)
	case c.Digits >= 3 && c.Unit == a.claim.Unit:
		product := way{"%s × %s", pair, func(x []float64) float64 { return x[0] * x[1] }}
		return append(changeWays(c, a, b), product, ratio, sum)
	}
	return nil
}

// endsAt reports whether a change was worked out from two facts, of which this is the later or the actual one.
func endsAt(change, f *fact) bool {
	if change == nil || f == nil {
		return false
	}
	roots := change.roots()
	at := slices.Index(roots, f)
	return len(roots) == 2 && at >= 0 && (order(f, roots[1-at]) > 0 || isPlanned(roots[1-at]) && !isPlanned(f))
}

// changeWays returns the ways in which a claim may state the change from one operand to another, the likeliest first.
func changeWays(c *claim, now, before operand) []way {
	pair := []operand{now, before}
	difference := way{"%s − %s", pair, func(x []float64) float64 { return x[0] - x[1] }}
	relative := way{"(%[1]s − %[2]s) / %[2]s", pair, func(x []float64) float64 {
		return (x[0] - x[1]) / math.Abs(x[1])
	}}
	switch {
	case c.Kind == mention.Multiple || c.Unit == "x":
		return []way{{"%s / %s", pair, func(x []float64) float64 { return x[0] / x[1] }}}
	case c.Unit == "%" && now.isPercent:
		return []way{difference, relative}
	case c.Unit == "%":
		return []way{relative}
	}
	return []way{difference}
}

// pairAround returns the level and the baseline that a claim's sentence compares, if it has exactly one of each.
func pairAround(c *claim, claims []*claim) (now, before *claim) {
	for _, other := range claims {
		switch {
		case other.Group != c.Group || other.Kind != mention.Amount || other.Role == mention.Change ||
			other.isDropped || other.isOperand:
		case other.Role == mention.Baseline && before == nil:
			before = other
		case other.Role == mention.Level && now == nil:
			now = other
		default:
			return nil, nil
		}
	}
	if now == nil || before == nil || now.Unit != before.Unit {
		return nil, nil
	}
	return now, before
}
