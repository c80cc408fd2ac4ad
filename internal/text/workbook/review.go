package workbook

import (
	"fmt"
	"slices"
)

// findings lists what a careful reader of the workbook would point out, the gravest kinds first.
func (m *model) findings() []string {
	var all []string
	for _, find := range []func() []string{m.untrustedCells, m.errorCells, m.brokenRuns, m.shortSums} {
		const most = 8
		found := find()
		if len(found) > most {
			found = append(found[:most], fmt.Sprintf("There are %d more like the last.", len(found)-most))
		}
		all = append(all, found...)
	}
	return all
}

// described writes a cell's address with what its row and column call it.
func (m *model) described(at Address) string {
	if label := m.label(at).String(); label != "" {
		return m.cellName(at) + " (" + label + ")"
	}
	return m.cellName(at)
}

func (m *model) untrustedCells() []string {
	affected := map[*flaw]int{}
	for _, f := range m.baseline.doubts {
		affected[f]++
	}
	var found []string
	for _, c := range m.formulaCells {
		f := m.baseline.doubts[c.at]
		if f == nil || f.at != c.at {
			continue
		}
		finding := m.described(c.at) + " " + f.reason + "."
		if affected[f] > 1 {
			finding += fmt.Sprintf(" So %d cells that depend on it have no value either.", affected[f]-1)
		}
		found = append(found, finding)
	}
	return found
}

// errorCells lists the errors that do not merely come from another cell's.
func (m *model) errorCells() []string {
	var found []string
	for sheet := range m.sheets {
		for c := range m.cellsIn(m.used(sheet)) {
			v := m.baseline.value(c.at)
			if v.Kind != Error || m.baseline.doubts[c.at] != nil {
				continue
			}
			isSame := func(at Address) bool { return m.baseline.value(at) == v }
			if c.formula == nil || !slices.ContainsFunc(m.baseline.precedents(c), isSame) {
				found = append(found, m.described(c.at)+" gives the error "+v.Text+".")
			}
		}
	}
	return found
}

// brokenRuns lists the cells that interrupt a row or column of one formula: a typed number, or a single other formula.
func (m *model) brokenRuns() []string {
	var found []string
	for sheet := range m.sheets {
		for c := range m.cellsIn(m.used(sheet)) {
			usual := m.interrupted(c, 0, 1)
			if usual == nil && c.formula == nil {
				usual = m.interrupted(c, 1, 0)
			}
			if usual == nil {
				continue
			}
			expected := m.content(&cell{at: c.at, formula: usual})
			if c.formula == nil {
				found = append(
					found,
					fmt.Sprintf("%s has the number %s typed over the formula of the cells around it, %.120s.",
						m.described(c.at), m.content(c), expected),
				)
			} else {
				found = append(found, fmt.Sprintf("%s has %.120s, where the cells on both sides have %.120s.",
					m.described(c.at), m.content(c), expected))
			}
		}
	}
	return found
}

// interrupted returns the formula whose run a cell breaks, along a row or down a column.
func (m *model) interrupted(c *cell, down, across int) *formula {
	neighbour := func(steps int) *cell {
		return m.cell(Address{c.at.Sheet, c.at.Row + steps*down, c.at.Column + steps*across})
	}
	formulaAt := func(steps int) *formula {
		if n := neighbour(steps); n != nil {
			return n.formula
		}
		return nil
	}
	usual := formulaAt(-1)
	if usual == nil || usual == c.formula {
		return nil
	}
	if c.formula != nil {
		// A year's total between months has another formula by design.
		inStep := formulaAt(1) == usual &&
			PeriodForm(m.label(c.at).Period) == PeriodForm(m.label(neighbour(1).at).Period)
		if inStep && (formulaAt(-2) == usual || formulaAt(2) == usual) && m.label(c.at).Period != "" {
			return usual
		}
		return nil
	}
	if c.value.Kind != Number || c.anchor != nil {
		return nil
	}
	const longest = 3 // typed numbers in a row
	steps := 1
	for steps < longest && neighbour(steps) != nil && !neighbour(steps).calculated() {
		steps++
	}
	endsRow := across == 1 && neighbour(steps) == nil && formulaAt(-2) == usual && formulaAt(-3) == usual
	if formulaAt(steps) == usual || endsRow {
		return usual
	}
	return nil
}

var summingFunctions = []string{"SUM", "SUBTOTAL", "SUMIF", "SUMIFS", "SUMPRODUCT", "COUNTIF", "COUNTIFS", "AVERAGE"}

// shortSums lists the totals whose range ends before the numbers do, or starts after them. A row of them is named once.
func (m *model) shortSums() []string {
	var found []string
	named := map[*formula]bool{}
	for _, c := range m.formulaCells {
		sums := slices.ContainsFunc(
			c.formula.tokens,
			func(t token) bool { return slices.Contains(summingFunctions, t.function()) },
		)
		if !sums || named[c.formula] {
			continue
		}
		for i, area := range c.readAreas() {
			if left := m.leftOut(c, area, c.formula.reads[i].ref); left != nil && !named[c.formula] {
				named[c.formula] = true
				found = append(found, fmt.Sprintf("%s adds up %s, which stops short of %s, holding %s.",
					m.described(c.at), m.name(area), m.described(left.at), m.baseline.trusted(left.at)))
			}
		}
	}
	return found
}

// leftOut returns a number beside the end of a range, which a total of that range seems meant to take in.
func (m *model) leftOut(total *cell, area Area, written reference) *cell {
	var beside []Address
	at, sameSheet := total.at, total.at.Sheet == area.Sheet
	switch {
	case area.size() == 1:
	case area.width() == 1 && sameSheet && at.Column == area.Left && at.Row > area.Bottom:
		beside = []Address{{area.Sheet, area.Bottom + 1, area.Left}}
		if above := m.cell(Address{area.Sheet, area.Top - 1, area.Left}); above != nil && !above.calculated() {
			beside = append(beside, above.at)
		}
	case area.height() == 1 && sameSheet && at.Row == area.Top && at.Column > area.Right:
		beside = []Address{{area.Sheet, area.Top, area.Right + 1}}
	case area.width() == 1 && (!sameSheet || written.to.fixedRow):
		if below := m.cell(Address{area.Sheet, area.Bottom + 1, area.Left}); below != nil && !below.calculated() {
			beside = []Address{below.at}
		}
	}
	for _, place := range beside {
		c := m.cell(place)
		// Only a number has a Number other than zero, and leaving a zero out changes nothing.
		if c == nil || c == total || m.baseline.value(place).Number == 0 || m.format(place) != m.format(area.last()) {
			continue
		}
		isHeading := slices.ContainsFunc(
			m.layoutOf(place.Sheet).headers,
			func(h header) bool { return h.row == place.Row },
		)
		readsIt := func(a Area) bool { return a.contains(place) }
		buildsOnRange := func(a Area) bool {
			return a.size() > 1 && (a.contains(area.last()) || a.contains(area.first()))
		}
		switch {
		case isHeading || slices.ContainsFunc(total.readAreas(), readsIt):
		case c.formula != nil && slices.ContainsFunc(c.readAreas(), buildsOnRange):
		case m.isTotalled(place, area):
		default:
			return c
		}
	}
	return nil
}

// isTotalled reports whether a cell is in another range along the same line, as next year's first month is.
func (m *model) isTotalled(at Address, beside Area) bool {
	for r := range m.dependents().rangesOver(at) {
		if (r.width() == 1) == (beside.width() == 1) && !r.contains(beside.first()) {
			return true
		}
	}
	return false
}
