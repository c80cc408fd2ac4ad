// Package revise works a stored figure out again from inputs that have changed, and words the result as
// the text worded the old one. It reads no store. Before it trusts a formula with new inputs, it checks
// that the old inputs give the old result.
package revise

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

// An Input is a fact that went into a formula, with the value that it has now.
type Input struct {
	source.Fact
	Now string
	// Step is the formula that typed it, where a calculation has several.
	Step string
}

// Arithmetic redoes a formula that a text wrote out, such as "($146,350 − $140,000) / $140,000".
// It needs every input of the fact, changed or not.
func Arithmetic(result source.Fact, inputs []Input) (string, bool) {
	evaluate := func(valueOf func(Input) (string, bool)) string {
		var swaps []swap
		for _, in := range inputs {
			value, ok := valueOf(in)
			if !ok {
				return ""
			}
			swaps = append(swaps, swap{in.Typed, value})
		}
		worked, err := calc.Evaluate(signsOnly(substitute(result.Formula, swaps)), nil)
		if err != nil {
			return ""
		}
		return worked.Steps[len(worked.Steps)-1].Value
	}
	now := evaluate(func(in Input) (string, bool) { return retype(in, in.Now) })
	// The text may have computed with its figures as they are, or as it rounded them.
	exact := evaluate(func(in Input) (string, bool) { return retype(in, in.Value) })
	if value, ok := inTermsOf(result, exact, now); ok {
		return value, true
	}
	return inTermsOf(result, evaluate(asTyped), now)
}

// Calculation redoes all the steps of a calculation with the inputs that changed, and returns one result.
func Calculation(result source.Fact, steps []source.Step, changed []Input) (string, bool) {
	last := slices.IndexFunc(steps, func(step source.Step) bool {
		return step.Formula == result.Formula && placeIn(step.Value, result) >= 0
	})
	if last < 0 {
		return "", false
	}
	var lines []string
	for _, step := range steps[:last+1] {
		line, ok := stepWith(step, changed)
		if !ok {
			return "", false
		}
		lines = append(lines, line)
	}
	worked, err := calc.Evaluate(strings.Join(lines, "\n"), nil)
	if err != nil || len(worked.Steps) != len(lines) {
		return "", false
	}
	place := placeIn(steps[last].Value, result)
	before, after := itemsOf(steps[last].Value), itemsOf(worked.Steps[last].Value)
	if place >= len(after) {
		return "", false
	}
	return inTermsOf(result, before[place], after[place])
}

// stepWith writes a step again, with values in place of the figures that it named and of those that changed.
func stepWith(step source.Step, changed []Input) (string, bool) {
	var swaps []swap
	for _, in := range changed {
		if in.Step != step.Formula {
			continue
		}
		value, ok := retype(in, in.Now)
		if !ok {
			return "", false
		}
		swaps = append(swaps, swap{in.Typed, value})
	}
	for _, named := range step.Named {
		isChanged := slices.ContainsFunc(swaps, func(s swap) bool { return s.typed == named.Typed })
		if value, ok := retype(Input{Fact: named}, named.Value); ok && !isChanged {
			swaps = append(swaps, swap{named.Typed, value})
		}
	}
	line, complete := substituteAll(step.Formula, swaps)
	if step.Name != "" {
		line = step.Name + " = " + line
	}
	return line, complete
}

// SQL returns a query with new values for the constants that were typed into it.
func SQL(sql string, changed []Input) (string, bool) {
	var swaps []swap
	for _, in := range changed {
		value, ok := retype(in, in.Now)
		if !ok {
			return "", false
		}
		swaps = append(swaps, swap{in.Typed, value})
	}
	return substituteAll(sql, swaps)
}

func itemsOf(value string) []string { return strings.Split(strings.Trim(value, "[]"), ", ") }

// placeIn returns which item of a step's value a fact is, or -1.
func placeIn(value string, f source.Fact) int {
	return slices.IndexFunc(itemsOf(value), func(item string) bool {
		number, isNumber := numberOf(item)
		own, _ := numberOf(f.Value)
		return item == f.Value || isNumber && near(number*math.Pow10(f.Scale), own, exactly)
	})
}

// How far two values may lie apart, as a share of the larger, and still be the same.
const (
	exactly = 1e-7
	rounded = 0.34 // "$1M" may be 1.49 million
)

func near(a, b, share float64) bool { return math.Abs(a-b) <= share*max(math.Abs(a), math.Abs(b)) }

func numberOf(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}

// Decimal writes a number as facts hold it, without the noise of binary fractions.
func Decimal(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 13, 64), 64) // what was just printed parses
	return strconv.FormatFloat(v+0, 'f', -1, 64)
}

// factor returns the signed power of ten that takes one number nearest to another.
func factor(from, to float64) float64 {
	if from == 0 || to == 0 {
		return 1
	}
	return math.Copysign(math.Pow10(int(math.Round(math.Log10(math.Abs(to/from))))), to/from)
}

