// Package condition is a limit on one of the company's numbers: how it is read from a
// person's words, said back to them, and tested.
package condition

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// An Op compares a number with a limit. The values are public.
type Op string

// The comparisons.
const (
	Below   Op = "<"
	AtMost  Op = "<="
	Above   Op = ">"
	AtLeast Op = ">="
)

// Ops returns them all.
func Ops() []Op { return []Op{Above, AtLeast, Below, AtMost} }

// Words says what a number does while it meets the comparison.
func (op Op) Words() string {
	return map[Op]string{Below: "stays below", AtMost: "stays at or below", Above: "stays above", AtLeast: "stays at or above"}[op]
}

func (op Op) opposite() Op {
	return map[Op]Op{Below: AtLeast, AtMost: Above, Above: AtMost, AtLeast: Below}[op]
}

// A Condition is something about a number that must stay true.
type Condition struct {
	Number string  `json:"number" doc:"The id of one of GET /numbers, such as runway_months."`
	Op     Op      `json:"op" enum:"<,<=,>,>="`
	Value  float64 `json:"value" doc:"In the number's own unit. A percentage is in points."`
}

// Check refuses a condition that cannot be tested.
func (c Condition) Check() error {
	switch {
	case strings.TrimSpace(c.Number) == "":
		return fault.Invalid("A condition needs a number, such as runway_months or cash.")
	case !slices.Contains(Ops(), c.Op):
		return fault.Invalid("A condition's op must be <, <=, > or >=.")
	case math.IsInf(c.Value, 0) || math.IsNaN(c.Value):
		return fault.Invalid("A condition's value must be a number.")
	}
	return nil
}

// Holds reports whether a value meets the condition.
func (c Condition) Holds(value float64) bool {
	// A sum of binary fractions can miss the limit that it equals.
	if math.Abs(value-c.Value) <= 1e-12*math.Abs(c.Value) {
		return c.Op == AtMost || c.Op == AtLeast
	}
	return (value > c.Value) == (c.Op == Above || c.Op == AtLeast)
}

// names are what people call the built-in numbers. Where two fit, the earlier one is meant.
var names = []struct {
	pattern *regexp.Regexp
	number  string
}{
	{words(`runway`), "runway_months"},
	{words(`burn`), "net_burn"},
	{words(`net (?:revenue |dollar )?retention|nrr|ndr`), "net_retention"},
	{words(`gross (?:revenue |dollar )?retention|grr`), "gross_retention"},
	{words(`gross margins?`), "gross_margin"},
	{words(`gross profit`), "gross_profit"},
	{words(`operating expenses|opex`), "operating_expenses"},
	{words(`net income|net profit`), "net_income"},
	{words(`mrr|monthly recurring revenue`), "mrr"},
	{words(`arr|annual recurring revenue`), "arr"},
	{words(`revenues?`), "revenue"},
	{words(`cash|in the bank`), "cash"},
	{words(`customers`), "customers"},
}

var comparisons = []struct {
	pattern *regexp.Regexp
	op      Op
}{
	{words(`at least|at or above|or more|or above|or higher|reach(?:es)?`), AtLeast},
	{words(`at most|at or below|or less|or below|or lower`), AtMost},
	{words(`above|over|more than|higher than|longer than|exceeds?|north of`), Above},
	{words(`below|under|less than|fewer than|lower than|shorter than`), Below},
}

func words(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:` + pattern + `)\b`) }

var (
	opening  = words(`as long as|so long as|provided|providing|on condition that|assuming|while|unless|until|if`)
	ending   = words(`unless|until`)
	movement = words(`falls?|drops?|dips?|goes|go|gets?|rises?|climbs?|exceeds?|slips?`)
	negation = regexp.MustCompile(`(?i)\b(?:not|never|no)\b|n['’]t\b`)
	// otherThing marks a clause about a rate or a part of the number, which is not the number itself.
	otherThing  = words(`growth|grows?|churn|per|from|flow|annual(?:ly)? revenue|quarterly|yearly`)
	clauseBreak = regexp.MustCompile(`(?i)\s(?:and|but)\s|,\s`)
	sentenceEnd = regexp.MustCompile(`[.;!?](?:\s|$)|\n`)
)

// In finds the conditions that a decision's words put on built-in numbers, such as
// "as long as runway stays above 15 months" or "unless cash falls under $1M".
func In(text string) (found []Condition) {
	for _, sentence := range sentenceEnd.Split(text, -1) {
		openings := opening.FindAllStringIndex(sentence, -1)
		for i, at := range openings {
			end := len(sentence)
			if i+1 < len(openings) {
				end = openings[i+1][0]
			}
			for _, clause := range clauseBreak.Split(sentence[at[1]:end], -1) {
				c, ok := inClause(sentence[at[0]:at[1]], clause)
				if ok && !slices.Contains(found, c) {
					found = append(found, c)
				}
			}
		}
	}
	return found
}

func inClause(opener, clause string) (c Condition, ok bool) {
	for _, name := range slices.Backward(names) {
		if name.pattern.MatchString(clause) {
			c.Number = name.number
		}
	}
	for _, comparison := range slices.Backward(comparisons) {
		if comparison.pattern.MatchString(clause) {
			c.Op = comparison.op
		}
	}
	amounts, _ := quantity.Scan(clause)
	if c.Number == "" || c.Op == "" || len(amounts) == 0 || otherThing.MatchString(clause) {
		return c, false
	}
	limit := amounts[0]
	isShare := strings.HasSuffix(c.Number, "_margin") || strings.HasSuffix(c.Number, "_retention")
	c.Value = limit.Float()
	switch {
	case limit.Unit == quantity.Percent && !isShare:
		return c, false
	case limit.Unit == quantity.Percent:
		c.Value = limit.Value().Shift(2).InexactFloat64()
	case c.Number == "runway_months" && strings.HasPrefix(strings.TrimSpace(clause[limit.End:]), "year"):
		c.Value *= 12
	}
	isNegated := negation.MatchString(clause)
	// "Stop if cash falls under $1M" names what breaks the decision, and not what keeps it.
	namesBreach := ending.MatchString(opener) || strings.EqualFold(opener, "if") && movement.MatchString(clause) && !isNegated
	if isNegated != namesBreach {
		c.Op = c.Op.opposite()
	}
	return c, true
}
