package ledger

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Format writes an amount for a person: "$131,003.75", "81.2%" or "19.2 months".
func Format(amount float64, unit Unit, currency string) string {
	places := 1
	if unit == Money || unit == Ratio || unit == Count {
		places = 2
	}
	amount = math.Round(amount*math.Pow10(places)) / math.Pow10(places)
	if amount == math.Trunc(amount) && unit != Percent {
		places = 0
	}
	number := phrase.Grouped(strconv.FormatFloat(amount+0, 'f', places, 64)) // adding 0 turns -0 into 0
	switch unit {
	case Percent:
		return number + "%"
	case Months:
		return phrase.Measure(number, "", "month")
	case Money:
		return phrase.Measure(number, currency, "")
	}
	return number
}

// Format writes one of the number's values.
func (n *Number) Format(v Value) string { return Format(v.Amount, n.Unit, v.Currency) }

// Rounded is Format without the cents of a large amount, for a page or a brief.
func (n *Number) Rounded(v Value) string {
	const large = 1000
	if n.Unit == Money && math.Abs(v.Amount) >= large {
		v.Amount = math.Round(v.Amount)
	}
	return n.Format(v)
}

// String words the restatement: "Revenue for October 2026 was restated from $146,350 to $134,350."
func (r Restatement) String() string {
	name := r.Name
	if r.New.Scenario == book.Budget {
		name += " in the budget"
	}
	return fmt.Sprintf("%s for %s was restated from %s to %s.", name, r.New.Month.Name(),
		Format(r.Old.Amount, r.Unit, r.Old.Currency), Format(r.New.Amount, r.Unit, r.New.Currency))
}

// Fact returns one of the number's values as sources carry it.
func (n *Number) Fact(v Value) source.Fact {
	fact := Input{ID: n.ID, Name: n.Name, Unit: n.Unit, Value: v}.fact()
	if len(n.Path) > 0 {
		fact.Subject, fact.Total = n.Path, n.total
	}
	return fact
}

// NoteFact returns the amount that a note on one of the number's values gives, such as the money raised that burn leaves out.
func (n *Number) NoteFact(v Value, note Note) source.Fact {
	return source.Fact{
		Value:    strconv.FormatFloat(note.Amount, 'f', -1, 64),
		Currency: note.Currency,
		Subject:  []string{n.Name, note.Of},
		Period:   v.Month.String(),
		Scenario: string(v.Scenario),
		Number:   n.ID,
	}
}

func (in Input) fact() source.Fact {
	fact := source.Fact{
		Value:    strconv.FormatFloat(in.Amount, 'f', -1, 64),
		Subject:  []string{in.Name},
		Period:   in.Month.String(),
		Scenario: string(in.Scenario),
		Entity:   in.Entity,
		Formula:  in.Formula,
		Number:   in.ID,
		Partial:  in.Partial,
	}
	switch in.Unit {
	case Money:
		fact.Currency = in.Currency
	case Percent:
		fact.Unit = "%"
	case Months:
		fact.Unit = "month"
	}
	for _, input := range in.Inputs {
		fact.Inputs = append(fact.Inputs, input.fact())
	}
	if len(in.Cells) > 0 {
		cell := in.Cells[len(in.Cells)-1]
		fact.Document, fact.Origin, fact.Version = cell.File.Name, fmt.Sprint(
			"document:",
			cell.File.ID,
		), cell.File.Version
		if len(in.Cells) == 1 {
			fact.Place = cell.Place
		} else {
			fact.Rows = counted(in.Cells)
		}
	}
	return fact
}

// counted returns how many cells a value adds up, or 0 if some of them are whole ranges.
func counted(cells []Cell) (n int) {
	for _, cell := range cells {
		if cell.Amount == nil {
			return 0
		} else if cell.LeftOut == "" {
			n++
		}
	}
	return n
}

// Current returns the value that a fact made by Number.Fact has now. It finds none for what is no
// number's own value, such as a variance, a sum of months or of accounts, or one currency's part.
// A fact with a column is one side of a difference or one part of a total, unless it gives a value as it was.
func (l *Ledger) Current(fact source.Fact) (*Number, Value, bool) {
	month, isMonth := book.ParseMonth(fact.Period)
	if !isMonth || len(fact.Subject) == 0 || fact.Column != "" && fact.Column != source.BeforeRestatement {
		return nil, Value{}, false
	}
	isNamed := func(n *Number) bool { return len(fact.Subject) == 1 && n.Name == fact.Subject[0] }
	for _, n := range l.Numbers {
		if !isNamed(n) && !slices.Equal(n.Path, fact.Subject) {
			continue
		}
		v, found := n.At(month, cmp.Or(book.Scenario(fact.Scenario), book.Actual))
		isSum := n.Group == Line && len(fact.Inputs) > 0
		isOwn := fact.Currency == v.Currency &&
			(fact.Entity == "" || v.Entity == "" || book.SameEntity(fact.Entity, v.Entity))
		if found && isOwn && !isSum {
			return n, v, true
		}
	}
	return nil, Value{}, false
}

// MonthsIn returns the months of a period such as "Oct 2026", "October", "Q3 2026", "FY2027" or "2026-01..2026-06".
func (l *Ledger) MonthsIn(text string) (first, last book.Month, ok bool) {
	if from, to, isRange := strings.Cut(text, ".."); isRange {
		first, _, okFrom := l.MonthsIn(from)
		_, last, okTo := l.MonthsIn(to)
		return first, last, okFrom && okTo && first <= last
	}
	p, ok := quantity.ParsePeriod(strings.TrimSpace(text))
	latest := l.LatestMonth()
	if ok && p.Year == 0 && latest != 0 { // the last that has begun
		year := latest.Time().Year()
		if dated := p.InYear(year); dated.Dated() && book.MonthOf(dated.From.Time()) > latest+1 {
			year--
		}
		p = p.InYear(year)
	}
	p = p.InFiscalYear((int(l.fiscalStart)+10)%12 + 1)
	return book.MonthOf(p.From.Time()), book.MonthOf(p.To.Time()), ok && p.Dated()
}

// Total adds up a number's months. There is none for a balance or a rate, or if a month is missing.
func (n *Number) Total(first, last book.Month, scenario book.Scenario) (Value, bool) {
	sum := Value{Month: last, Scenario: scenario, Formula: "the sum of its months"}
	for month := first; month <= last; month++ {
		v, found := n.At(month, scenario)
		if !found || month > first && v.Currency != sum.Currency {
			return Value{}, false
		}
		sum.Amount, sum.Currency = n.round(sum.Amount+v.Amount), v.Currency
		sum.uses(n, v)
	}
	return sum, n.IsFlow()
}
