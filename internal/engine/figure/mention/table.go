package mention

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A cell is one cell of a table in a text.
type cell struct {
	span
	pieces phrase
}

// value returns the number or the day that the cell holds, if it holds little else.
func (c cell) value() (piece, bool) {
	i := slices.IndexFunc(c.pieces, func(p piece) bool { return p.number != nil })
	if i < 0 || slices.ContainsFunc(c.pieces[:i], func(p piece) bool {
		return p.isWord() && !hedges[p.word] || p.period != nil
	}) {
		return piece{}, false
	}
	rest := c.pieces[i+1:]
	more := slices.ContainsFunc(rest, func(p piece) bool { return p.number != nil || p.period != nil })
	return c.pieces[i], !more && rest.countTerms() <= 1
}

type row []cell

// A heading is what the rows above a column say of it.
type heading struct {
	text   string
	pieces phrase
}

// A table is read row by row.
type table struct {
	*reader
	rows         []row
	columns      []heading
	section      heading
	last, parent heading          // the label of the last row, and of the one that this row is a ratio of
	corner       []string         // the header's first cells
	common       string           // what those say, which holds for every column
	units        map[string]units // memo of unitsIn
	caption      frame
}

func (r *reader) readTable(lines []span) {
	t := &table{reader: r, caption: r.caption, units: map[string]units{}}
	ruled := -1 // how many rows stand above Markdown's rule
	for _, line := range lines {
		text := r.text(line)
		if strings.Contains(text, "--") && strings.Trim(text, "|-: ") == "" {
			ruled = len(t.rows)
		} else {
			t.rows = append(t.rows, r.cells(line))
		}
	}
	for i := 0; i < len(t.rows); {
		n := 0
		for i+n < len(t.rows) && (i+n < ruled || i > ruled && t.isHeader(t.rows[i+n], i == 0)) {
			n++
		}
		if n > 0 {
			t.readHeader(t.rows[i : i+n])
			i += n
		} else {
			t.readRow(i)
			i++
		}
	}
}

func (r *reader) cells(line span) (cells row) {
	text, separator := r.text(line), "|"
	if !strings.Contains(text, "|") {
		separator = "\t"
	}
	cells = make(row, 0, strings.Count(text, separator)+1)
	at := line.from
	for part := range strings.SplitSeq(text, separator) {
		s := span{at, at + len(part)}
		cells = append(cells, cell{s, r.pieces(s)})
		at = s.to + 1
	}
	if strings.HasPrefix(text, "|") && strings.HasSuffix(strings.TrimSpace(text), "|") && len(cells) > 2 {
		return cells[1 : len(cells)-1]
	}
	return cells
}

func (h *heading) add(text string, pieces phrase) {
	h.text = strings.Join(strings.Fields(h.text+" "+text), " ")
	h.pieces = slices.Concat(h.pieces, pieces)
}

var (
	totals = term.SetOf(`total totals subtotal`)
	blanks = term.SetOf(`nm n.m. n/m n/a na nil none`)
	shares = term.SetOf(`% percent percentage as`)
)

func (t *table) readRow(index int) {
	cells := t.rows[index]
	t.groups = append(t.groups, span{cells[0].from, cells[len(cells)-1].to})
	t.readYearsAsValues(cells)
	var label heading
	var values []int
	for i, c := range cells {
		if _, isValue := c.value(); isValue && i > 0 {
			values = append(values, i)
		} else if i == 0 || len(values) == 0 && !blanks[strings.ToLower(strings.TrimSpace(t.text(c.span)))] {
			label.add(t.text(c.span), c.pieces)
		}
	}
	label.text = strings.TrimRight(label.text, " -–—$")
	t.parent = heading{}
	if shares[label.pieces.word(0)] { // "as a percentage of revenue" is about the row above
		t.parent = t.last
	} else {
		t.last, t.lastWords, t.lastLine = label, label.pieces.terms(), label.text
	}
	isTotal := len(label.pieces) == 0 || totals[label.pieces.word(0)]
	for i, c := range cells {
		if slices.Contains(values, i) {
			t.addValue(c, label, Cell{index, i, isTotal})
		} else {
			t.addOthers(c, label, Cell{index, i, false})
		}
	}
	if len(values) == 0 && len(label.pieces) > 0 &&
		!slices.ContainsFunc(cells[1:], func(c cell) bool { return len(c.pieces) > 0 }) {
		t.noteScales(label.text)
		t.section = label
	} else if isTotal && len(t.section.pieces.periods()) == 0 {
		t.section = heading{}
	}
}

var timeColumns = term.SetOf(`year years date period fy since founded maturity due cohort`)

// readYearsAsValues takes a cell such as 1950 for an amount, unless its column is one of years.
func (t *table) readYearsAsValues(cells row) {
	for i, c := range cells {
		column := t.column(i).pieces
		if i == 0 || len(c.pieces) != 1 || c.pieces[0].period == nil || len(column) == 0 || column.has(timeColumns) {
			continue
		}
		if amount, ok := quantity.ParseAmount(t.text(c.pieces[0].span)); ok && amount.YearLike() {
			c.pieces[0].period, c.pieces[0].number = nil, new(NumberOf(amount))
		}
	}
}

func (t *table) column(i int) heading {
	if i < len(t.columns) {
		return t.columns[i]
	}
	return heading{}
}