// inTermsOf converts a new result to a fact's units, given what the same formula makes of the old inputs.
// It fails if that is not the fact's value, for then the formula was not understood.
func inTermsOf(f source.Fact, before, after string) (string, bool) {
	own, isNumber := numberOf(f.Value)
	if !isNumber {
		return after, before == f.Value && after != ""
	}
	was, wasNumber := numberOf(before)
	now, isNumber := numberOf(after)
	scale := factor(was, own)
	if own == 0 && f.Unit == "%" {
		scale = 100
	}
	isOwn := near(was*scale, own, exactly) || math.Abs(was*scale-own) < 1e-6 && own != 0
	return Decimal(now * scale), wasNumber && isNumber && isOwn
}

func typedNumber(typed string) (float64, bool) {
	if amount, ok := quantity.ParseAmount(typed); ok {
		return amount.Float(), true
	}
	amounts := quantity.Amounts(typed)
	if len(amounts) != 1 || namesSource.MatchString(typed) {
		return 0, false
	}
	return amounts[0].Float(), true
}

var namesSource = regexp.MustCompile(`^[Ss]\d+\s*[(\[]`)

func asTyped(in Input) (string, bool) {
	typed, ok := typedNumber(in.Typed)
	return "(" + Decimal(typed) + ")", ok
}

// retype writes a value as the formula wrote the input: in the same scale and sign, or as a factor such as 1.07 for 7%.
func retype(in Input, value string) (string, bool) {
	was, wasNumber := numberOf(in.Value)
	now, isNumber := numberOf(value)
	typed, isConstant := typedNumber(in.Typed)
	switch {
	case in.Assumed && len(in.Inputs) == 0:
		return asTyped(in)
	case !wasNumber || !isNumber:
		return value, !wasNumber && !isNumber // a date
	case in.Unit == "%":
		was, now = was/100, now/100
	}
	scale := factor(was, typed)
	switch {
	case !isConstant:
	case near(typed, 1+was, exactly) && was != 0:
		now = 1 + now
	case near(typed, 1-was, exactly) && !near(typed, was, exactly):
		now = 1 - now
	case near(typed, was*scale, rounded):
		now *= scale
	default:
		return "", false
	}
	text := Decimal(now)
	if !strings.Contains(text, ".") {
		text += ".0" // SQL would otherwise divide whole numbers
	}
	return "(" + text + ")", true
}

// A swap puts a value in place of what a formula typed.
type swap struct{ typed, value string }

func substitute(formula string, swaps []swap) string {
	text, _ := substituteAll(formula, swaps)
	return text
}

// substituteAll makes the swaps, and reports whether each was found. Where two inputs were typed alike, they take turns.
func substituteAll(formula string, swaps []swap) (string, bool) {
	var b strings.Builder
	turns := make([]int, len(swaps))
	for at := 0; at < len(formula); {
		best, length := -1, 0
		for i, s := range swaps {
			n := lengthAt(formula, at, s.typed)
			if n > length || n > 0 && n == length && turns[i] < turns[best] {
				best, length = i, n
			}
		}
		if best < 0 {
			b.WriteByte(formula[at])
			at++
			continue
		}
		b.WriteString(swaps[best].value)
		turns[best]++
		at += length
	}
	return b.String(), !slices.Contains(turns, 0)
}

// constant matches a number as the calculator reads it.
var constant = regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:,\d{3})+\b(?:\.\d+)?|\d[\d_]*\.?\d*|\.\d+)` +
	`(?i:(?:k|mm|m|bn|b)\b| ?(?:thousand|million|billion)\b| ?%)?`)

// lengthAt returns the length of a typed input at a place in a formula, or 0. A calculation
// records 85000 for what its formula spells "85k", so constants are compared by value.
func lengthAt(formula string, at int, typed string) int {
	before, _ := utf8.DecodeLastRuneInString(formula[:at])
	if typed == "" || continuesWord(before) || before == '.' {
		return 0
	}
	rest := formula[at:]
	if wanted, isPlain := numberOf(typed); isPlain {
		for _, spelt := range []string{constant.FindString(rest), plainDigits.FindString(rest)} {
			value, ok := typedNumber(strings.ReplaceAll(spelt, "_", ""))
			if ok && spelt != "" && near(value, wanted, exactly) {
				return len(spelt)
			}
		}
		if wanted >= 0 {
			return 0
		}
	}
	tail, found := strings.CutPrefix(rest, typed)
	if !found || continuesNumber.MatchString(tail) {
		return 0
	}
	return len(typed)
}

var (
	plainDigits     = regexp.MustCompile(`^\d+\.?\d*\b`) // as in a list, where a comma parts two numbers
	continuesNumber = regexp.MustCompile(`^(?:[\pL\d_]|[.,]\d)`)
)

func continuesWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

var (
	signs = strings.NewReplacer(
		`\frac{`, "((", "}{", ")/(", "}", "))", `\times`, "*", `\cdot`, "*", `\div`, "/",
		" divided by ", "/", " multiplied by ", "*", " plus ", "+", " minus ", "-", " times ", "*", " x ", "*",
		"×", "*", "÷", "/", "−", "-", "–", "-", "[", "(", "]", ")",
	)
	labels = regexp.MustCompile(`\(\pL[^()]*\)|[\pL~\\]+`)
)

// signsOnly leaves of written arithmetic what the calculator reads.
func signsOnly(text string) string { return labels.ReplaceAllString(signs.Replace(text), "") }
