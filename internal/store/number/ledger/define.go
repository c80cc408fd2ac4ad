package ledger

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

// term matches what a formula may name: bank("text"), a function, or a number with months back, as in mrr[-1].
var term = regexp.MustCompile(
	`bank\(\s*"([^"]+)"\s*\)|[\d.]\w*|\pL[\pL\d_]*\s*\(|(\pL[\pL\d_]*)(?:\[\s*-\s*(\d{1,2})\s*\])?`,
)

// CheckFormula refuses a formula that names no number, names an unknown one, or cannot be calculated.
func (l *Ledger) CheckFormula(id, formula string) error {
	// A formula may be meant to have no value where a number falls, or where it rises.
	if l.tryFormula(id, formula, 1.7) == nil {
		return nil
	}
	return l.tryFormula(id, formula, 1/1.7)
}

// tryFormula gives each term a multiple of the one before, so that no difference of two is zero.
func (l *Ledger) tryFormula(id, formula string, factor float64) error {
	var unknown []string
	named, sample := 0, 1.0
	trial := term.ReplaceAllStringFunc(formula, func(text string) string {
		match := term.FindStringSubmatch(text)
		if match[1] == "" && match[2] == "" {
			return text
		}
		if n := l.Find(match[2]); match[2] != "" && (n == nil || n.ID == id) {
			unknown = append(unknown, match[2])
		}
		named++
		sample *= factor
		return bracketed(sample)
	})
	switch {
	case len(unknown) > 0:
		return fault.Invalid(
			"The formula names %s, which is not one of the other numbers. Use their ids, as in net_burn.",
			strings.Join(unknown, ", "),
		)
	case named == 0:
		return fault.Invalid(
			"The formula names no number. Write one such as net_burn / max(0, 12 * (mrr - mrr[-1])), or type a value.",
		)
	}
	_, err := evaluate(trial)
	return err
}

func bracketed(amount float64) string { return "(" + strconv.FormatFloat(amount, 'f', -1, 64) + ")" }

func evaluate(expression string) (float64, error) {
	result, err := calc.Evaluate(expression, nil)
	if err != nil {
		return 0, err
	}
	amount, err := strconv.ParseFloat(result.Steps[len(result.Steps)-1].Value, 64)
	if err != nil {
		return 0, fault.Invalid("The formula must give one number.")
	}
	return amount, nil
}

func (b *builder) isDefined(id string) bool {
	return slices.ContainsFunc(b.Definitions, func(d Definition) bool { return d.Number == id })
}

// runDefinitions works out the company's own numbers. One may use those that were defined before it.
func (b *builder) runDefinitions() {
	for _, d := range b.Definitions {
		if b.Get(d.Number) != nil {
			continue
		}
		n := b.add(Number{ID: d.Number, Name: d.Name, Unit: d.Unit, Group: Own, Label: d.Label, Definition: d.Meaning})
		if d.Query != "" {
			b.takeAnswers(n, d)
		} else {
			b.calculate(n, d)
		}
		b.applyTyped(func(id string) bool { return id == n.ID })
		if len(n.Values) == 0 && n.Missing == "" {
			n.Missing = "No month has all that it needs."
		}
	}
}

func (b *builder) calculate(n *Number, d Definition) {
	months := map[book.Month]bool{}
	for _, other := range b.Numbers {
		for _, v := range other.Values {
			months[v.Month] = true
		}
	}
	for _, month := range slices.Sorted(maps.Keys(months)) {
		for _, scenario := range []book.Scenario{book.Actual, book.Budget} {
			v := Value{Month: month, Scenario: scenario, Formula: d.Formula}
			v.join(d.Label)
			expression, complete := b.substitute(&v)
			if !complete {
				continue
			}
			amount, err := evaluate(expression)
			if err != nil { // it divides by zero in this month
				continue
			}
			b.keepOwn(n, v, amount)
		}
	}
}

