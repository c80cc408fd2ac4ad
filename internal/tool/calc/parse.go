package calc

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A parser computes as it reads. After its first error it reads only the end,
// so each rule can go on without checking.
type parser struct {
	text    string
	tokens  []token
	at      int
	depth   int
	effort  int
	err     error
	names   map[string]binding
	lookup  Lookup
	steps   []source.Step // those that are finished
	current source.Step
	notes   []string
}

// A binding is the value of a named step.
type binding struct {
	value value
	step  int
}

func (p *parser) peek() token {
	if p.err != nil {
		return p.tokens[len(p.tokens)-1]
	}
	return p.tokens[p.at]
}

// take consumes and returns the next token if it is one of the texts.
func (p *parser) take(texts ...string) string {
	if t := p.peek(); t.kind != end && t.kind != quoted && slices.Contains(texts, t.text) {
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

// step reads one step, and adds it to the finished ones.
func (p *parser) step() (value, error) {
	p.current = source.Step{}
	if t := p.peek(); t.kind == name && p.tokens[p.at+1].text == "=" {
		p.current.Name = t.text
		p.at += 2
	} else {
		p.accept("=") // as in a spreadsheet
	}
	from := p.peek().from
	v := p.comparison()
	if t := p.peek(); t.kind != end && t.text != ";" {
		p.fail(fmt.Errorf("an operator is missing before %q; "+
			"write a decimal point as a dot, names without spaces, and numbers without units", t.text))
	}
	if p.err != nil {
		return v, p.err
	}
	p.current.Formula = p.typedSince(from)
	p.current.Value, _ = v.format()
	if p.current.Name != "" {
		p.names[strings.ToLower(p.current.Name)] = binding{v, len(p.steps)}
	}
	p.steps = append(p.steps, p.current)
	return v, nil
}

// typedSince returns the text from a position to the end of the last token read, on one line.
func (p *parser) typedSince(from int) string {
	return strings.Join(strings.Fields(p.text[from:p.tokens[p.at-1].to]), " ")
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
		if v.items[0].date {
			if unit := p.timeUnit(); unit != "" {
				v = p.moveDate(v, p.operate(op, scalar(constant(0)), right), unit)
				continue
			}
		}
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
		if isSourceID(t.text) && p.take("(", "[") != "" {
			return p.reference(t)
		}
		if p.accept("(") {
			return p.call(strings.ToLower(t.text))
		}
		return p.named(t.text)
	case t.kind == quoted:
		p.at++
		if day, ok := weekdayNamed(t.text); ok {
			return scalar(day)
		}
		return p.fail(fmt.Errorf("%q is not a number; write 1234.5, or a date as 2027-03-01", t.text))
	case p.accept("("):
		v := p.comparison()
		p.expect(")")
		return v
	case p.accept("["):
		return p.checked(value{items: flatten(p.list("]"))}, nil)
	}
	return p.fail(fmt.Errorf("a number is missing before %s", strings.Replace(t.text, ";", "the end", 1)))
}

// named returns the value of an earlier step, or a day of the week.
func (p *parser) named(word string) value {
	if bound, ok := p.names[strings.ToLower(word)]; ok {
		p.current.Uses = collect.Distinct(p.current.Uses, bound.step)
		return bound.value
	}
	if day, ok := weekdayNamed(word); ok {
		return scalar(day)
	}
	return p.fail(fmt.Errorf("%[1]q has no value; names last for one call, so set it first, as in %[1]s = 100", word))
}

// record notes a typed constant as the amount that it stands for: 4% as 0.04.
func (p *parser) record(constant item) {
	if p.peek().text == "%" && !constant.date {
		constant.n = new(big.Rat).Quo(constant.n, whole(100))
	}
	text, _ := constant.format()
	p.current.Inputs = collect.Distinct(p.current.Inputs, text)
}

// note adds a convention that the reader of the result should know.
func (p *parser) note(text string) {
	if text != "" && !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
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
	args := p.arguments(called)
	if p.err != nil {
		return p.fail(nil)
	}
	if len(args) < f.least || (f.most > 0 && len(args) > f.most) {
		return p.fail(fmt.Errorf("write %s(%s)", called, f.usage))
	}
	if !f.dates && slices.ContainsFunc(flatten(args), func(i item) bool { return i.date }) {
		return p.fail(fmt.Errorf("%s(%s) takes no dates", called, f.usage))
	}
	p.note(f.note)
	if called == "date" {
		day := p.each(args, f.each)
		p.record(day.items[0])
		return day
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

// arguments reads a call's arguments. Those that only count or say how to round are not recorded as inputs.
func (p *parser) arguments(called string) (args []value) {
	for more := true; more; more = p.accept(",") {
		recorded := len(p.current.Inputs)
		args = append(args, p.comparison())
		if called == "date" || called == "seq" || (called == "round" && len(args) == 2) {
			p.current.Inputs = p.current.Inputs[:recorded]
		}
	}
	p.expect(")")
	return args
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

// spend counts the cost of handling items, which grows with the square of their length, so that no
// calculation runs for long.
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
