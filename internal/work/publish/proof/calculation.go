package proof

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/render"
)

// mostInputs is how many inputs a calculation lists. One with more is shown as a total over rows.
const mostInputs = 14

const (
	unworded      = "Worked out from the values below"
	withheldInput = "a withheld value"
)

// isCopy reports whether a result only repeats its one input.
func isCopy(fact source.Fact) bool {
	return len(fact.Inputs) == 1 && !fact.Inputs[0].Assumed && fact.Inputs[0].Value == fact.Value
}

// inUnitsOf gives a computed fact the units of the figure that reports it. A calculator's result has only its inputs'.
func inUnitsOf(written string, fact source.Fact) source.Fact {
	amount, isAmount := quantity.ParseAmount(written)
	value, err := strconv.ParseFloat(fact.Value, 64)
	if !isAmount || err != nil || len(fact.Inputs) == 0 || fact.Unit != "" || isCopy(fact) {
		return fact
	}
	if amount.Currency == "" && strings.ContainsAny(fact.Formula, "/÷") {
		fact.Currency = ""
	}
	if amount.Unit == quantity.Percent {
		size, share := math.Abs(value), math.Abs(amount.Float())
		if math.Abs(size-share) < math.Abs(size/100-share) { // it was computed as a fraction
			fact.Value = strconv.FormatFloat(100*value, 'f', -1, 64)
		}
		fact.Currency, fact.Unit = "", "%"
	}
	return fact
}

// isRatio reports whether a result may be one amount of money divided by another, which has no currency.
func isRatio(fact source.Fact) bool {
	amounts := 0
	for _, in := range fact.Inputs {
		if in.Currency != "" {
			amounts++
		}
	}
	return amounts > 1 && strings.ContainsAny(fact.Formula, "/÷")
}

func (b *builder) ofCalculation(evidence render.Evidence, fact source.Fact, isQuery bool) *render.Evidence {
	names := map[string]string{} // by how the formula wrote each input
	namesWithheld := false       // the formula itself names an input that is withheld
	for _, in := range fact.Inputs {
		if isRatio(in) {
			in.Currency = ""
		}
		input := render.Input{Name: nameOf(in), Value: Written(in), Assumed: in.Assumed && len(in.Inputs) == 0}
		if !input.Assumed {
			input.Evidence = b.ofFact(in)
			input.Name = inputName(in, *input.Evidence, b.claim)
		}
		if input.Evidence != nil && input.Evidence.Withheld {
			input.Name, input.Value = withheldInput, "withheld"
			namesWithheld = namesWithheld || in.Typed == ""
		}
		names[in.Typed] = cmp.Or(input.Name, input.Value)
		input.Name = phrase.Capital(cmp.Or(input.Name, "a value"))
		isListed := slices.ContainsFunc(evidence.Inputs, func(other render.Input) bool {
			return other.Name == input.Name && other.Value == input.Value
		})
		if !isListed {
			evidence.Inputs = append(evidence.Inputs, input)
		}
	}
	if evidence.File == booksName {
		evidence.File = "" // its inputs name their files
	}
	evidence.Calculation, evidence.Result = unworded, Written(fact)
	if !isQuery && !namesWithheld {
		evidence.Calculation = inWords(fact.Formula, names)
	}
	return b.disclose(evidence, nil)
}

// inputName names an input by no more than its own evidence shows.
func inputName(in source.Fact, shown render.Evidence, claim string) string {
	switch {
	case shown.Cell != nil:
		row := rowName(in, claim)
		if at := strings.LastIndex(row, " › "); at >= 0 {
			row = row[at+len(" › "):]
		}
		return phrase.Join(", ", row, columnName(in))
	case shown.Aggregate != nil:
		return shown.Aggregate.What
	case shown.Calculation != "":
		return nameOf(in)
	}
	return "" // a number in prose goes by its value
}

// inputRows lists the inputs of a long sum. Those whose source may not be shown are left out.
func (b *builder) inputRows(fact source.Fact) (columns []string, rows [][]string) {
	for _, in := range fact.Inputs {
		if _, mayShow := b.sourceOf(in); mayShow {
			rows = append(rows, []string{nameOf(in), Written(in)})
		}
	}
	return []string{"Item", "Value"}, rows
}

var (
	// formulaToken matches a named cell, a number, a name or any other character.
	formulaToken = regexp.MustCompile(`S\d+[!.:](?:"[^"]*"|[\w!.$:]+)|\d[\d.]*|[\pL_][\pL\d_]*|\s+|.`)
	// codeLike matches what a reader would take for a program: a source's id, a cell's address, or a query.
	codeLike = regexp.MustCompile(`\bS\d+\b|\b[A-Z]{1,3}\0\d+\b|[!="\[\]{}]|(?i:\bselect\b)`)
	rounding = regexp.MustCompile(`^(?i:round)\((.*?)(?:,\s*-?\d+)?\)$`)
)

var spoken = map[string]string{
	"+": " plus ", "-": " minus ", "−": " minus ", "*": " times ", "×": " times ", "/": " divided by ", "÷": " divided by ",
	"^": " to the power of ", "sum": "the sum of ", "avg": "the average of ", "mean": "the average of ",
	"average": "the average of ", "min": "the least of ", "max": "the greatest of ", "abs": "the size of ",
	"round": "the rounded value of ",
}

var operators = strings.NewReplacer(" + ", " plus ", " - ", " minus ", " * ", " times ", " / ", " divided by ", "_", " ")

// inWords turns a formula into a sentence. Names has the name of each input, by how the formula wrote it.
func inWords(formula string, names map[string]string) string {
	formula = strings.TrimSpace(formula)
	if _, isDescribed := names[""]; isDescribed && len(names) == 1 && !codeLike.MatchString(formula) {
		return phrase.Capital(cmp.Or(operators.Replace(formula), unworded)) // code computed it, and named its inputs itself
	}
	if inner := rounding.FindStringSubmatch(formula); inner != nil && isBalanced(inner[1]) {
		formula = inner[1]
	}
	var words strings.Builder
	for formula != "" {
		token := formulaToken.FindString(formula)
		for typed := range names {
			if len(typed) > len(token) && strings.HasPrefix(formula, typed) {
				token = typed
			}
		}
		formula = formula[len(token):]
		name, isInput := names[token]
		isUnitConstant := len(token) <= len("365") // a longer number that is no input may be a withheld one
		switch {
		case isInput:
			words.WriteString(name)
		case spoken[strings.ToLower(token)] != "":
			words.WriteString(spoken[strings.ToLower(token)])
		case codeLike.MatchString(token), token[0] >= '0' && token[0] <= '9' && !isUnitConstant:
			return unworded
		default:
			words.WriteString(strings.ReplaceAll(token, "_", " "))
		}
	}
	return phrase.Capital(cmp.Or(strings.Join(strings.Fields(words.String()), " "), unworded))
}

func isBalanced(formula string) bool {
	depth := 0
	for _, r := range formula {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 {
			return false
		}
	}
	return depth == 0
}
