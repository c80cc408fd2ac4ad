package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// longestLabel bounds a label that is quoted in a reason.
const longestLabel = 70

// name words what a fact is about.
func (f *fact) name() string {
	name := cmp.Or(f.Label, f.Column, f.Section, "the total")
	if f.Label != "" && f.Column != "" && len(f.Periods) == 0 {
		name += ", " + f.Column
	}
	return "“" + untrusted.Line(strings.Trim(name, " ,.;"), longestLabel) + "”"
}

// when words a fact's period, or is empty.
func (f *fact) when() string {
	p, ok := f.period()
	if !ok {
		return ""
	}
	return periodName(p)
}

func periodName(p mention.Period) string {
	switch {
	case p.Grain == quantity.Monthly && p.To.Month > 0 && p.Year == 0:
		return time.Month(p.To.Month).String()
	case p.Grain == quantity.Monthly && p.Dated():
		return p.To.Time().Format("January 2006")
	case p.Grain == quantity.Daily && p.Dated():
		return p.To.Time().Format("2 January 2006")
	}
	return strings.Join(strings.Fields(cmp.Or(p.Label, p.String())), " ")
}

// full words a fact's subject, period and scenario: “Hosting” for October 2026 (budget).
func (f *fact) full() string {
	text := f.name()
	if when := f.when(); when != "" && len(f.RowPeriods) == 0 {
		text += " for " + when
	}
	if f.Scenario != "" && f.Scenario != "actual" {
		text += " (" + f.Scenario + ")"
	}
	return text
}

// written words a fact's value, with its currency or unit.
func (f *fact) written() string { return f.writtenIn("") }

// writtenIn is written for a fact that may lack the currency that a claim gives it.
func (f *fact) writtenIn(currency quantity.Currency) string {
	switch {
	case f.Kind == mention.Date:
		return periodName(f.When)
	case f.isPercent():
		return phrase.Amount(f.Value*100) + "%"
	case f.Unit != "":
		return phrase.Measure(phrase.Amount(f.Value), "", f.Unit)
	case f.Currency == mixedCurrency:
		currency = ""
	case f.Currency != "":
		currency = f.Currency
	}
	text := phrase.Measure(phrase.Amount(f.amount()), string(currency), "")
	if f.Per != "" {
		return text + " a " + f.Per
	}
	return strings.TrimSpace(text + " " + f.Counts)
}

// where names the file or the source that a fact is in.
func (f *fact) where() string {
	switch {
	case f.carried != nil && f.carried.ConfirmedBy != "":
		return "what " + untrusted.Line(f.carried.ConfirmedBy, longestLabel) + " confirmed"
	case f.body.isStated && f.body.Kind == "":
		return "what you said"
	case f.body.Title == ProfileTitle:
		return "the company profile"
	case f.carried != nil && f.carried.Document != "":
		return untrusted.Line(f.carried.Document, longestLabel)
	}
	return cmp.Or(untrusted.Line(f.body.Title, longestLabel), "the source")
}

// mistaken says what a figure really is, and what the fact that the sentence describes, if there is one, says.
func (e *evidence) mistaken(c *claim, f, meant *fact) string {
	if meant == nil {
		return fmt.Sprintf("This is the figure of %s.", f.full())
	}
	value := meant.writtenIn(c.Currency)
	if isSameLine(f, meant) && f.when() != "" && meant.when() != "" {
		had, wanted := f.when(), meant.when()
		p, _ := f.period()
		q, _ := meant.period()
		if p.Grain == quantity.Monthly && q.Grain == quantity.Monthly && p.Year == q.Year {
			had, wanted = time.Month(p.To.Month).String(), time.Month(q.To.Month).String()
		}
		if p.Grain != quantity.Daily && len(had) < len("September 2026 ") {
			return fmt.Sprintf("This is %s's figure. %s's is %s.", had, wanted, value)
		}
		return fmt.Sprintf("This is the figure for %s. That for %s is %s.", had, wanted, value)
	}
	return fmt.Sprintf("This is the figure of %s. That of %s is %s.", f.full(), meant.full(), value)
}

// disagreement says what a file gives for the thing that a claim describes. The claim's own fact may be nil.
func (e *evidence) disagreement(c *claim, f, g *fact) string {
	text := fmt.Sprintf("In %s, %s is %s.", g.where(), g.full(), g.writtenIn(c.Currency))
	if !g.isCell() {
		text = fmt.Sprintf("In %s it is %s: %s.", g.where(), g.writtenIn(c.Currency), g.name())
	}
	if f != nil && f.computed == nil {
		return fmt.Sprintf("This comes from %s, but a file disagrees. %s", f.where(), text)
	}
	return text
}

// grounds says why a figure is traced.
func (e *evidence) grounds(status Status, f *fact) string {
	switch {
	case status == Stated:
		return "It comes from " + f.roots()[0].where() + "."
	case status == Calculated && f.body.Kind == source.Query:
		return "A query computed it from the file's rows."
	case status == Calculated:
		return "Code computed it from traced figures."
	case f.computed != nil && len(f.roots()) > 0:
		f = f.roots()[0]
	}
	if !f.isCell() {
		return "It is stated in " + f.where() + "."
	}
	return fmt.Sprintf("It is %s in %s.", f.full(), f.where())
}

// wrongWeekday says so if the name of a day stands before a date that is another day.
func wrongWeekday(c *claim, text string) string {
	if c.Kind != mention.Date || c.When.Grain != quantity.Daily || !c.When.Dated() || c.End > len(text) {
		return ""
	}
	before := strings.Fields(strings.TrimRight(text[max(0, c.Start-len("Wednesday, ")):c.Start], ", *"))
	isDayName := func(word string) bool {
		return slices.Contains(strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"), word)
	}
	actual := c.When.To.Time().Weekday().String()
	if len(before) == 0 || !isDayName(before[len(before)-1]) || before[len(before)-1] == actual {
		return ""
	}
	return fmt.Sprintf("%s is a %s.", periodName(c.When), actual)
}
