package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxMarginLines is the most lines that a page's running head or foot has, between the parts of a table.
const maxMarginLines = 8

// A pdfLayout rebuilds the text and the tables of a PDF's pages, which it is given in order.
// It goes by where words stand, since programs draw a table's cells in any order and draw nothing for an empty one.
type pdfLayout struct {
	tables []table
	open   *openPDFTable // the last table, if it may go on
	page   pdfPage
	blocks []string // the page's text so far
	prose  int      // the lines of prose on this page since its top or its last table
}

type pdfPage struct {
	number int
	words  []word
	boxOf  func(area) Box
	rules  func() []area // costly, and needed only under headings
}

// An openPDFTable is what the next page needs to know of a table.
type openPDFTable struct {
	page       int
	columns    []span
	headings   []string
	linesAfter int
}

// add returns the text of a page.
func (l *pdfLayout) add(page pdfPage) string {
	l.page, l.blocks, l.prose = page, nil, 0
	for _, lines := range readingOrder(linesOfWords(page.words), 0) {
		l.addFigureTables(lines)
	}
	if l.open != nil && l.open.page == page.number {
		l.open.linesAfter = l.prose
	}
	return strings.Join(l.blocks, "\n")
}

func (l *pdfLayout) addFigureTables(lines []textLine) {
	floor := 0
	for i := 0; i < len(lines); i++ {
		if !lines[i].hasFigures() {
			continue
		}
		var inherited []span
		if l.mayGoOn() && l.open.linesAfter <= maxMarginLines && l.prose+i-floor <= maxMarginLines {
			inherited = l.open.columns
		}
		t, found := l.page.figureTable(lines, floor, i, inherited)
		if found {
			l.addWordTables(lines[floor:t.start])
			l.addTable(t, lines[floor:t.start], len(inherited) == len(t.columns))
			floor = t.end
		}
		i = t.end - 1
	}
	l.addWordTables(lines[floor:])
}

func (l *pdfLayout) addWordTables(lines []textLine) {
	floor := 0
	for i := 0; i < len(lines); i++ {
		if !lines[i].hasWordCells() {
			continue
		}
		if t, found := wordTable(lines, i); found {
			l.addProse(lines[floor:i])
			l.addTable(t, lines[floor:i], false)
			floor, i = t.end, t.end-1
		}
	}
	l.addProse(lines[floor:])
}

func (l *pdfLayout) addProse(lines []textLine) {
	if len(lines) > 0 {
		l.blocks = append(l.blocks, proseText(lines))
		l.prose += len(lines)
	}
}

func (l *pdfLayout) mayGoOn() bool { return l.open != nil && l.open.page == l.page.number-1 }

// addTable writes a table, and keeps it as a new one or as more of the last. The text
// repeats the headings on each page, so that a page can be read by itself.
func (l *pdfLayout) addTable(t pdfTable, above []textLine, sameColumns bool) {
	titles, headings := titlesOf(above), l.rowOf(t.headings)
	goesOn := t.headings == nil && sameColumns
	if t.headings != nil && l.mayGoOn() && slices.Equal(headings.Cells, l.open.headings) {
		goesOn = t.isLedger() || l.open.linesAfter <= maxMarginLines && repeats(titles, l.tables[len(l.tables)-1].Titles)
	}
	if goesOn {
		headings.Cells = l.open.headings
	} else {
		l.tables = append(l.tables, table{Titles: titles})
	}
	kept := &l.tables[len(l.tables)-1]
	if !goesOn && t.headings != nil {
		kept.Rows = append(kept.Rows, headings)
	}
	text := [][]string{headings.Cells}
	for _, cells := range t.rows {
		row := l.rowOf(cells)
		row.Indent = t.indentOf(cells[0])
		kept.Rows, text = append(kept.Rows, row), append(text, row.Cells)
	}
	l.blocks, l.prose = append(l.blocks, tableText(text)+"\n"), 0
	l.open = &openPDFTable{page: l.page.number, columns: t.columns, headings: headings.Cells}
}

func (l *pdfLayout) rowOf(cells []pdfCell) tableRow {
	row := tableRow{Page: l.page.number}
	for _, cell := range cells {
		row.Cells = append(row.Cells, strings.ReplaceAll(cell.text, softHyphen, "-"))
		row.Boxes = append(row.Boxes, l.page.boxOf(cell.area))
	}
	return row
}

// indentOf counts the steps from the table's left edge to a label. Dates and codes that are set flush right have none.
func (t pdfTable) indentOf(label pdfCell) uint8 {
	const step = 4 // points
	if !unicode.IsLetter(firstRune(label.text)) {
		return 0
	}
	steps := math.Round((label.area.left - t.columns[0].left) / step)
	return uint8(min(max(steps, 0), maxIndent))
}

// isLedger reports whether a table lists entries by their date or number, in which case its headings alone identify it.
func (t pdfTable) isLedger() bool {
	dated := count(t.rows, func(row []pdfCell) bool {
		return row[0].text == "" || len(row[0].text) < 20 && strings.ContainsAny(row[0].text, "0123456789")
	})
	return dated*10 >= len(t.rows)*8
}

// titlesOf returns the last few lines above a table, back to a wide gap or a paragraph.
func titlesOf(above []textLine) (titles []string) {
	from := len(above) - 1
	for from > 0 && from > len(above)-6 && above[from].below(above[from-1]) < 4 {
		from--
	}
	var paragraph string
	for _, line := range above[max(from, 0):] {
		text := strings.ReplaceAll(line.text(), softHyphen, "-")
		if !startsLower(text) {
			titles, paragraph = withTitle(titles, paragraph), ""
		}
		paragraph = joinWords(paragraph, text)
	}
	return withTitle(titles, paragraph)
}

var continuedMark = regexp.MustCompile(`[-–—,(\s]*\bcont(inued|'d|’d|d)?\b\.?\)?`)

// repeats reports whether the titles on a later page are those of a table that goes on, and not a new one's.
func repeats(titles, earlier []string) bool {
	for _, title := range titles {
		lower := strings.ToLower(title)
		words := strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) })
		title = strings.TrimSpace(continuedMark.ReplaceAllString(lower, ""))
		same := func(other string) bool { return strings.Contains(strings.ToLower(other), title) }
		if len(words) > 0 && !slices.Contains(words, "page") && !slices.ContainsFunc(earlier, same) {
			return false
		}
	}
	return true
}
