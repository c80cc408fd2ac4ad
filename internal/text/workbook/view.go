package workbook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
)

// viewBytes is about the most that a view holds, since a model reads it.
const viewBytes = 14_000

// A View shows part of a workbook in words, with the figures that it mentions.
type View struct {
	Place   string
	Text    string
	Figures []Figure
}

// A viewer writes a View.
type viewer struct {
	*model
	lines   []string
	size    int
	figures []Figure
}

func (v *viewer) add(format string, arguments ...any) {
	line := fmt.Sprintf(format, arguments...)
	v.lines = append(v.lines, line)
	v.size += len(line) + 1
}

func (v *viewer) full() bool { return v.size > viewBytes }

// show writes a cell's value, and keeps it among the figures.
func (v *viewer) show(at Address) string {
	f := v.baseline.figure(at)
	if f.Value.Kind == Number || f.Value.Kind == Date {
		v.figures = append(v.figures, f)
	}
	switch value := v.baseline.value(at); {
	case value.Kind == Error && v.baseline.doubts[at] == nil:
		return value.Text
	case value.Kind == Empty && f.Problem == "":
		return "empty"
	}
	return f.String()
}

// look shows the whole workbook if text is empty, else a sheet, the rows of a range, or how one cell comes about.
func (m *model) look(text string) (View, error) {
	v := &viewer{model: m}
	place := ""
	if sheet := m.findSheet(strings.Trim(text, "'!")); sheet >= 0 {
		place = m.sheets[sheet].name
		v.showSheet(sheet)
	} else if strings.TrimSpace(text) == "" {
		v = m.overview()
	} else {
		t, err := m.resolve(text)
		if err != nil {
			return View{}, err
		}
		place = m.canonical(t)
		if t.size() == 1 {
			v.trace(t.first())
		} else {
			v.showRange(t)
		}
	}
	return View{Place: place, Text: strings.Join(v.lines, "\n"), Figures: v.figures}, nil
}

// overview shows every row of a small workbook, and of a large one its inputs and the names of its rows.
func (m *model) overview() *viewer {
	v := &viewer{model: m}
	v.add("%s", m.verdict())
	for _, note := range m.notes() {
		v.add("%s", note)
	}
	for _, finding := range m.findings() {
		v.add("Check: %s", finding)
	}
	start := *v
	for sheet := range m.sheets {
		if !v.full() {
			v.showSheet(sheet)
		}
	}
	if !v.full() {
		return v
	}
	v = &start
	v.add("The workbook is too large to show whole. Ask for a sheet, a range or a cell to see formulas.")
	// Sheets of prose need next to no room, so the others share it.
	withFigures := map[int]bool{}
	for _, c := range m.formulaCells {
		withFigures[c.at.Sheet] = true
		for _, r := range c.formula.reads {
			withFigures[r.sheet] = true
		}
	}
	share := (viewBytes - v.size) / max(1, len(withFigures)) * 3 / 4
	for sheet := range m.sheets {
		v.summarize(sheet, share)
	}
	return v
}

// verdict says how far the workbook can be trusted.
func (m *model) verdict() string {
	checked, doubted := 0, 0
	for _, c := range m.formulaCells {
		switch {
		case m.baseline.doubts[c.at] != nil:
			doubted++
		case c.value.Kind != Empty && c.formula.live():
			checked++
		}
	}
	verdict := fmt.Sprintf("The workbook has %d formulas.", len(m.formulaCells))
	if checked > 0 {
		verdict += fmt.Sprintf(" Recalculated, %d give the results that were saved.", checked)
	}
	if doubted > 0 {
		verdict += fmt.Sprintf(" %d cannot be trusted, and get no value.", doubted)
	}
	return verdict
}

func (v *viewer) sheetTitle(sheet int) {
	hidden := ""
	if v.sheets[sheet].hidden {
		hidden = " (hidden)"
	}
	v.add("\n## %s%s", v.sheets[sheet].name, hidden)
	lists := v.lists(sheet)
	var places []string
	for _, l := range lists[:min(len(lists), 6)] {
		places = append(places, l.local())
	}
	if places != nil {
		v.add("Lists that take new rows: %s", strings.Join(places, ", "))
	}
}

func (v *viewer) showSheet(sheet int) {
	v.sheetTitle(sheet)
	v.showRows(v.used(sheet), false)
}

// showRange shows every value of a small range, under the headings that it has.
func (v *viewer) showRange(t target) {
	count := 0
	var first *cell
	for c := range v.cellsIn(t.Area) {
		if first == nil && v.isFigure(c) {
			first = c
		}
		count++
	}
	if first == nil {
		first = &cell{at: t.first()}
	}
	if h, found := v.headerOver(first.at); found {
		v.add("%d: %s", h.row, headings(h, t.Area))
	}
	const most = 400
	v.showRows(t.Area, count <= most)
	if count == 0 {
		v.add("%s is empty.", v.canonical(t))
	}
}

