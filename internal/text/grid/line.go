package grid

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A line is a row of a block's body, with its part in the layout.
type line struct {
	row     int
	section *section // the innermost that it is in, or that it is the total of
	depth   int32
	until   int32 // for one that opens a section, the line of the total that is named after it, or 0
	role    role
	opens   bool // lines are nested under it
	spaced  bool // an empty row stands above it
}

// A role is what a line is in its block.
type role uint8

const (
	asDetail   role = iota
	asHeading       // a label with no figures, which is in no table
	asTotal         // a total, a result or a balance, which no sum should count
	asPosition      // such as "Runway": a detail that adds up to nothing
)

// maxStatement is the most lines among which labels with figures are looked at as sections.
const maxStatement = 20_000

// findLines parts the body into headings, lines with figures, and the notes at its foot.
func (b *block) findLines() {
	b.totals = map[string]bool{}
	indented := false
	for _, r := range b.body {
		if b.shapes[r].total {
			b.totals[totalOf(labelOf(b.row(r)))] = true
		}
		indented = indented || b.shapes[r].amounts > 0 && b.shapes[r].depth%depthOfColumn > 0
	}
	delete(b.totals, "")
	dated := slices.ContainsFunc(b.columns, func(c column) bool { return c.period.Known() })
	figures := b.figuresIn(b.body)

	b.lines = make([]line, 0, len(b.body))
	previous := -1
	var row []extract.Cell
	for k, r := range b.body {
		shape := b.shapes[r]
		l := line{row: r, depth: shape.depth, spaced: previous >= 0 && r > previous+1}
		if shape.rule {
			continue
		}
		previous = r
		if shape.filled == 1 && shape.amounts == 0 && len(b.used) > 1 {
			row = b.Row(r, row)
			text := row[shape.first].Text
			if isSentence(text) && !strings.HasSuffix(text, ":") && figures != 0 || strings.HasPrefix(text, "#") {
				b.addNote(r)
				continue
			}
			if k == 0 && isUnit(text) {
				b.titles = append(b.titles, text)
				continue
			}
			if b.isHeading(k, l, text, figures, dated && !indented) {
				l.role, l.opens = asHeading, true
			}
		}
		b.lines = append(b.lines, l)
	}
	end := len(b.lines)
	for end > 0 && b.lines[end-1].role == asHeading {
		end--
	}
	for _, l := range b.lines[end:] {
		b.addNote(l.row)
	}
	b.lines = b.lines[:end]
}

func (b *block) addNote(row int) {
	if len(b.notes) < maxTitles {
		b.notes = append(b.notes, b.rowText(row))
	}
}

// isHeading tells a heading or a note from a record that has only its first field. In a flat statement, any is likely.
func (b *block) isHeading(k int, l line, text string, figures columnSet, likely bool) bool {
	const footRows, longNote = 5, 30
	shape := b.shapes[l.row]
	afterHeading := len(b.lines) > 0 && b.lines[len(b.lines)-1].role == asHeading
	if k >= len(b.body)-footRows && (l.spaced || afterHeading || len(text) > longNote || strings.Contains(text, ":")) {
		return true
	}
	if k == len(b.body)-1 {
		return false
	}
	next := b.shapes[b.body[k+1]]
	if figures.has(shape.first) {
		_, isPeriod := quantity.ParsePeriod(text)
		return isPeriod || isUnit(text)
	}
	if b.totals[sectionKey(text)] || strings.HasSuffix(text, ":") || figures != 0 && next.depth > shape.depth {
		return true
	}
	leading := shape.first <= b.used[1] || figures != 0 && figures&(only(shape.first)-1) == 0
	return leading && (likely || l.spaced || afterHeading || k == 0 || b.shapes[b.body[k-1]].total)
}

