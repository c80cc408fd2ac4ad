package number

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

// A report is a source while it is written: lines for a model, and the same figures as facts for the check.
type report struct {
	title string
	lines []string
	notes []string
	facts []source.Fact
	label access.Label
	from  []lineage.Ref
	// plain leaves out the words of files from outside the company, so that the report taints no prompt.
	plain bool
}

func (r *report) say(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

// mayQuote reports whether words with a label may be in the report, and if so takes on the label.
func (r *report) mayQuote(label access.Label) bool {
	if r.plain && label.Tainted {
		return false
	}
	r.label = r.label.Join(label)
	return true
}

func (r *report) restsOn(v ledger.Value) {
	r.label = r.label.Join(v.Label)
	for _, ref := range v.Refs() {
		r.from = collect.Distinct(r.from, ref)
	}
}

// figure adds a value's fact, and returns the value as text.
func (r *report) figure(n *ledger.Number, v ledger.Value) string {
	r.restsOn(v)
	r.facts = append(r.facts, n.Fact(v))
	if v.Partial {
		return n.Format(v) + " (partial month)"
	}
	return n.Format(v)
}

// computed adds a fact that is worked out from two others.
func (r *report) computed(like source.Fact, amount float64, formula string, inputs ...source.Fact) {
	like.Value, like.Formula, like.Inputs = strconv.FormatFloat(amount, 'f', -1, 64), formula, inputs
	like.Document, like.Origin, like.Version, like.Place = "", "", 0, ""
	like.Number = ""
	r.facts = append(r.facts, like)
}

func (r *report) noteOn(n *ledger.Number, v ledger.Value) {
	for _, note := range v.Notes {
		text := note.Text
		if !r.mayQuote(note.Label) {
			text = note.Plain
		}
		if note.Of != "" {
			r.facts = append(r.facts, n.NoteFact(v, note))
		}
		r.note(n.Name, text)
	}
}

// note says something of a number. Numbers of which the same is said share a line.
func (r *report) note(name, text string) {
	i := slices.IndexFunc(r.notes, func(said string) bool { return strings.HasSuffix(said, ": "+text) })
	switch {
	case text == "":
	case i < 0:
		r.notes = append(r.notes, name+": "+text)
	case !slices.Contains(strings.Split(strings.TrimSuffix(r.notes[i], ": "+text), ", "), name):
		r.notes[i] = strings.TrimSuffix(r.notes[i], ": "+text) + ", " + name + ": " + text
	}
}

func signed(amount float64, unit ledger.Unit, currency string) string {
	text := ledger.Format(amount, unit, currency)
	if unit == ledger.Percent {
		text = strings.TrimSuffix(text, "%") + " percentage points"
	}
	if amount > 0 {
		return "+" + text
	}
	return text
}

// against words a variance: "budget $140,000, variance +$6,350 (+4.5%)".
func (r *report) against(v ledger.Variance) string {
	n := v.Number
	text := "budget " + r.figure(n, v.Budget) + ", variance " + signed(v.Amount(), n.Unit, v.Actual.Currency)
	actual, budget := n.Fact(v.Actual), n.Fact(v.Budget)
	variance := actual
	variance.Scenario = "variance"
	r.computed(variance, v.Amount(), "actual - budget", actual, budget)
	if share, ok := v.Share(); ok {
		variance.Currency, variance.Unit = "", "%"
		r.computed(variance, share, "(actual - budget) / budget", actual, budget)
		text += fmt.Sprintf(" (%+.1f%%)", share)
	}
	return text
}

// month adds a line for a number in a month, with its budget and, if asked, the month before.
func (r *report) month(n *ledger.Number, month book.Month, withEarlier bool) {
	actual, hasActual := n.At(month, book.Actual)
	budget, hasBudget := n.At(month, book.Budget)
	if !hasActual && !hasBudget || !r.mayQuote(n.Label) {
		return
	}
	var parts []string
	if hasActual {
		parts = append(parts, r.figure(n, actual))
		r.noteOn(n, actual)
	}
	if variance, ok := n.Against(month); ok {
		parts = append(parts, r.against(variance))
	} else if hasBudget {
		parts = append(parts, "budget "+r.figure(n, budget))
	}
	if earlier, ok := n.At(month-1, book.Actual); ok && withEarlier {
		parts = append(parts, earlier.Month.Short()+" "+r.figure(n, earlier))
	}
	r.say("%s, %s: %s", n.Name, month.Short(), strings.Join(parts, "; "))
}

// lineVariances adds the lines of costs that are furthest from their budgets.
func (r *report) lineVariances(lines []ledger.Variance, most int) {
	lines = slices.DeleteFunc(slices.Clone(lines), func(v ledger.Variance) bool {
		isOutside := slices.ContainsFunc(v.Actual.Files, func(f *ledger.File) bool { return !r.mayQuote(f.Label) })
		return v.Amount() == 0 || isOutside || !r.mayQuote(v.Number.Label)
	})
	for i, v := range lines[:min(len(lines), most)] {
		if i == 0 {
			r.say("Costs against budget in %s, largest variance first (+ is overspent):", v.Actual.Month.Short())
		}
		var accounts []string
		for _, in := range v.Actual.Inputs {
			account := &ledger.Number{Name: in.Name, Unit: in.Unit}
			accounts = append(accounts, in.Name+" "+r.figure(account, in.Value))
		}
		about := ""
		if len(accounts) > 0 {
			about = strings.TrimRight(". Accounts: "+strings.Join(accounts, ", ")+". "+v.Number.Aside(), " ")
		}
		r.say("- %s: %s; %s%s", v.Number.Name, r.figure(v.Number, v.Actual), r.against(v), about)
	}
}

// restatements adds the changes to some numbers since a month.
func (r *report) restatements(l *ledger.Ledger, since book.Month, ids ...string) {
	const most = 4
	all := slices.DeleteFunc(slices.Clone(l.Restatements), func(re ledger.Restatement) bool {
		return re.New.Month < since || re.New.Scenario != book.Actual || !slices.Contains(ids, re.ID)
	})
	for _, re := range all[max(0, len(all)-most):] {
		n := l.Get(re.ID)
		if n == nil {
			continue
		}
		r.figure(n, re.New)
		r.restsOn(re.Old)
		old := n.Fact(re.Old)
		old.Column = source.BeforeRestatement
		r.facts = append(r.facts, old)
		r.say("%s", re)
	}
}

func (r *report) differences(all []ledger.Difference) {
	for _, d := range all {
		for _, side := range []ledger.Side{d.Books, d.Other} {
			// The profile is a source of its own, and the books' side of that difference is a headline.
			if d.Other.Month != 0 {
				r.figure(&ledger.Number{Name: d.About, Unit: d.Unit}, side.Value)
				r.facts[len(r.facts)-1].Column = side.Name
			}
		}
		if d.Other.Month == 0 {
			r.figure(&ledger.Number{Name: d.About, Unit: d.Unit}, d.Books.Value)
		}
		r.say("Does not tie out. %s", d)
	}
}

func (r *report) bridge(l *ledger.Ledger, month book.Month) {
	if opening, ok := l.Get(book.MRR).At(month-1, book.Actual); ok {
		r.say("Opening MRR (end of %s): %s", opening.Month.Short(), r.figure(l.Get(book.MRR), opening))
	}
	for _, id := range append(slices.Clone(ledger.Movements), book.MRR) {
		n := l.Get(id)
		r.month(n, month, false)
		r.missing(n)
	}
	if closing, _ := l.Get(book.MRR).At(month, book.Actual); len(closing.Inputs) > 0 {
		r.say("What these steps leave of the change in MRR is the effect of exchange rates.")
	}
}

func (r *report) missing(n *ledger.Number) {
	if n.Missing != "" && r.mayQuote(n.Label) {
		r.note(n.Name, n.Missing)
	}
}

func (r *report) cohorts(l *ledger.Ledger, first, last book.Month) {
	const most = 24
	c := l.Cohorts
	r.restsOn(ledger.Value{Files: c.Files, Label: c.Label})
	if len(c.Rows) == 0 {
		r.say("%s", cmp.Or(c.Missing, l.Get(book.MRR).Missing, "No cohorts are shared with you."))
	}
	for _, row := range c.Rows[max(0, len(c.Rows)-most*2):] {
		if first != 0 && (row.Month < first || row.Month > last) {
			continue
		}
		var cells []string
		for k := range min(len(row.Amounts), most+1) {
			share := 100 * row.Amounts[k] / row.Amounts[0]
			money := ledger.Format(row.Amounts[k], ledger.Money, c.Currency)
			cells = append(cells, fmt.Sprintf("%d: %d customers, %s (%.0f%%)", k, row.Customers[k], money, share))
			fact := func(measure string, value float64) source.Fact {
				subject := []string{row.Month.Name() + " cohort", measure}
				return source.Fact{Value: strconv.FormatFloat(value, 'f', 2, 64), Subject: subject}
			}
			amount, kept := fact("MRR", row.Amounts[k]), fact("retention", share)
			amount.Currency, kept.Unit = c.Currency, "%"
			r.facts = append(r.facts, amount, kept, fact("customers", float64(row.Customers[k])))
		}
		r.say("%s cohort, by months since: %s", row.Month.Short(), strings.Join(cells, "; "))
	}
}

// sources returns the report as one source, or none if it is empty.
func (r *report) sources() []source.Source {
	if len(r.lines)+len(r.notes) == 0 {
		return nil
	}
	src := source.Source{
		Kind:  source.Books,
		Title: r.title,
		Text:  strings.Join(slices.Concat(r.lines, r.notes), "\n"),
		From:  r.from,
		Label: r.label,
	}
	return []source.Source{src.WithFacts(r.facts...)}
}
