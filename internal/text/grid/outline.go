package grid

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

const (
	maxLevels = 12 // of sections within sections
	maxDoubts = 5  // that a table's warning names
)

// A section is a heading, or an account, with the lines under it.
type section struct {
	name     string
	parent   *section
	totalled bool // it has a total of its own
	// wraps says that it only groups sections that have totals, as QuickBooks' "Ordinary Income/Expense" does.
	wraps bool
}

// path returns the section with those around it, outermost first.
func (s *section) path() []*section {
	var path []*section
	for ; s != nil; s = s.parent {
		path = append(path, s)
	}
	slices.Reverse(path)
	return path
}

// An openSection is a section while its lines are read. The outermost is the block itself, and has no section.
type openSection struct {
	*section
	opener    int       // its first line
	own       []float64 // that line's amounts, if it has any
	depth     int32
	until     int  // the line of its total, or 0 if none is named after it
	indented  bool // its lines are set further in than its opener
	lines     int  // under it so far, at any level
	firstTerm int
	sums      sums
}

// An outline reads a block's lines from the top, nesting them and finding their totals.
type outline struct {
	*block
	open  []*openSection
	terms terms
	// additive says which columns a total should add up in.
	additive   []bool
	dated      bool
	wordsAbove int
}

// An entry is the line being read.
type entry struct {
	*line
	k       int
	label   string
	cells   []extract.Cell
	amounts []float64
	words   int
	bare    bool // it lacks fields that the line above has
}

// survey reads every line, to learn what the columns hold, which section each line is in, and which are totals.
func (b *block) survey() {
	o := outline{block: b, terms: terms{width: len(b.columns)}}
	o.open = []*openSection{{opener: -1, depth: -1, sums: newSums(len(b.columns))}}
	o.dated = slices.ContainsFunc(b.columns, func(c column) bool { return c.kind == Date })
	for i := range b.columns {
		o.additive = append(o.additive, b.columns[i].isAdditive(o.dated))
	}
	e := entry{amounts: make([]float64, len(b.columns))}
	for k := range b.lines {
		e.line, e.k = &b.lines[k], k
		e.cells = b.Row(e.row, e.cells)
		e.label = labelOf(e.cells)
		if e.role == asHeading {
			o.leave(e)
			o.enter(e)
			continue
		}
		e.words = b.note(e.row, e.label, e.cells, e.amounts)
		e.bare = e.words < o.wordsAbove
		o.add(e)
		if e.role != asTotal || !o.dated {
			o.wordsAbove = e.words
		}
	}
	o.closeTo(1)
	b.linkColumns()
	if !slices.ContainsFunc(b.lines, func(l line) bool { return l.role == asDetail || l.role == asPosition }) {
		b.keepTotals()
	}
}

// keepTotals makes every total a detail, for a summary that has nothing else.
func (b *block) keepTotals() {
	for k := range b.lines {
		if b.lines[k].role == asTotal {
			b.lines[k].role = asDetail
		}
	}
	for i := range b.columns {
		b.columns[i].tally.inDetails = b.columns[i].tally.plain
	}
	b.mismatches, b.doubts = nil, nil
}

func (o *outline) innermost() *openSection { return o.open[len(o.open)-1] }

// add gives a line with figures its role and its section.
func (o *outline) add(e entry) {
	// An account with lines under it is settled first, since it may turn out to be their total.
	for s := o.innermost(); s.own != nil && s.until == 0 && s.indented && e.depth >= 0 && e.depth <= s.depth; {
		o.closeTo(len(o.open) - 1)
		s = o.innermost()
	}
	named := slices.IndexFunc(o.open, func(s *openSection) bool { return s.until == e.k && e.k > 0 })
	name := ""
	if (o.oneLabel || o.statement) && len(o.lines) <= maxStatement {
		name = plainName(e.label)
	}
	switch {
	case named > 0:
		o.closeTo(named + 1)
		o.addTotal(e, o.prove(e, named, true), named)
	case !o.statement && (hasBalance(e.cells) || o.dated && e.bare && slices.ContainsFunc(e.cells, isTurnover)):
		e.role, e.section = asTotal, o.innermost().section
	case o.statement && positionName.MatchString(name) && !resultName.MatchString(name) && !o.isComponent():
		e.role = asPosition
		o.leave(e)
		o.terms.push(e.amounts)
	case o.shapes[e.row].total && o.addNamedTotal(e):
	case name != "" && o.addResult(e, name):
	case o.addUnnamedTotal(e):
	case name != "" && memoLabel.MatchString(e.label):
		e.role, e.section = asTotal, o.innermost().section
	default:
		o.addDetail(e)
	}
}

func isTurnover(cell extract.Cell) bool { return strings.EqualFold(cell.Text, "turnover") }

// isComponent reports whether a line must be one of a section's own, whatever it is called.
// Net Income is one in a balance sheet's Equity, and as the first line of a cash flow.
func (o *outline) isComponent() bool {
	s := o.innermost()
	return s.until > 0 || s.section != nil && s.lines == 0 && s.own == nil
}

