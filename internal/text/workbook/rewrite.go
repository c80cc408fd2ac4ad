package workbook

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A rewriter turns a formula into one that IronCalc works out as Excel does the original. IronCalc
// treats every formula as an array formula, yet many of its functions take only one value at a time.
// So the rewriter follows which parts of a formula give many values. In an ordinary formula it picks
// one where Excel does; in an array formula it applies the function to each with MAP.
type rewriter struct {
	book      *book
	variables map[string]operand // those of LET
	made      int                // how many variables it has made up
	err       error
}

// An operand is a rewritten part of a formula.
type operand struct {
	tokens
	many      bool // it may give more than one value
	reference bool // it gives cells, and not values worked out from them
	// cell is the form to use where the cell itself is needed, if tokens give only its value.
	cell tokens
}

func (b *book) rewrite(ts tokens, mode arrayMode) (tokens, error) {
	r := &rewriter{book: b, variables: map[string]operand{}}
	result := r.expression(ts, mode != intersect)
	if mode == intersect && (result.many || result.reference && len(result.tokens) > 1) {
		result = single(result)
	}
	return result.tokens, r.err
}

func (r *rewriter) fail(err error) operand {
	if r.err == nil {
		r.err = err
	}
	return operand{}
}

func (o operand) asCells() operand {
	if o.cell != nil {
		o.tokens = o.cell
	}
	return o
}

func single(o operand) operand { return operand{tokens: fillTemplate("_xlfn.SINGLE(?1)", o)} }

// fillTemplate returns a formula in which ?1 stands for the first operand, and so on.
func fillTemplate(template string, operands ...operand) tokens {
	var filled tokens
	for _, t := range tokenize(template) {
		number, isOperand := strings.CutPrefix(t.text, "?")
		if !isOperand {
			filled = append(filled, t)
			continue
		}
		index, _ := strconv.Atoi(number)
		filled = append(filled, bracketed(operands[index-1].tokens)...)
	}
	return filled
}

// bracketed keeps an expression whole beside an operator.
func bracketed(ts tokens) tokens {
	if parts, _ := ts.split("+-*/^&=<>%"); len(parts) == 1 {
		return ts
	}
	return slices.Concat(tokens{symbol("(")}, ts, tokens{symbol(")")})
}

// split cuts tokens at the one-character operators listed, outside any brackets.
func (ts tokens) split(operators string) (parts []tokens, between tokens) {
	depth, start := 0, 0
	for i, t := range ts {
		switch {
		case t.is("(") || t.is("{"):
			depth++
		case t.is(")") || t.is("}"):
			depth--
		case depth == 0 && t.kind == symbolToken && strings.Contains(operators, t.text):
			parts, between = append(parts, ts[start:i]), append(between, t)
			start = i + 1
		}
	}
	return append(parts, ts[start:]), between
}

// expression rewrites operands and the operators between them. IronCalc knows their precedence.
func (r *rewriter) expression(ts tokens, array bool) operand {
	for _, operators := range []string{"=<>", "&", "+-*/^%"} {
		parts, between := ts.split(operators)
		if len(parts) == 1 {
			continue
		}
		var joined operand
		for i, part := range parts {
			o := r.value(r.expression(part, array), array)
			if operators == "&" {
				o = asShown(o)
			}
			joined.tokens = append(joined.tokens, o.tokens...)
			joined.tokens = append(joined.tokens, between[i:min(i+1, len(between))]...)
			joined.many = joined.many || o.many
		}
		return joined
	}
	return r.span(ts, array)
}

// value prepares an operand for a place where one value is expected.
func (r *rewriter) value(o operand, array bool) operand {
	switch {
	case o.many && array:
		return r.clipped(o)
	case o.reference && (o.many || len(o.tokens) > 1):
		return single(o)
	}
	return o
}

func (r *rewriter) clipped(o operand) operand {
	o.tokens = o.withReferences(r.book.clip)
	return o
}

// span rewrites an operand, or a range between two such as A1:INDEX(…).
func (r *rewriter) span(ts tokens, array bool) operand {
	ends, _ := ts.split(":")
	if len(ends) == 1 {
		return r.primary(ts, array)
	}
	if len(ends) > 2 {
		return r.fail(errNotUnderstood)
	}
	// IronCalc's own range operator fails on a reference that has a sheet.
	const between = "OFFSET(?1,MIN(0,ROW(?2)-ROW(?1)),MIN(0,COLUMN(?2)-COLUMN(?1))," +
		"ABS(ROW(?2)-ROW(?1))+1,ABS(COLUMN(?2)-COLUMN(?1))+1)"
	from, to := r.primary(ends[0], array).asCells(), r.primary(ends[1], array).asCells()
	if from.many || to.many {
		return r.fail(errNotUnderstood)
	}
	return operand{tokens: fillTemplate(between, from, to), many: true, reference: true}
}

func (r *rewriter) primary(ts tokens, array bool) operand {
	if len(ts) == 0 {
		return operand{}
	}
	first, last := ts[0], ts[len(ts)-1]
	switch {
	case first.is("@"):
		return single(r.primary(ts[1:], array))
	case last.is("#") || first.function() == "ANCHORARRAY":
		return operand{tokens: ts, many: true, reference: true}
	case first.is("{"):
		return operand{tokens: ts, many: true}
	case first.is("(") && last.is(")"):
		if list, _ := ts[1 : len(ts)-1].split(","); len(list) > 1 {
			return r.fail(errNotUnderstood)
		}
		inner := r.expression(ts[1:len(ts)-1], array)
		if len(inner.tokens) == 0 {
			return r.fail(errNotUnderstood)
		}
		inner.tokens = bracketed(inner.tokens)
		return inner
	case first.kind == functionToken:
		return r.call(ts, array)
	case first.kind == nameToken:
		return operand{tokens: ts, many: r.variables[first.text].many}
	}
	return operand{tokens: ts, many: first.ref.isRange, reference: first.kind == referenceToken}
}

