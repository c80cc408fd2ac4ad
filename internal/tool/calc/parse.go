package calc

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
)

// A parser computes as it reads. After its first error it reads only the end,
// so each rule can go on without checking.
type parser struct {
	text   string
	tokens []token
	at     int
	depth  int
	effort int
	err    error
	names  map[string]binding
	inputs []string // of the current step
	notes  []string
}

type binding struct {
	value  value
	inputs []string
}

func (p *parser) peek() token {
	if p.err != nil {
		return p.tokens[len(p.tokens)-1]
	}
	return p.tokens[p.at]
}

// take consumes and returns the next token if it is one of the texts.
func (p *parser) take(texts ...string) string {
	if t := p.peek(); t.kind != end && slices.Contains(texts, t.text) {
		p.at++
		return t.text
	}
	return ""
}

func (p *parser) accept(text string) bool { return p.take(text) != "" }

func (p *parser) fail(err error) value {
	if p.err == nil {
		p.err = err
	}
	return scalar(item{n: whole(0)})
}

func (p *parser) step() (step source.Step, exact bool, err error) {
	if t := p.peek(); t.kind == name && p.tokens[p.at+1].text == "=" {
		step.Name = t.text
		p.at += 2
	} else {
		p.accept("=") // as in a spreadsheet
	}
	p.inputs = nil
	from := p.peek().from
	v := p.comparison()
	if t := p.peek(); t.kind != end && t.text != ";" {
		p.fail(fmt.Errorf("an operator is missing before %q; write a decimal point as a dot, names without spaces, and numbers without units", t.text))
	}
	if p.err != nil {
		return step, false, p.err
	}
	step.Formula, step.Inputs = strings.Join(strings.Fields(p.text[from:p.tokens[p.at-1].to]), " "), p.inputs
	step.Value, exact = v.format()
	if step.Name != "" {
		p.names[strings.ToLower(step.Name)] = binding{v, p.inputs}
	}
	return step, exact, nil
}

func (p *parser) comparison() value {
	v := p.sum()
	if op := p.take("<", "<=", ">", ">=", "==", "!="); op != "" {
		return p.operate(op, v, p.sum())
	}
	return v
}

func (p *parser) sum() value {
	v := p.product()
	for op := p.take("+", "-"); op != ""; op = p.take("+", "-") {
		right := p.product()
		if right.percent && !v.percent && new(big.Rat).Abs(v.items[0].n).Cmp(whole(2)) > 0 {
			return p.fail(fmt.Errorf("an amount %[1]s a percentage is ambiguous; write amount * (1 %[1]s 10%%)", op))
		}
		percent := v.percent && right.percent
		v = p.operate(op, v, right)
		v.percent = percent
	}
	return v
}

func (p *parser) product() value {
	v := p.signed()
	for op := p.take("*", "/", "of"); op != ""; op = p.take("*", "/", "of") {
		v = p.operate(strings.Replace(op, "of", "*", 1), v, p.signed())
	}
	return v
}

// signed reads a minus, which binds less tightly than a power: -2^2 is -4.
func (p *parser) signed() value {
	if p.depth++; p.depth > maxDepth {
		return p.fail(errors.New("it is nested too deeply; name its parts in earlier steps"))
	}
	defer func() { p.depth-- }()
	if op := p.take("-", "+"); op != "" {
		v := p.signed()
		signed := p.operate(op, scalar(item{n: whole(0)}), v)
		signed.percent = v.percent
		return signed
	}
	v := p.operand()
	if p.accept("%") {
		v = p.operate("/", v, scalar(item{n: whole(100)}))
		v.percent = true
	}
	if p.accept("^") {
		return p.operate("^", v, p.signed())
	}
	return v
}