func (o *outline) addDetail(e entry) {
	o.leave(e)
	if e.opens {
		o.enter(e)
	} else {
		o.count(e)
	}
	s := o.innermost()
	e.section = s.section
	s.sums.add(e.amounts, o.RowHidden(e.row))
	o.terms.push(e.amounts)
	for i, amount := range e.amounts {
		if amount != 0 && !math.IsNaN(amount) {
			o.columns[i].tally.inDetails = true
		}
	}
}

// count adds a line to those of the open sections. A section's first line shows whether it nests by indentation.
func (o *outline) count(e entry) {
	for _, s := range o.open {
		if s.lines == 0 {
			s.indented = e.depth > s.depth
		}
		s.lines++
	}
}

// A listHeading stands over names, of which one may start with "Total".
var listHeading = regexp.MustCompile(`(?i)customer|client|vendor|supplier|payee|name|company|kunde|lieferant`)

// addNamedTotal takes a line with a label such as "Total", unless it is an ordinary one.
// A label alone is not enough in a list of records, where Total Energies is a supplier.
func (o *outline) addNamedTotal(e entry) bool {
	plain := plainTotal.MatchString(quantity.CutFootnote(e.label))
	level := o.levelOf(e)
	if level < 0 && (plain || o.innermost().section != nil && strings.Contains(Name(e.label), Name(o.innermost().name))) {
		level = len(o.open) - 1
		if strings.HasPrefix(Name(e.label), "grand") || o.open[level].until > 0 {
			level = 0
		}
	}
	account := o.statement && (accountWords.MatchString(e.label) || !listHeading.MatchString(o.columns[0].text))
	proof := o.prove(e, level, plain || e.bare && !o.statement)
	switch {
	case !plain && o.isRecord(e, proof):
	case !proof.holds() && !plain && o.statement && o.standsForItsRows(e):
	case proof.holds(), plain && e.words <= 1, e.bare, account, sumsColumn(e.cells):
		o.addTotal(e, proof, level)
		return true
	case len(o.doubts) < maxDoubts:
		o.doubts = append(o.doubts, fmt.Sprintf("Row %d (%.40q) is counted as an ordinary row, because the rows "+
			"above it do not add up to it; if it is a total, leave it out.", e.row+1, e.label))
	}
	return false
}

// startsLikeName matches the labels that could be a name, such as "Total Wine". "Total for" and "Wine total" could not.
var startsLikeName = regexp.MustCompile(`(?i)^(total|sum) `)

// isRecord reports whether a line of a list is a customer or a payee, although it is named like a total. It has a date
// or all the fields of the line above. That it equals that one line proves nothing, since payments repeat.
func (o *outline) isRecord(e entry, proof verdict) bool {
	if o.statement || sumsColumn(e.cells) || accountWords.MatchString(e.label) ||
		!startsLikeName.MatchString(e.label) || containsFolded(e.label, " for ") {
		return false
	}
	hasPeriod, isListed := false, false
	for i := range o.columns {
		c := &o.columns[i]
		text := c.cellIn(e.cells).Text
		hasPeriod = hasPeriod || c.use == forPeriods && text != "" && text != e.label
		isListed = isListed || text == e.label && listHeading.MatchString(c.text)
	}
	if hasPeriod {
		return isListed || !proof.holds() || proof.failed > 0 || proof.lines < 2
	}
	return isListed && proof.holds() && !e.bare && e.words > 1
}

// standsForItsRows reports whether a total has no rows of its own, in a section whose total is to come.
// A short balance sheet gives only "Total equity", which a sum of that section must then count.
func (o *outline) standsForItsRows(e entry) bool {
	above := e.k - 1
	for above > 0 && o.lines[above].role == asHeading {
		above--
	}
	pending := slices.ContainsFunc(o.open, func(s *openSection) bool { return s.until > 0 })
	return pending && o.lines[above].role == asTotal && !sumsColumn(e.cells)
}

// addResult takes a line such as Gross Profit, which is worked out from those above it.
func (o *outline) addResult(e entry, name string) bool {
	known := resultName.MatchString(name)
	if !known && (!o.statement || distinct(e.amounts) < 2 || !accountWords.MatchString(e.label)) {
		return false
	}
	if !slices.ContainsFunc(e.amounts, func(n float64) bool { return !math.IsNaN(n) }) {
		if known && o.statement && !o.isComponent() {
			e.role = asPosition // a margin, as a percentage
			o.leave(e)
		}
		return e.role == asPosition
	}
	proof := o.follows(e)
	// Where a line is more likely a section's own, one column that adds up could be a coincidence.
	certain := proof.holds() && proof.failed == 0 && (!o.isComponent() || distinct(e.amounts) > 1)
	if !certain && (!known || !o.statement || o.isComponent() || o.terms.count() == 0) {
		return false
	}
	if !certain {
		proof = verdict{}
	}
	o.addTotal(e, proof, o.levelOf(e))
	return true
}

// distinct counts the different amounts other than zero, up to two.
func distinct(amounts []float64) int {
	first := 0.0
	for _, n := range amounts {
		switch {
		case n == 0 || math.IsNaN(n) || n == first:
		case first != 0:
			return 2
		default:
			first = n
		}
	}
	if first == 0 {
		return 0
	}
	return 1
}