// findLabels learns whether each line has one label. QuickBooks Desktop and Xero put it in a column
// further right for each level, and those columns are then read as one.
func (b *block) findLabels() {
	b.labelColumns = slices.IndexFunc(b.columns, func(c column) bool { return c.kind != Text })
	hasDates := slices.ContainsFunc(b.columns, func(c column) bool { return c.kind == Date })
	if b.labelColumns <= 0 || hasDates {
		b.labelColumns = max(b.labelColumns, 0)
		b.statement = !hasDates && b.periods > 0
		return
	}
	labels := b.columns[:b.labelColumns]
	b.oneLabel = true
	var cells []extract.Cell
	for k := 0; k < len(b.lines) && b.oneLabel && len(labels) > 1; k++ {
		cells = b.Row(b.lines[k].row, cells)
		filled := 0
		for _, c := range labels {
			if cellAt(cells, c.index).Text != "" {
				filled++
			}
		}
		b.oneLabel = filled <= 1
	}
	b.statement = b.periods > 0 || b.oneLabel && (b.caption.Report != "" || b.hasAccountTotals())

	named := slices.DeleteFunc(slices.Clone(labels), func(c column) bool { return c.text == "" })
	if b.oneLabel && len(labels) > 1 && len(named) <= 1 {
		one := append(named, labels[0])[0]
		one.index, one.lastIndex = labels[0].index, labels[len(labels)-1].index
		b.columns = slices.Replace(b.columns, 0, len(labels), one)
		b.labelColumns = 1
	}
	for i := 1; b.statement && !b.oneLabel && i < b.labelColumns; i++ {
		b.columns[i].remarks = b.columns[i].text == "" && b.onlyAnnotates(b.columns[i])
	}
}

// onlyAnnotates reports whether a column of texts adds nothing to the names of the lines: the first
// column names each line that it speaks of by itself, and many lines do without it.
func (b *block) onlyAnnotates(c column) bool {
	if len(b.lines) > maxStatement {
		return false
	}
	names := map[string]int{}
	var annotated []string
	var cells []extract.Cell
	for _, l := range b.lines {
		if b.shapes[l.row].amounts == 0 {
			continue
		}
		cells = b.Row(l.row, cells)
		name := cellAt(cells, b.columns[0].index).Text
		names[name]++
		if cellAt(cells, c.index).Text != "" {
			annotated = append(annotated, name)
		}
	}
	needed := slices.ContainsFunc(annotated, func(name string) bool {
		return names[name] > 1 || !strings.ContainsFunc(name, unicode.IsLetter)
	})
	return !needed && 3*len(annotated) <= 2*len(names)
}

// hasAccountTotals reports whether any total is named as a statement's are, such as "Total Expenses".
func (b *block) hasAccountTotals() bool {
	for key := range b.totals {
		if accountWords.MatchString(strings.ReplaceAll(key, "_", " ")) {
			return true
		}
	}
	return false
}

// findOpeners marks the lines with figures that have others nested under them, and pairs sections with their totals.
func (b *block) findOpeners() {
	small := len(b.lines) <= maxStatement
	if small && b.oneLabel {
		b.nestFlatPivot()
	}
	for k := 0; k+1 < len(b.lines); k++ {
		l, next := &b.lines[k], b.lines[k+1]
		if l.role == asHeading || l.depth < 0 || next.depth <= l.depth || b.shapes[l.row].total {
			continue
		}
		sameColumn := next.depth/depthOfColumn == l.depth/depthOfColumn
		inLabels := b.labelColumns > 0 && int(next.depth/depthOfColumn) <= b.columns[b.labelColumns-1].lastIndex
		l.opens = inLabels && (sameColumn || b.oneLabel) && !b.shapes[next.row].total
	}
	if len(b.totals) > 0 {
		b.pairTotals(small && b.oneLabel)
	}
}

// pairTotals gives each total that is named after a line above it to that line, and to a heading before any other.
func (b *block) pairTotals(withFigures bool) {
	waiting := map[string]int{}
	var cells []extract.Cell
	for k := range b.lines {
		l := &b.lines[k]
		isTotal := b.shapes[l.row].total
		if !isTotal && l.role != asHeading && !withFigures {
			continue
		}
		cells = b.Row(l.row, cells)
		label := labelOf(cells)
		if isTotal && l.role != asHeading {
			key := totalOf(label)
			if at, ok := waiting[key]; ok && (at < k-1 || b.lines[at].role == asHeading) {
				b.lines[at].until, b.lines[at].opens = int32(k), true
			}
			delete(waiting, key)
			continue
		}
		key := sectionKey(label)
		at, seen := waiting[key]
		inner := seen && l.role != asHeading && (b.lines[at].role == asHeading || at == k-1 || b.lines[at].depth < l.depth)
		if b.totals[key] && !inner {
			waiting[key] = k
		}
	}
}