func (p *parser) operand() value {
	t := p.peek()
	switch {
	case t.kind == literal:
		p.at++
		p.record(t.value.items[0])
		return t.value
	case t.kind == name:
		p.at++
		if p.accept("(") {
			return p.call(strings.ToLower(t.text))
		}
		bound, ok := p.names[strings.ToLower(t.text)]
		if !ok {
			return p.fail(fmt.Errorf("%[1]q has no value; names last for one call, so set it first, as in %[1]s = 100", t.text))
		}
		p.use(bound.inputs...)
		return bound.value
	case p.accept("("):
		v := p.comparison()
		p.expect(")")
		return v
	case p.accept("["):
		return p.checked(value{items: flatten(p.list("]"))}, nil)
	}
	return p.fail(fmt.Errorf("a number is missing before %s", strings.Replace(t.text, ";", "the end", 1)))
}

// record notes a typed constant as the amount that it stands for: 4% as 0.04.
func (p *parser) record(constant item) {
	if constant.date {
		return
	}
	if p.peek().text == "%" {
		constant.n = new(big.Rat).Quo(constant.n, whole(100))
	}
	text, _ := constant.format()
	p.use(text)
}

func (p *parser) use(inputs ...string) {
	for _, in := range inputs {
		if !slices.Contains(p.inputs, in) {
			p.inputs = append(p.inputs, in)
		}
	}
}

func (p *parser) expect(closing string) {
	if !p.accept(closing) {
		p.fail(fmt.Errorf("%q is missing before %s", closing, p.peek().text))
	}
}

func (p *parser) list(closing string) []value {
	values := []value{p.comparison()}
	for p.accept(",") {
		values = append(values, p.comparison())
	}
	p.expect(closing)
	return values
}

func (p *parser) call(called string) value {
	f, ok := functions()[called]
	if !ok {
		return p.fail(fmt.Errorf("there is no function %s; there are %s", called, functionList()))
	}
	before := len(p.inputs)
	args := p.list(")")
	if p.err != nil {
		return p.fail(nil)
	}
	if called == "date" || called == "seq" { // these arguments are no amounts
		p.inputs = p.inputs[:before]
	}
	if len(args) < f.least || (f.most > 0 && len(args) > f.most) {
		return p.fail(fmt.Errorf("write %s(%s)", called, f.usage))
	}
	if !f.dates && slices.ContainsFunc(flatten(args), func(i item) bool { return i.date }) {
		return p.fail(fmt.Errorf("%s(%s) takes no dates", called, f.usage))
	}
	if f.note != "" && !slices.Contains(p.notes, f.note) {
		p.notes = append(p.notes, f.note)
	}
	if f.each != nil {
		return p.each(args, f.each)
	}
	p.spend(flatten(args))
	if p.err != nil {
		return p.fail(nil)
	}
	return p.checked(f.all(args))
}

func (p *parser) operate(op string, a, b value) value {
	return p.each([]value{a, b}, func(x []item) (item, error) { return apply(op, x[0], x[1]) })
}

// each applies a function to lists item by item. A single number goes with every item.
func (p *parser) each(args []value, f func([]item) (item, error)) value {
	length := 1
	for _, arg := range args {
		if n := len(arg.items); n > 1 && length > 1 && n != length {
			return p.fail(fmt.Errorf("a list of %d items meets one of %d; give them the same length", length, n))
		}
		length = max(length, len(arg.items))
	}
	var out value
	for i := 0; i < length && p.err == nil; i++ {
		row := make([]item, len(args))
		for k, arg := range args {
			row[k] = arg.items[i%len(arg.items)]
		}
		result, err := f(row)
		if err != nil {
			return p.fail(err)
		}
		result.rough = result.rough || anyRough(row)
		p.spend([]item{result})
		out.items = append(out.items, result)
	}
	return p.checked(out, nil)
}

// spend counts the cost of handling items, which grows with the square of their length, so that no calculation runs for long.
func (p *parser) spend(items []item) {
	for _, i := range items {
		words := i.bits()/64 + 10
		p.effort += words * words
	}
	if p.effort > maxEffort {
		p.fail(errors.New("it is too much work; use shorter lists, or round along the way"))
	}
}

func (p *parser) checked(v value, err error) value {
	switch {
	case err != nil || p.err != nil:
		return p.fail(err)
	case len(v.items) > maxItems:
		return p.fail(errLongList)
	case slices.ContainsFunc(v.items, func(i item) bool { return i.bits() > maxBits }):
		return p.fail(errHuge)
	}
	return v
}
