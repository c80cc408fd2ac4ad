package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/collect"
)

// An equation is arithmetic that a text writes out, and what the text says that it comes to.
type equation struct {
	left, right []symbol
	text        string // the left side
}

// equationsIn finds the written arithmetic of a text, and marks the claims that are its operands.
func equationsIn(plain, marked string, claims []*claim) (found []equation) {
	if !strings.ContainsAny(plain, "=≈(") && !strings.Contains(plain, "approx") &&
		!strings.Contains(plain, "equals") {
		return nil
	}
	text := joinSteps(plain, marked)
	symbols := symbolsOf(text, claims)
	for i, s := range symbols {
		var left, right []symbol
		if s.sign == '=' {
			left, right = longestBefore(symbols[:i]), longestAfter(symbols[i+1:])
		} else if s.claim != nil && !s.claim.isOperand {
			left, right = workingAfter(s, symbols[i+1:]), symbols[i:i+1]
		}
		if numbersIn(left) < 2 || len(right) == 0 {
			continue
		}
		found = append(found, equation{left, right,
			strings.Join(strings.Fields(text[left[0].start:left[len(left)-1].end]), " ")})
		for k, operand := range slices.Concat(left, right) {
			if c := operand.claim; c != nil {
				c.isOperand = true
				c.isDropped = operand.isConstant() && (numbersIn(right) > 1 || k < len(left))
			}
		}
	}
	return found
}

// workingAfter returns the arithmetic in brackets that gives the figure before it, as in "$30 ($10 + $20)".
// What does not come to that figure may be a range or a remark, and is no equation.
func workingAfter(figure symbol, rest []symbol) []symbol {
	const fewWords = 30 // in bytes
	for len(rest) > 0 && rest[0].sign == ' ' {
		rest = rest[1:]
	}
	if len(rest) == 0 || rest[0].sign != '(' || rest[0].start > figure.end+fewWords {
		return nil
	}
	inside := longestAfter(rest[1:])
	if numbersIn(inside) < 2 || len(rest) < len(inside)+2 || rest[len(inside)+1].sign != ')' {
		return nil
	}
	parts, _ := evaluate(inside, nil)
	if !figure.claim.rounds(parts[len(parts)-1]) {
		return nil
	}
	return inside
}

// partsOf returns the value of each stretch of an expression that is an expression itself.
func partsOf(symbols []symbol) (values []float64) {
	const longestPart = 15
	for from := range symbols {
		for to := from + 3; to <= min(len(symbols), from+longestPart); to++ {
			if parts, ok := evaluate(symbols[from:to], nil); ok {
				values = append(values, parts[len(parts)-1])
			}
		}
	}
	return values
}

func numbersIn(symbols []symbol) (n int) {
	for _, s := range symbols {
		n += count(s.sign == 0)
	}
	return n
}

// isConstant reports whether an operand only counts or converts.
func (s symbol) isConstant() bool {
	if s.claim == nil {
		return true
	}
	isBare := s.claim.Currency == "" && s.claim.Scale == 0 && (!s.isPercent || s.value == 1)
	return isBare && s.claim.Step >= 0.01 &&
		(isUnitConstant(decimal(s.value)) || s.value == math.Trunc(s.value) && s.value > 0 && s.value <= 5)
}

const longestExpression = 80

func longestBefore(symbols []symbol) []symbol {
	start := len(symbols)
	for start > 0 && len(symbols)-start < longestExpression && symbols[start-1].sign != ' ' &&
		symbols[start-1].sign != '=' {
		start--
	}
	for from := start; from < len(symbols); from++ {
		if _, ok := evaluate(symbols[from:], nil); ok {
			// "Revenue - 5 + 3" has an operand in words, so what follows it is not the whole of it.
			if from > start && strings.IndexByte("+*/", symbols[from-1].sign) >= 0 {
				return nil
			}
			return symbols[from:]
		}
	}
	return nil
}

func longestAfter(symbols []symbol) []symbol {
	end := 0
	for end < min(len(symbols), longestExpression) && symbols[end].sign != ' ' && symbols[end].sign != '=' {
		end++
	}
	for ; end > 0; end-- {
		if _, ok := evaluate(symbols[:end], nil); ok {
			return symbols[:end]
		}
	}
	return nil
}