func (r *rewriter) call(ts tokens, array bool) operand {
	function := ts[0].function()
	written, length := ts.call()
	if length == 0 {
		return r.fail(errNotUnderstood)
	}
	if slices.Contains(lambdaTakers, function) {
		return r.lambdaCall(ts[0], written, ts[length:])
	}
	arguments := make([]operand, len(written))
	var arrays, variables []operand // for the arguments that the function is applied to one value at a time
	for i, argument := range written {
		arguments[i] = r.argument(function, i, argument, array)
		if parameterOf(function, i) == oneValue && arguments[i].many && function != "IF" {
			r.made++
			arrays = append(arrays, arguments[i])
			arguments[i] = operand{tokens: tokens{{kind: nameToken, text: fmt.Sprint("_xlpm.each_", r.made)}}}
			variables = append(variables, arguments[i])
		}
	}
	result := resultOf(function, arguments)
	result.tokens = r.corrected(ts[0], arguments)
	if len(result.tokens) > maxTokens {
		return r.fail(errNotUnderstood)
	}
	if len(arrays) == 0 {
		if function == "INDEX" && result.reference && !result.many {
			result.cell = indexedCell(arguments)
		}
		return result
	}
	if result.many {
		return r.fail(fmt.Errorf("gives %s an array in a way that Cabinet cannot work out", function))
	}
	each := operand{tokens: callOf("LAMBDA", append(variables, r.value(result, true)))}
	return operand{tokens: callOf("MAP", append(arrays, each)), many: true}
}

func (r *rewriter) argument(function string, index int, ts tokens, array bool) operand {
	expected := parameterOf(function, index)
	o := r.expression(ts, array || expected == arrayValue)
	switch {
	case index == 0 && (function == "OFFSET" || function == "ROW" || function == "COLUMN"):
		return o.asCells()
	case expected == oneValue || expected == passedOn && function != "IF" && function != "CHOOSE":
		return r.value(o, array)
	case expected == arrayValue && function != "INDEX":
		return r.clipped(o)
	case expected == rangeOnly && o.many && !o.reference:
		return r.fail(fmt.Errorf("gives %s an array, which Cabinet cannot work out", function))
	}
	return o
}

// lambdaCall rewrites the functions that name values. rest has the arguments of a LAMBDA that is called at once.
func (r *rewriter) lambdaCall(name token, written []tokens, rest tokens) operand {
	function := name.function()
	arguments := make([]operand, len(written))
	for i, argument := range written {
		arguments[i] = r.clipped(r.expression(argument, true))
		if function == "LET" && i%2 == 1 {
			r.variables[written[i-1].String()] = arguments[i]
		}
	}
	result := operand{tokens: callOf(name.text, arguments), many: slices.Contains(arrayMakers, function)}
	if function == "LET" && len(arguments) > 0 {
		result.many = arguments[len(arguments)-1].many
	}
	result.tokens = append(result.tokens, rest...)
	return result
}

func callOf(function string, arguments []operand) tokens {
	ts := tokens{{kind: functionToken, text: function}, symbol("(")}
	for i, argument := range arguments {
		if i > 0 {
			ts = append(ts, symbol(","))
		}
		ts = append(ts, argument.tokens...)
	}
	return append(ts, symbol(")"))
}

// resultOf says what kind of operand a call gives.
func resultOf(function string, arguments []operand) (result operand) {
	written := func(index int) string {
		if index >= len(arguments) {
			return "absent"
		}
		return arguments[index].String()
	}
	isBlock := func(index int) bool {
		if index >= len(arguments) || len(arguments[index].tokens) != 1 {
			return false
		}
		area := arguments[index].tokens[0].ref.area(0)
		return arguments[index].many && area.width() > 1 && area.height() > 1
	}
	isOneOf := func(text string, options ...string) bool { return slices.Contains(options, text) }
	if len(arguments) == 0 {
		return operand{}
	}
	switch function {
	case "INDEX":
		wholeLine := isOneOf(written(1), "", "0") || isOneOf(written(2), "", "0", "absent")
		isLine := isOneOf(written(1), "", "0") && isOneOf(written(2), "", "0", "absent")
		return operand{reference: arguments[0].reference, many: isLine || wholeLine && isBlock(0)}
	case "OFFSET":
		resized := !isOneOf(written(3), "", "1", "absent") || !isOneOf(written(4), "", "1", "absent")
		return operand{reference: true, many: resized || arguments[0].many && written(3)+written(4) != "11"}
	case "INDIRECT":
		isRange := slices.ContainsFunc(arguments[0].tokens, func(t token) bool { return strings.Contains(t.text, ":") })
		return operand{reference: true, many: isRange}
	case "XLOOKUP":
		return operand{reference: true, many: isBlock(2)}
	case "ROW", "COLUMN":
		return operand{many: arguments[0].many}
	}
	for i, argument := range arguments {
		if parameterOf(function, i) == passedOn {
			result.many = result.many || argument.many
			result.reference = result.reference || argument.reference && (argument.many || len(argument.tokens) > 1)
		}
	}
	if function == "IF" && arguments[0].many {
		return operand{many: true}
	}
	result.many = result.many || slices.Contains(arrayMakers, function)
	return result
}