func headings(h header, area Area) string {
	var named []string
	for column := area.Left; column <= area.Right && len(named) < 130; column++ {
		if h.byColumn[column] != "" {
			named = append(named, columnName(column)+"="+h.byColumn[column])
		}
	}
	return strings.Join(named, " ")
}

// showRows writes a line for each row. A run of one formula is said once, with its first and last values.
func (v *viewer) showRows(area Area, everyValue bool) {
	headers := v.layoutOf(area.Sheet).headers
	var above []*cell
	for number := area.Top; number <= min(area.Bottom, v.used(area.Sheet).Bottom); number++ {
		row := slices.Collect(v.cellsIn(Area{area.Sheet, number, area.Left, number, area.Right}))
		index, isHeader := slices.BinarySearchFunc(headers, number, func(h header, row int) int { return h.row - row })
		switch {
		case len(row) == 0:
		case v.full():
			v.add(
				"Ask for %s%d:%d to see the rest.",
				sheetPrefix(v.sheets[area.Sheet].name),
				number,
				v.used(area.Sheet).Bottom,
			)
			return
		case isHeader && headers[index].periods:
			v.add("%d: %s", number, headings(headers[index], area))
		default:
			name := ""
			if c := v.nameCell(row[0].at); c != nil {
				name = " " + v.text(c.at)
			}
			v.add("%d%s: %s", number, name, v.runs(row, above, everyValue))
		}
		above = row
	}
}

func (v *viewer) runs(row, above []*cell, everyValue bool) string {
	var parts []string
	for len(row) > 0 {
		first, length := row[0], 1
		for length < len(row) && continues(row[length-1], row[length]) {
			length++
		}
		place := columnName(first.at.Column)
		if length > 1 {
			place += ":" + columnName(row[length-1].at.Column)
		}
		values := v.values(row[:length], everyValue || first.formula == nil && length <= 12)
		index, hasAbove := searchRow(above, first.at.Column)
		switch {
		case first.formula == nil:
			parts = append(parts, place+" "+values)
		case first.formula.dataTable:
			parts = append(parts, place+" data table → "+values)
		case hasAbove && above[index].formula == first.formula && len(first.formula.tokens) > 5:
			parts = append(parts, place+" as above → "+values)
		default:
			parts = append(parts, fmt.Sprintf("%s %.400s → %s", place, v.content(first), values))
		}
		row = row[length:]
	}
	return strings.Join(parts, " | ")
}

// continues reports whether a cell has the formula of the one before it, or is a number after a number.
func continues(before, c *cell) bool {
	if c.at.Column != before.at.Column+1 || c.formula != before.formula {
		return false
	}
	return c.formula != nil || c.value.Kind == Number && before.value.Kind == Number && c.style == before.style
}

func (v *viewer) values(run []*cell, every bool) string {
	if !every && len(run) > 2 {
		return v.show(run[0].at) + " … " + v.show(run[len(run)-1].at)
	}
	return phrase.List(run, ", ", func(c *cell) string { return v.show(c.at) })
}

// summarize writes a sheet's periods, its inputs and the names of its rows of formulas, in about so many bytes.
func (v *viewer) summarize(sheet, bytes int) {
	if v.full() {
		v.add("## %s", v.sheets[sheet].name)
		return
	}
	v.sheetTitle(sheet)
	for _, h := range v.layoutOf(sheet).headers {
		all := strings.Fields(headings(h, v.used(sheet)))
		if h.dated {
			v.add("Periods in row %d: %s … %s", h.row, all[0], all[len(all)-1])
			break
		}
	}
	var inputs, results []string
	inputBytes, resultBytes := 0, 0
	for _, row := range v.sheets[sheet].rows {
		input := slices.IndexFunc(row, v.isInput)
		if input >= 0 && inputBytes < bytes*2/3 {
			at := row[input].at
			inputs = append(inputs, fmt.Sprintf("%s %s = %s", at.local(), v.label(at), v.show(at)))
			inputBytes += len(inputs[len(inputs)-1])
		}
		result := slices.IndexFunc(
			row,
			func(c *cell) bool { return c.formula != nil && v.baseline.value(c.at).Kind == Number },
		)
		if result >= 0 && resultBytes < bytes/3 {
			at := row[result].at
			results = append(results, fmt.Sprint(at.Row, " ", v.label(at).Name))
			resultBytes += len(results[len(results)-1])
		}
	}
	list := func(title string, items []string, cut bool) {
		if cut {
			items = append(items, "and more")
		}
		if len(items) > 0 {
			v.add("%s: %s", title, strings.Join(items, "; "))
		}
	}
	list("Inputs (the first of each row)", inputs, inputBytes >= bytes*2/3)
	list("Rows of formulas", results, resultBytes >= bytes/3)
}

// isInput reports whether a cell holds a typed number that some formula reads.
func (m *model) isInput(c *cell) bool {
	if c.calculated() || c.value.Kind != Number && c.value.Kind != Bool {
		return false
	}
	for range m.dependents().rangesOver(c.at) {
		return true
	}
	return len(m.dependents().byCell[c.at]) > 0
}
