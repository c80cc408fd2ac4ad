package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A fact is a number or a date of a source, in the form in which claims are compared with it.
// Those of a File are shared between checks, and never change.
type fact struct {
	mention.Mention
	body      *body
	table     *table // the table or the sentence that it stands in
	place     string
	entity    string
	isBalance bool // it is the running balance of a bank statement
	// partIn is the currency of the records that it counts, where its result counts those of others too.
	partIn quantity.Currency
	// carried is the fact as a tool or a spreadsheet gave it. One that was read from text has none.
	carried *source.Fact

	plainLabel string  // of a cell: its label in lower case, without a footnote's mark
	isNumbered bool    // that label has a number inside it
	lead       float64 // its leading digits, by which most facts are ruled out at once
	words      uint64  // a bit for each of its terms, for the same purpose

	*computed // nil unless code worked it out
}

// computed is what a result knows of how it came about.
type computed struct {
	formula string
	inputs  []input
	// names are the words that a model typed for it. They tell it from its neighbours, and prove nothing.
	names []term.Term
	// flaw is the worst status of anything that it rests on, with its reason; empty if all is traced.
	flaw        Status
	flawReason  string
	instead     *fact
	assumptions []Assumption
	keepsScale  bool // it is surely in the scale of its inputs, as a sum is and a ratio is not
	isCopy      bool // it only repeats its one input, or a cell
}

// An input is one value that went into a result.
type input struct {
	typed string
	fact  *fact // nil for an assumption
	name  string
}

// A table is the facts among which one can be taken for another: those of a table, a result or a sentence.
type table struct {
	facts []*fact
	rows  int
	// spread counts, for each stem, the rows whose labels have it.
	spread map[string]int
}

// A body is the facts of one file, one source, or one thing that a person said.
type body struct {
	source.Source // without an id if it is a whole file
	facts         []*fact
	sorted        []*fact          // those of a whole file, in the order of their values
	periods       []mention.Period // all that it names, each once
	about         string           // the company that it reports on, if it says so
	// fiscalLag is 1 where "fiscal 2026" is what it calls a year that ends early in 2027.
	fiscalLag int
	isStated  bool // a person's own words
}

func (f *fact) isCell() bool { return f.Cell != nil }

// isResult reports whether a fact comes from a model's own formula or query, and not labelled from a tool.
func (f *fact) isResult() bool { return f.computed != nil && f.carried == nil }

func (f *fact) isPercent() bool { return f.Unit == "%" }

// The bottom line of a statement is also called just the profit, or the loss.
var (
	bottomLine   = term.Of("net income")
	profitOrLoss = []term.Term{term.OfWord("profit"), term.OfWord("loss")}
)

// add puts a fact into a body and one of its tables.
func (b *body) add(f *fact, t *table) {
	f.body, f.table = b, t
	f.lead = leadingDigits(f.Value)
	if f.isCell() && len(f.Own) == 2 && f.Own[0].Concept == bottomLine[0].Concept {
		f.Near = collect.Distinct(f.Near, profitOrLoss...)
	}
	f.words = bitsOf(f.Own) | bitsOf(f.Near)
	isNewRow := len(t.facts) == 0 || t.facts[len(t.facts)-1].Label != f.Label
	if !isNewRow {
		last := t.facts[len(t.facts)-1]
		f.plainLabel, f.isNumbered = last.plainLabel, last.isNumbered
	} else if f.isCell() {
		if t.spread == nil {
			t.spread = map[string]int{}
		}
		t.rows++
		f.plainLabel = strings.ToLower(withoutFootnote(f.Label))
		f.isNumbered = hasInnerNumber(f.plainLabel)
		for _, word := range f.Own {
			t.spread[word.Stem]++
		}
	}
	t.facts, b.facts = append(t.facts, f), append(b.facts, f)
}

func (b *body) notePeriods(periods []mention.Period) {
	const most = 400
	for _, p := range periods {
		known := slices.ContainsFunc(b.periods, func(q mention.Period) bool { return q.Label == p.Label })
		if len(b.periods) < most && !known {
			b.periods = append(b.periods, p)
		}
	}
}

// read adds the facts that a source carries or, if it carries none, those of its text.
func (b *body) read(src source.Source) {
	if carried := src.Facts(); len(carried) > 0 {
		b.addCarried(carried)
	} else {
		b.addText(src.Text, src.Location)
	}
}

func (b *body) addText(text, place string) {
	read := mention.Source(text)
	b.notePeriods(read.Periods)
	tables := map[int]*table{}
	for _, m := range read.Mentions {
		key := m.Group
		if m.Cell != nil {
			key = -1 - m.Block
		}
		if tables[key] == nil {
			tables[key] = &table{}
		}
		b.add(&fact{Mention: m, place: place}, tables[key])
	}
}

// setValue reads a plain decimal, or a date as YYYY-MM-DD.
func (f *fact) setValue(text string) bool {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		f.Value = value
		return !math.IsInf(value, 0) && !math.IsNaN(value)
	}
	day, _, _ := strings.Cut(text, " ")
	when, ok := quantity.ParsePeriod(day)
	f.Kind, f.When = mention.Date, when
	return ok && when.Grain >= quantity.Monthly && when.Year != 0
}

// use adds an input, and takes on its flaw.
func (c *computed) use(in input) {
	c.inputs = append(c.inputs, in)
	if in.fact != nil && in.fact.computed != nil {
		c.fail(in.fact.flaw, in.fact.flawReason, in.fact.instead)
		for _, a := range in.fact.assumptions {
			c.assume(a)
		}
	}
}

func (c *computed) assume(a Assumption) {
	c.assumptions = collect.Distinct(c.assumptions, a)
	c.fail(Assumed, "It rests on "+a.Value+", which no source gives.", nil)
}

var severity = []Status{"", Assumed, Untraced, Stale, Conflict}

func (c *computed) fail(status Status, reason string, instead *fact) {
	if slices.Index(severity, status) > slices.Index(severity, c.flaw) {
		c.flaw, c.flawReason, c.instead = status, reason, instead
	}
}

// roots returns the facts of sources that a fact rests on: itself, unless it is computed from others.
func (f *fact) roots() (found []*fact) {
	seen := map[*fact]bool{}
	var visit func(*fact)
	visit = func(f *fact) {
		if f == nil || seen[f] {
			return
		}
		seen[f] = true
		isFromTool := f.carried != nil && f.body != nil && f.body.Superseded // whose inputs cannot be looked up again
		if f.computed == nil || isFromTool || len(f.inputs) == 0 && f.flaw == "" {
			found = append(found, f)
			return
		}
		for _, in := range f.inputs {
			visit(in.fact)
		}
	}
	visit(f)
	return found
}

// scale returns the power of ten in which a fact is most likely printed.
func (f *fact) scale() int {
	isPerShare := strings.Contains(strings.ToLower(f.Section+" "+f.Label), "per share")
	if len(f.Scales) == 0 || f.Scale > 0 || f.Unit != "" || isPerShare ||
		!f.isCell() && (f.computed == nil || !f.keepsScale) {
		return 0
	}
	return f.Scales[0]
}

// amount returns a fact's value in ones.
func (f *fact) amount() float64 { return f.Value * math.Pow10(f.scale()) }

// period returns the period that best says when a fact applies, if any does.
func (f *fact) period() (mention.Period, bool) {
	periods := mention.Joined(f.RowPeriods, f.Periods)
	if len(periods) == 0 {
		return mention.Period{}, false
	}
	return periods[len(periods)-1], true
}