// labelled returns a mention with the labels of a cell's row and column.
func (t *table) labelled(p piece, label heading, at Cell) Mention {
	column := t.column(at.Column)
	m := Mention{Start: p.from, End: p.to, Cell: &at, Label: label.text, Section: t.section.text, Column: column.text}
	m.Own = label.pieces.withNumbers(t.Plain).terms()
	m.Near = slices.Concat(t.section.pieces.terms(), t.parent.pieces.terms(), column.pieces.terms())
	m.Sentence = t.column(0).pieces.terms()
	m.RowPeriods, m.Periods = label.pieces.periods(), column.pieces.periods()
	corner := t.column(0).pieces.periods()
	if len(m.Periods) > 0 {
		m.Periods = joined(slices.Concat(slices.DeleteFunc(corner, func(p Period) bool {
			return p.Year != 0
		}), m.Periods))
	} else if section := t.section.pieces.periods(); len(section) > 0 {
		m.Periods = section
	} else if len(m.RowPeriods) == 0 && len(corner) == 1 {
		m.Periods = corner
	}
	m.Scenario = scenarioIn(column.pieces)
	if len(m.Own) == 1 {
		m.Scenario = cmp.Or(m.Scenario, scenarioIn(label.pieces))
	}
	m.Mood = Present
	if t.answer && (t.proposing() || column.pieces.has(proposalHeadings)) {
		m.Mood = Supposed
	}
	t.inherit(&m, t.caption)
	return m
}

func (t *table) addValue(c cell, label heading, at Cell) {
	p, _ := c.value()
	m := t.labelled(p, label, at)
	m.Number = *p.number
	if m.Bracketed {
		m.Value, m.Other = -m.Value, -m.Other
	}
	i := slices.IndexFunc(c.pieces, func(one piece) bool { return one.number != nil })
	m.readUnits(clause{sentence: c.pieces, at: i, to: len(c.pieces)})
	m.Hedged, m.Sign = c.pieces.has(hedges), signIn(label.pieces, nil)
	if t.unitsIn(m.Column).change {
		m.Role = Change
	}
	m.Scales = t.scales
	for _, text := range []string{t.common, t.section.text, m.Column, label.text} {
		units := t.unitsIn(text)
		if len(units.scales) > 0 {
			m.Scales = units.scales
		}
		if p.number.Currency == "" && m.Unit == "" {
			m.Currency = cmp.Or(units.currency, m.Currency)
		}
		m.MayBePercent = m.MayBePercent || units.percent
	}
	if m.Currency == "" && m.Unit == "" {
		m.Currency = t.currencyOf(at.Column)
		m.MayBePercent = m.MayBePercent || m.Currency == "" && (t.opensWithPercent(at.Column) || m.Column == "")
	}
	isTime := durations[m.Unit] != "" || m.Currency == "" && t.column(at.Column).pieces.has(agendaColumns)
	isProposed := isTime && (m.Mood == Supposed || m.Unit == "minute" || m.Unit == "")
	if !t.answer || !isProposed {
		t.Mentions = append(t.Mentions, m)
	}
}

// units are what a heading or a label says of the numbers that it stands over.
type units struct {
	scales          []int
	currency        quantity.Currency
	percent, change bool
}

func (t *table) unitsIn(text string) units {
	u, known := t.units[text]
	if !known {
		u = units{scales: scalesIn(text), currency: currencyIn(text)}
		u.percent = strings.Contains(text, "%") || strings.Contains(strings.ToLower(text), "percent")
		u.change = NamesChange(text) && !strings.Contains(text, " than ")
		t.units[text] = u
	}
	return u
}

var agendaColumns = term.SetOf(`minutes min mins # rank priority step`)

// opensWithPercent reports whether a column's first value is a percentage. Reports leave the sign off the rest.
func (t *table) opensWithPercent(column int) bool {
	for _, cells := range t.rows {
		if column >= len(cells) {
			continue
		}
		if p, isValue := cells[column].value(); isValue {
			return p.number.Unit == "%"
		}
	}
	return false
}

// currencyOf returns the one currency that a column's cells show. Reports print it in the first and last rows only.
func (t *table) currencyOf(column int) (currency quantity.Currency) {
	const rowsRead = 40
	for _, cells := range t.rows[:min(len(t.rows), rowsRead)] {
		if column >= len(cells) {
			continue
		}
		for _, p := range cells[column].pieces {
			if p.number == nil || p.number.Currency == "" {
				continue
			}
			if currency != "" && currency != p.number.Currency {
				return ""
			}
			currency = p.number.Currency
		}
	}
	return currency
}

// addOthers adds the numbers and days in a cell that holds words.
func (t *table) addOthers(c cell, label heading, at Cell) {
	for _, cl := range clauses(c.pieces) {
		m := t.readClause(cl)
		row := t.labelled(c.pieces[cl.at], label, at)
		if at.Column > 0 {
			m.Own, m.Near, m.Implied = slices.Concat(m.Own, row.Own), row.Near, row.Periods
			m.Mood = max(m.Mood, row.Mood)
		} else {
			m.Own, m.MayBePercent = row.Own, m.Currency == ""
		}
		t.inherit(&m, t.caption)
		isLabel := at.Column == 0 && m.Currency == "" && m.Unit != "%"
		if !t.answer || !isLabel && !isSpared(m, cl) {
			t.Mentions = append(t.Mentions, m)
		}
	}
	if len(c.pieces) == 1 && c.pieces[0].period != nil && c.pieces[0].period.Grain == quantity.Daily &&
		(at.Column > 0 || !t.answer) {
		m := t.labelled(c.pieces[0], label, at)
		m.Kind, m.When, m.RowPeriods = Date, *c.pieces[0].period, nil
		if !t.answer || m.Mood != Supposed &&
			!slices.ContainsFunc(t.columns, func(h heading) bool { return h.pieces.has(ownerColumns) }) {
			t.Mentions = append(t.Mentions, m)
		}
	}
}

// A table with one of these columns lists what is to be done.
var ownerColumns = term.SetOf(`owner who action task step`)