// addUnnamedTotal takes a line whose formula sums its column, or which has no label and adds up.
func (o *outline) addUnnamedTotal(e entry) bool {
	summed := sumsColumn(e.cells)
	afterTotal := e.k > 0 && o.lines[e.k-1].role == asTotal
	if !summed && (e.label != "" || e.k < 2 || !e.bare && !afterTotal) {
		return false
	}
	level := o.levelOf(e)
	proof := o.prove(e, level, false)
	if !summed && (!proof.holds() || proof.lines < 2) {
		return false
	}
	o.addTotal(e, proof, level)
	return true
}

// levelOf returns the innermost open section whose lines add up to a line, or -1.
// One that waits for a total named after it is not closed by another.
func (o *outline) levelOf(e entry) int {
	for level := len(o.open) - 1; level >= 0 && o.open[level].until == 0; level-- {
		v := o.judge(e.amounts, o.sumFrom(level).all, o.open[level].lines)
		if v.holds() && v.failed == 0 {
			return level
		}
	}
	return -1
}

// addTotal records a total. It closes the section at a level, if it is the total of one.
func (o *outline) addTotal(e entry, proof verdict, level int) {
	e.role = asTotal
	o.report(e, proof)
	switch {
	case level > 0:
		s := o.open[level]
		s.totalled = true
		e.section = s.section
		o.closeTo(level)
		o.terms.dropFrom(s.firstTerm)
	case level == 0 && o.innermost().until == 0:
		o.closeTo(1)
		o.terms.dropFrom(0)
	default:
		if !o.shapes[e.row].total || o.innermost().indented {
			o.leave(e)
		}
		e.section = o.innermost().section
		o.terms.dropFrom(o.terms.count() - proof.terms)
	}
	o.terms.push(e.amounts)
}

// leave closes the sections that a line is not in.
func (o *outline) leave(e entry) {
	afterTotal := e.spaced && e.k > 0 && o.lines[e.k-1].role == asTotal
	for len(o.open) > 1 {
		s := o.innermost()
		var ended bool
		switch {
		case s.until > 0:
		case s.lines == 0:
			// A heading straight under another is nested in it, unless it stands further out.
			ended = e.role == asHeading && e.depth < s.depth
		case s.indented:
			ended = e.depth >= 0 && e.depth <= s.depth
		case e.role == asHeading:
			// A heading over other headings lasts until the next of its own kind.
			ended = e.depth <= s.depth && (!o.headsGroup(s.opener) || o.headsGroup(e.k))
		default:
			ended = e.role != asDetail || afterTotal
		}
		if !ended {
			return
		}
		o.closeTo(len(o.open) - 1)
	}
}

// headsGroup reports whether a heading has another straight under it.
func (o *outline) headsGroup(k int) bool {
	return k+1 < len(o.lines) && o.lines[k+1].role == asHeading
}

// enter opens the section that a line heads.
func (o *outline) enter(e entry) {
	o.count(e)
	if len(o.open) > maxLevels {
		return
	}
	name := strings.TrimRight(quantity.CutFootnote(clip(e.label)), ": ")
	s := &openSection{
		section:   &section{name: name, parent: o.innermost().section},
		opener:    e.k,
		depth:     e.depth,
		until:     int(e.until),
		firstTerm: o.terms.count(),
		sums:      newSums(len(o.columns)),
	}
	if slices.ContainsFunc(o.open, func(outer *openSection) bool { return outer.until > 0 && outer.until < s.until }) {
		s.until = 0 // its total lies beyond that of a section around it, so it is another's
	}
	if e.role != asHeading {
		s.own = slices.Clone(e.amounts)
	}
	o.open = append(o.open, s)
	o.sectioned = true
}

// closeTo closes sections until some number are left open, and hands their sums outward.
func (o *outline) closeTo(left int) {
	for len(o.open) > left {
		s := o.innermost()
		o.open = o.open[:len(o.open)-1]
		if s.own != nil && !s.totalled {
			o.settleOpener(s)
		}
		outer := o.innermost()
		outer.sums.merge(s.sums)
		if outer.section != nil && outer.own == nil && outer.until == 0 && s.totalled {
			outer.wraps = true
		}
	}
}

// settleOpener makes a section's first line its total, if the lines under it add up to it, as in a pivot table.
func (o *outline) settleOpener(s *openSection) {
	rest := slices.Clone(s.sums.all)
	for i, n := range s.own {
		if !math.IsNaN(n) {
			rest[i] -= n
		}
	}
	v := o.judge(s.own, rest, s.lines)
	// One line with the same figures could be a coincidence, unless the table ends in a grand total.
	closing := o.shapes[o.lines[len(o.lines)-1].row].total
	if !v.holds() || s.lines < 2 && !closing && !o.isPivot() && o.proven == 0 {
		return
	}
	o.lines[s.opener].role = asTotal
	s.totalled = true
	s.sums.all = rest
	o.proven++
	o.terms.dropFrom(s.firstTerm)
	o.terms.push(s.own)
}
