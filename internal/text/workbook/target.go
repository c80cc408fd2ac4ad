package workbook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A target is the cells that a person or a model has named.
type target struct {
	Area
	// line is set for a whole row or column, of which only the figures are meant.
	line bool
	// prefix is the sheet's name as it was typed, with its "!".
	prefix string
}

// splitTarget parts "Cash flow!B2" or "'Cash flow'!B2" into the sheet's name and the rest.
func splitTarget(text string) (sheet, rest string) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "=")
	mark := strings.LastIndexByte(text, '!')
	if mark < 0 {
		return "", text
	}
	sheet = text[:mark]
	if len(sheet) > 1 && strings.HasPrefix(sheet, "'") && strings.HasSuffix(sheet, "'") {
		sheet = strings.ReplaceAll(sheet[1:len(sheet)-1], "''", "'")
	}
	return sheet, strings.TrimSpace(text[mark+1:])
}

// findSheet forgives the spaces that sheets' names often have at their ends. It returns -1 if there is none.
func (b *book) findSheet(name string) int {
	if exact := b.sheetNamed(name); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(b.sheets, func(s *sheet) bool { return sameWords(s.name, name) })
}

func sameWords(a, b string) bool {
	return strings.EqualFold(strings.Trim(a, " :"), strings.Trim(b, " :"))
}

// resolve reads a cell, a range, a whole row, a defined name or a row's name.
func (m *model) resolve(text string) (target, error) {
	name, rest := splitTarget(text)
	sheet := m.findSheet(name)
	ref, length := scanCorners(rest)
	isAddress := length > 0 && length == len(rest)
	switch {
	case rest == "":
		return target{}, fault.Invalid("A cell is missing. Write it with its sheet, such as %s.", m.example())
	case name == "" && (strings.EqualFold(rest, todayName) || strings.EqualFold(rest, "TODAY")):
		return target{Area: areaOf(m.todayCell())}, nil
	case name != "" && sheet < 0:
		return target{}, fault.Invalid("The workbook has no sheet %q. Its sheets are: %s.", name, m.sheetList())
	case isAddress && name != "":
		typed := strings.TrimSpace(text)
		prefix := strings.TrimPrefix(typed[:strings.LastIndexByte(typed, '!')+1], "=")
		return target{ref.area(sheet), ref.from.row == 0 || ref.from.column == 0, prefix}, nil
	case isAddress && len(m.sheets) == 1:
		return target{Area: ref.area(0), line: ref.from.row == 0 || ref.from.column == 0}, nil
	}
	if definition, defined := m.definition(rest, sheet); defined && len(definition) == 1 {
		if on := m.sheetNamed(definition[0].ref.sheet); on >= 0 && definition[0].kind == referenceToken {
			return target{Area: definition[0].ref.area(on)}, nil
		}
	}
	return m.resolveRowName(rest, sheet, isAddress)
}

func (m *model) resolveRowName(name string, sheet int, isAddress bool) (target, error) {
	var found []target
	for index := range m.sheets {
		if sheet >= 0 && index != sheet {
			continue
		}
		for _, c := range m.cellsReading(index, name) {
			if t, has := m.figuresNamedBy(c); has {
				found = append(found, t)
			}
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		places := phrase.List(found[:min(len(found), 8)], ", ", func(t target) string { return m.name(t.Area) })
		return target{}, fault.Invalid(
			"Several rows are named %q: %s. Name the cells that you mean.",
			name,
			places,
		)
	case isAddress:
		return target{}, fault.Invalid(
			"%s does not say which sheet. Write it as %s. The sheets are: %s.",
			name,
			m.example(),
			m.sheetList(),
		)
	}
	return target{}, fault.Invalid(
		"%.80q is not a cell, a range or the name of a row. Write it as %s.",
		name,
		m.example(),
	)
}

// cellsReading returns the cells of a sheet that show a text.
func (m *model) cellsReading(sheet int, text string) []*cell {
	var found []*cell
	for c := range m.cellsIn(m.used(sheet)) {
		if (m.baseline.value(c.at).Kind == Text || m.format(c.at).Date) && sameWords(m.text(c.at), text) {
			found = append(found, c)
		}
	}
	return found
}

// figuresNamedBy returns the figures to the right of a row's name, or below a heading where time runs down the sheet.
func (m *model) figuresNamedBy(name *cell) (target, bool) {
	at := name.at
	var figures []Address
	for c := range m.cellsIn(Area{at.Sheet, at.Row, at.Column + 1, at.Row, lastColumn}) {
		if m.isFigure(c) && m.nameCell(c.at) == name {
			figures = append(figures, c.at)
		}
	}
	if len(figures) == 0 {
		for c := range m.cellsIn(Area{at.Sheet, at.Row + 1, at.Column, lastRow, at.Column}) {
			if l := m.label(c.at); l.Period != "" && l.Name == m.text(at) {
				figures = append(figures, c.at)
			}
		}
	}
	if len(figures) == 0 {
		return target{}, false
	}
	first, last := figures[0], figures[len(figures)-1]
	return target{Area: Area{at.Sheet, first.Row, first.Column, last.Row, last.Column}, line: len(figures) > 1}, true
}

func (m *model) isFigure(c *cell) bool { return c.calculated() || c.value.Kind != Text }

// addresses lists a target's cells: every one of a range, and the figures of a line.
func (m *model) addresses(t target, limit int) ([]Address, error) {
	var all []Address
	if t.line {
		for c := range m.cellsIn(t.Area) {
			if m.isFigure(c) {
				all = append(all, c.at)
			}
		}
	} else if t.size() <= int64(limit) {
		all = slices.Collect(t.addresses)
	}
	switch {
	case t.line && len(all) == 0:
		return nil, fault.Invalid("%s holds no figures.", m.canonical(t))
	case len(all) == 0 || len(all) > limit:
		return nil, fault.TooLarge("%s goes past the limit on the cells of one scenario. Name fewer.", m.canonical(t))
	}
	return all, nil
}

// oneCell resolves a target that must be a single cell.
func (m *model) oneCell(text string) (Address, error) {
	t, err := m.resolve(text)
	if err == nil && t.size() != 1 {
		err = fault.Invalid("%s is several cells. Name one, such as %s.", text, m.cellName(t.first()))
	}
	return t.first(), err
}

// canonical writes a target by its address.
func (m *model) canonical(t target) string {
	switch {
	case t.line && t.height() == 1:
		return fmt.Sprintf("%s%d:%d", sheetPrefix(m.sheets[t.Sheet].name), t.Top, t.Top)
	case t.line && t.height() == lastRow:
		return sheetPrefix(m.sheets[t.Sheet].name) + columnName(t.Left) + ":" + columnName(t.Right)
	case t.line && t.width() == lastColumn:
		return fmt.Sprintf("%s%d:%d", sheetPrefix(m.sheets[t.Sheet].name), t.Top, t.Bottom)
	}
	return m.name(t.Area)
}

func (b *book) example() string { return b.cellName(Address{0, 9, 3}) }

func (b *book) sheetList() string {
	return phrase.List(b.sheets[:min(len(b.sheets), 40)], ", ", func(s *sheet) string { return s.name })
}