// redo binds an equation's operands, works it out, and gives what it comes to a verdict.
func (e *evidence) redo(eq equation, claims []*claim) {
	work := &computed{formula: eq.text}
	for _, s := range eq.left {
		if c := s.claim; c != nil && !c.isDropped {
			e.bindOperand(c, claims)
			work.useClaim(c)
		}
	}
	if len(work.inputs) == 0 {
		work.fail(Untraced, "It is worked out from numbers that no source gives.", nil)
	}
	written, _ := evaluate(eq.left, nil)
	exact, _ := evaluate(eq.left, exactValue)
	isResult := numbersIn(eq.right) == 1
	if isResult {
		written, exact = written[len(written)-1:], exact[len(exact)-1:]
	} else {
		written = append(written, partsOf(eq.left)...)
	}
	for _, s := range eq.right {
		c := s.claim
		if c == nil || c.isDropped {
			continue
		}
		value, isRight := comesTo(c, slices.Concat(written, exact), eq.left)
		switch {
		case isRight:
			c.isOperand = !isResult
			c.verdict = e.computedVerdict(c, value, work)
			c.isOperand, c.isResult = true, true
		case isResult:
			result := resultOf(c, value, work)
			c.verdict = verdict{status: Conflict, reason: fmt.Sprintf("The arithmetic gives %s.", result.written()),
				instead: result}
			c.isResult = true
		default:
			e.bindOperand(c, claims)
		}
	}
}

// exactValue returns what an operand rounds, in the scale in which it is written.
func exactValue(s symbol) float64 {
	c := s.claim
	if c == nil || c.fact == nil || c.Value == 0 || c.fact.Value == 0 {
		return s.value
	}
	exact := math.Abs(c.fact.Value)
	exact *= math.Pow10(int(math.Round(math.Log10(math.Abs(c.Value) / exact))))
	return math.Copysign(exact, s.value)
}

// comesTo returns the value that a claim rounds, or else the first of them, in the claim's own units.
func comesTo(c *claim, values []float64, operands []symbol) (value float64, ok bool) {
	factors := []float64{1}
	for _, s := range operands {
		switch {
		case s.sign == 0 && s.value == 100 && c.Unit == "%":
			factors = []float64{0.01}
		case s.sign == 0 && s.value == 1000 && c.Scale > 0: // the arithmetic itself changes the scale
			factors = collect.Distinct(factors, math.Pow10(c.Scale))
		case s.claim == nil || s.claim.fact == nil || c.Unit != "":
		case c.Scale > 0 && s.claim.Scale == 0 && s.claim.fact.scale() > 0:
			factors = collect.Distinct(factors, math.Pow10(s.claim.fact.scale()))
		case c.Scale > 0 && s.claim.Scale == 0 && slices.Contains(s.claim.fact.Scales, c.Scale):
			factors = collect.Distinct(factors, math.Pow10(c.Scale))
		case c.Scale == 0 && s.claim.Scale > 0:
			factors = collect.Distinct(factors, math.Pow10(-s.claim.Scale))
		}
	}
	for _, factor := range factors {
		for _, v := range values {
			cut := math.Abs(v*factor) - math.Abs(c.Value)
			isCutOff := c.Digits >= 3 && cut > 0 && cut < c.Step // the last digit was not rounded up
			if (c.rounds(v*factor) || isCutOff) && (v*c.Value >= 0 || c.Value > 0 && c.Sign <= 0) {
				return v * factor, true
			}
		}
	}
	return values[0] * factors[len(factors)-1], false
}

// bindOperand gives an operand the verdict of the same figure elsewhere in the text, or looks for it in the sources.
func (e *evidence) bindOperand(c *claim, claims []*claim) {
	if c.status != "" {
		return
	}
	var twin *claim
	for _, other := range claims {
		if other != c && other.status != "" && c.repeats(other) &&
			(twin == nil || other.status.Traced() && !twin.status.Traced()) {
			twin = other
		}
	}
	if twin != nil && (twin.status.Traced() || twin.status != Untraced && equal(c.lead, twin.lead)) {
		c.verdict = twin.verdict
		return
	}
	c.verdict = e.judge(c)
	if c.status == Conflict && c.fact == nil {
		c.verdict = verdict{status: Untraced, reason: "No source gives this number."}
	}
}

// repeats reports whether a claim writes another's value again, perhaps rounded or without its scale.
func (c *claim) repeats(other *claim) bool {
	if c.Kind != mention.Amount || other.Kind != mention.Amount || other.isDropped ||
		!c.Currency.Agrees(other.Currency) {
		return false
	}
	value := other.Value
	if other.status.Traced() && other.fact != nil {
		value = exactValue(symbol{value: other.Value, claim: other})
	}
	isUnscaled := c.Scale == 0 && other.Scale > 0 && c.Unit == "" &&
		(c.rounds(value/math.Pow10(other.Scale)) || c.isOperand && c.Digits > 1 && c.rounds(value/1e3))
	isRescaled := c.Scale > 0 && other.Scale == 0 && other.fact != nil && other.fact.scale() > 0 &&
		c.rounds(value*math.Pow10(other.fact.scale()))
	isInPoints := c.Unit == "%" && other.Unit == "" && other.isResult && c.Digits > 1 && c.rounds(value/100)
	return c.rounds(value) || c.rounds(other.Value) || isUnscaled || isRescaled || isInPoints
}