func (b *builder) keepOwn(n *Number, v Value, amount float64) {
	if n.Unit == Percent {
		amount *= 100
	}
	v.Amount = n.round(amount)
	if n.Unit != Money {
		v.Currency = ""
	} else if v.Currency == "" {
		v.Currency = b.Currency
	}
	n.set(v)
}

// substitute puts a month's values into a formula. It fails if one is missing, or if they are in two currencies.
func (b *builder) substitute(v *Value) (expression string, complete bool) {
	complete = true
	expression = term.ReplaceAllStringFunc(v.Formula, func(text string) string {
		match := term.FindStringSubmatch(text)
		var n *Number
		var input Value
		var found bool
		switch {
		case match[1] != "":
			n = &Number{Name: "Paid to " + match[1], Unit: Money}
			input, found = b.paidTo(match[1], v.Month)
			found = found && v.Scenario == book.Actual
		case match[2] != "":
			back, _ := strconv.Atoi(match[3]) // none is 0
			n = b.Find(match[2])
			input, found = n.At(v.Month-book.Month(back), v.Scenario)
		default:
			return text
		}
		if !found || v.Currency != "" && input.Currency != "" && input.Currency != v.Currency {
			complete = false
			return text
		}
		if input.Currency != "" {
			v.Currency = input.Currency
		}
		v.uses(n, input)
		if n.Unit == Percent {
			return bracketed(input.Amount / 100)
		}
		return bracketed(input.Amount)
	})
	return expression, complete
}

// paidTo adds up the company's payments whose description holds a text, less its receipts that do.
func (b *builder) paidTo(text string, month book.Month) (v Value, covered bool) {
	home := holder{b.Entity, b.Currency}
	v = home.value(month, book.Actual, book.Bank)
	for _, m := range b.transactions {
		if m.holder != home || m.Month.Month != month {
			continue
		}
		covered, v.Partial = true, v.Partial || m.Partial()
		v.restsOn(b.fileOf(m.Closing))
		for _, e := range m.Entries {
			if strings.Contains(strings.ToLower(e.Text), strings.ToLower(text)) {
				v.Amount = float64(book.Cents(v.Amount)-e.Amount) / 100
				v.Cells = append(v.Cells, b.cellOf(e))
				v.restsOn(b.fileOf(e))
			}
		}
	}
	return v, covered
}

// takeAnswers keeps a query's results. As with statements, the file that covers the latest month wins.
func (b *builder) takeAnswers(n *Number, d Definition) {
	lastOf := func(a Answer) book.Month { return slices.Max(append(slices.Collect(maps.Keys(a.Amounts)), 0)) }
	var answers []Answer
	for _, a := range d.Answers {
		if i := slices.IndexFunc(b.Files, func(f *File) bool { return f.Key == a.Key }); i >= 0 {
			a.file = b.Files[i]
			answers = append(answers, a)
		}
	}
	if count := len(answers); count > 0 && answers[count-1].Problem != "" {
		n.Missing = "The query failed on the latest file: " + answers[count-1].Problem
		n.Label = n.Label.Join(answers[count-1].file.Label)
	}
	slices.SortStableFunc(answers, func(x, y Answer) int { return int(lastOf(x) - lastOf(y)) })
	for _, a := range answers {
		for _, month := range slices.Sorted(maps.Keys(a.Amounts)) {
			v := b.holderOf(a.file, "", "").value(month, a.file.Role, "")
			v.Formula, v.Cells = d.Query, []Cell{{File: a.file, Place: a.Place, What: "The cells that the query read"}}
			v.restsOn(a.file)
			v.join(d.Label)
			v.markPartial(0, a.file)
			old, had := n.At(month, v.Scenario)
			b.keepOwn(n, v, a.Amounts[month])
			now, _ := n.At(month, v.Scenario)
			if had {
				b.restate(n, old, now, maxTime(old.Files[0], a.file))
			}
		}
	}
}
