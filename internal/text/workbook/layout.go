package workbook

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A Label is what the sheet around a cell says that it is. Any part may be empty.
type Label struct {
	Section string `json:"section,omitempty"` // the title above its group of rows
	Name    string `json:"name,omitempty"`    // its row's
	Heading string `json:"heading,omitempty"` // its column's, unless that is a period
	Period  string `json:"period,omitempty"`  // such as "2027-03", "FY2027" or "Month 3"
}

func (l Label) String() string {
	parts := slices.DeleteFunc([]string{l.Name, l.Heading, l.Period}, func(part string) bool { return part == "" })
	return strings.Join(parts, ", ")
}

// A layout is how one sheet is arranged for its readers.
type layout struct {
	headers  []header // from the top down
	sections []*cell  // likewise
	empty    []int    // the rows that hold nothing, just after one that does
}

// A header is a row that names the columns below it.
type header struct {
	row      int
	byColumn map[int]string
	periods  bool
	dated    bool // its periods are the calendar's, and not "Month 1"
}

func (m *model) layoutOf(sheet int) *layout {
	if m.layouts[sheet] != nil {
		return m.layouts[sheet]
	}
	l := &layout{}
	m.layouts[sheet] = l
	s := m.sheets[sheet]
	begun := false // titles come before the first row of several cells, and sections after it
	for number, row := range s.rows {
		switch h, isHeader := m.headerOf(row); {
		case len(row) == 0 && len(s.row(number-1)) > 0:
			l.empty = append(l.empty, number)
		case isHeader:
			l.headers = append(l.headers, h)
		case len(row) == 1 && begun && row[0].value.Kind == Text:
			l.sections = append(l.sections, row[0])
		}
		begun = begun || len(row) > 1
	}
	return l
}

var (
	counterName = regexp.MustCompile(`(?i)^(month|year|quarter|week|period)\b`)
	countedName = regexp.MustCompile(`(?i)^(month|year|quarter|week|period|yr|mo|m|y)\.? ?\d{1,3}$`)
)

func (m *model) headerOf(row []*cell) (header, bool) {
	if len(row) < 2 {
		return header{}, false
	}
	h := header{row: row[0].at.Row, byColumn: map[int]string{}, periods: true}
	var dates, numbers, texts []*cell
	for _, c := range row {
		switch v := m.baseline.value(c.at); {
		case v.Kind == Number && m.format(c.at).Date:
			dates = append(dates, c)
		case v.Kind == Number:
			numbers = append(numbers, c)
		case v.Kind == Text:
			texts = append(texts, c)
		}
	}
	m.addDates(&h, dates)
	m.addCounters(&h, numbers, texts)
	if len(h.byColumn) == 0 && len(numbers) > len(texts) {
		return header{}, false
	}
	for _, c := range texts {
		text := m.text(c.at)
		if period, is := quantity.ParsePeriod(text); is {
			h.byColumn[c.at.Column], h.dated = period.String(), true
		} else if countedName.MatchString(text) {
			h.byColumn[c.at.Column] = text
		}
	}
	if len(h.byColumn) >= 2 && len(h.byColumn)*2 >= len(row) {
		return h, true
	}
	h = header{row: h.row, byColumn: map[int]string{}}
	for _, c := range texts {
		h.byColumn[c.at.Column] = m.text(c.at)
	}
	// A row of results such as "yes" and "no" is filled with one formula.
	isResults := len(texts) > 2 && texts[len(texts)-1].formula != nil && len(texts[len(texts)-1].formula.tokens) > 1
	return h, len(texts) == len(row) && !isResults
}

// addDates takes dates for headings if most follow at an even step.
func (m *model) addDates(h *header, dates []*cell) {
	steps := map[int]int{} // by about how many weeks
	commonest := 0
	for i := 1; i < len(dates); i++ {
		days := m.baseline.value(dates[i].at).Number - m.baseline.value(dates[i-1].at).Number
		step := int(math.Ceil(days / 8))
		steps[step]++
		if steps[step] > steps[commonest] {
			commonest = step
		}
	}
	const month = 4
	if commonest <= 0 || steps[commonest]*2 < len(dates) || len(dates) == 2 && commonest != month {
		return
	}
	for _, c := range dates {
		day := m.text(c.at)
		if commonest == month {
			day = day[:len("2006-01")]
		}
		h.byColumn[c.at.Column], h.dated = day, true
	}
}

// addCounters takes numbers for headings if they count up: years, or the 1, 2, 3 of a row named "Month".
func (m *model) addCounters(h *header, numbers, texts []*cell) {
	for i := 1; i < len(numbers); i++ {
		if m.baseline.value(numbers[i].at).Number != m.baseline.value(numbers[i-1].at).Number+1 {
			return
		}
	}
	unit := ""
	if len(texts) > 0 {
		unit = counterName.FindString(m.text(texts[0].at))
	}
	for _, c := range numbers {
		number := m.text(c.at)
		switch {
		case len(numbers) < 2:
		case quantity.YearOf(number) != 0:
			h.byColumn[c.at.Column], h.dated = number, true
		case unit != "":
			h.byColumn[c.at.Column] = unit + " " + number
		}
	}
}

// headerOver returns the header that names a cell's column. Among the header rows
// that stand together it prefers dates, then other periods.
func (m *model) headerOver(at Address) (best header, found bool) {
	l := m.layoutOf(at.Sheet)
	above, _ := slices.BinarySearchFunc(l.headers, at.Row, func(h header, row int) int { return h.row - row })
	for _, h := range slices.Backward(l.headers[:above]) {
		if h.byColumn[at.Column] == "" {
			continue
		}
		if found && (best.dated || l.hasGap(h.row, best.row)) {
			break
		}
		if !found || h.dated || h.periods && !best.periods {
			best, found = h, true
		}
	}
	return best, found
}

func (l *layout) hasGap(top, bottom int) bool {
	next, _ := slices.BinarySearch(l.empty, top)
	return next < len(l.empty) && l.empty[next] < bottom
}

// nameCell returns the cell that names the row for a cell in it: the first of the nearest texts to its
// left. That passes over a unit or a department, but does not stray into another table alongside.
func (m *model) nameCell(at Address) *cell {
	row := m.sheets[at.Sheet].row(at.Row)
	end, _ := searchRow(row, at.Column)
	var name *cell
	for _, c := range slices.Backward(row[:end]) {
		isText := m.baseline.value(c.at).Kind == Text
		if name != nil && len(m.text(name.at)) > 3 && (!isText || c.at.Column+1 < name.at.Column) {
			break
		}
		if !isText || m.text(c.at) == "" {
			continue
		}
		if h, found := m.headerOver(c.at); !found || !h.periods {
			name = c
		}
	}
	if name == nil && end > 0 && m.format(row[0].at).Date && !m.format(at).Date {
		return row[0]
	}
	return name
}

func (m *model) sectionOf(at Address) string {
	sections := m.layoutOf(at.Sheet).sections
	above, _ := slices.BinarySearchFunc(sections, at.Row, func(c *cell, row int) int { return c.at.Row - row })
	if above == 0 {
		return ""
	}
	return m.text(sections[above-1].at)
}

func (m *model) label(at Address) Label {
	if at.Sheet >= len(m.sheets) {
		return Label{Name: "Today's date"}
	}
	l := Label{Section: m.sectionOf(at)}
	name := m.nameCell(at)
	if name != nil {
		l.Name = m.text(name.at)
	}
	h, _ := m.headerOver(at)
	if h.periods {
		l.Period = h.byColumn[at.Column]
		return l
	}
	l.Heading = h.byColumn[at.Column]
	if period, is := quantity.ParsePeriod(l.Name); is && l.Heading != "" {
		// Time runs down this sheet.
		l.Name, l.Heading, l.Period = l.Heading, "", period.String()
	}
	return l
}

// text returns a cell's baseline value on one short line.
func (m *model) text(at Address) string {
	const longest = 80
	v := m.baseline.value(at)
	if v.Kind == Number && m.format(at).Date {
		return m.dateText(v.Number)
	}
	return untrusted.Line(v.String(), longest)
}

func (b *book) dateText(serial float64) string {
	const lastDay = 2_958_465 // 31 December 9999
	if serial < 0 || serial > lastDay {
		return fmt.Sprintf("%07.0f", serial)
	}
	return quantity.DayOf(b.dateOf(serial)).String()
}
