package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// A column is a Column while its cells are read.
type column struct {
	Column
	mark  decimalMark
	order extract.DateOrder

	merges    []extract.Range // that go down several lines
	mergedRow int             // one more than the row that merged is from
	merged    value

	words, doubtful     unread
	units               []string
	bytes               int      // of its text
	percents            []string // the labels of its first rows with a percentage
	unscaled            bool     // it has a number that is no percentage
	serials, others     int      // its numbers that could count days as a spreadsheet does, and the rest
	inRecords, inTotals bool     // whether it has a number other than zero there
}

// A value is a number, a text or, as the zero value, nothing.
type value struct {
	text    string
	number  float64
	numeric bool
	unit    string
}

func (v value) boxed() any {
	switch {
	case v.numeric:
		return v.number
	case v.text != "":
		return v.text
	}
	return nil
}

func (v value) float() float64 {
	if v.numeric {
		return v.number
	}
	return math.NaN()
}

// A flaw is why a cell gave no value.
type flaw int

const (
	sound flaw = iota
	wrongType
	ambiguous
)

// A census counts what a column's cells look like.
type census struct {
	filled, numbers, codes, dates int
	mark                          decimalMark
	order                         extract.DateOrder
}

func (n *census) add(cell extract.Cell) {
	if isBlank(cell.Text) && !isExactNumber(cell) || isPending(cell.Text) && !isExactNumber(cell) || isTotalLabel(cell.Text) {
		return
	}
	n.filled++
	if isExactNumber(cell) {
		n.numbers++
	} else if a, ok := parseAmount(cell.Text); ok {
		n.numbers, n.mark = n.numbers+1, n.mark|a.shows
		if a.isCode() {
			n.codes++
		}
	} else if d, ok := extract.ParseDate(cell.Text); ok {
		n.dates, n.order = n.dates+1, n.order|d.Shows
	}
}

// typeColumns gives each column the type of most of its cells.
func (b *block) typeColumns() {
	counts := make([]census, len(b.used))
	var cells []extract.Cell
	for _, l := range b.lines {
		cells = b.Row(l.row, cells)
		for i, c := range b.used {
			if c >= len(cells) {
				break
			}
			counts[i].add(cells[c])
		}
	}
	b.columns = make([]column, len(b.used))
	for i, n := range counts {
		c := column{Column: Column{Index: b.used[i], Type: Text}, mark: cmp.Or(n.mark, b.mark), order: n.order}
		// With no other sign, a file that needs no semicolons is taken to write decimals with a point.
		if c.mark == 0 && b.Separator != ';' {
			c.mark = point
		}
		switch {
		case n.codes == 0 && n.numbers*2 >= n.filled && (n.filled > 0 || i > 0):
			c.Type = Number
		case n.dates*2 > n.filled:
			c.Type = Date
		case n.numbers > 0 && n.codes == 0 && n.numbers*4 >= n.filled:
			c.Warning = fmt.Sprintf("Column %s mixes numbers with words and is kept as text, so do not sum it.", extract.ColumnName(c.Index))
		}
		b.columns[i] = c
	}
	b.findMerged()
}

// findMerged gives the columns their labels that are merged down several lines.
func (b *block) findMerged() {
	if len(b.lines) == 0 {
		return
	}
	for _, m := range b.mergesFrom(b.lines[0].row, b.lines[len(b.lines)-1].row) {
		i, used := slices.BinarySearch(b.used, m.Left)
		_, isLine := slices.BinarySearchFunc(b.lines, m.Top, func(l line, row int) int { return l.row - row })
		if used && isLine && m.Bottom > m.Top && b.columns[i].Type != Number {
			if c := &b.columns[i]; len(c.merges) == 0 || c.merges[len(c.merges)-1].Bottom < m.Top {
				c.merges = append(c.merges, m)
			}
		}
	}
}

// value returns what a row has in the block's i-th column.
func (b *block) value(i, row int, cells []extract.Cell) (value, flaw) {
	c := &b.columns[i]
	at, _ := slices.BinarySearchFunc(c.merges, row, func(m extract.Range, row int) int { return m.Bottom - row })
	if at < len(c.merges) && c.merges[at].Top < row {
		if top := c.merges[at].Top; c.mergedRow != top+1 {
			c.merged, _ = b.read(c, cellAt(b.row(top), c.Index))
			c.mergedRow = top + 1
		}
		return c.merged, sound
	}
	v, why := b.read(c, cellAt(cells, c.Index))
	if at < len(c.merges) && c.merges[at].Top == row {
		c.merged, c.mergedRow = v, row+1
	}
	return v, why
}

func (b *block) read(c *column, cell extract.Cell) (value, flaw) {
	switch c.Type {
	case Number:
		return b.readNumber(c, cell)
	case Date:
		return readDate(c, cell.Text)
	}
	return value{text: cell.Text}, sound
}

// note adds a row to what the columns know of themselves. It fills in the row's numbers, and counts its other values.
func (b *block) note(row int, label string, cells []extract.Cell, numbers []float64) (words int) {
	for i := range b.columns {
		c := &b.columns[i]
		if c.Index >= len(cells) && len(c.merges) == 0 {
			numbers[i] = math.NaN()
			continue
		}
		v, why := b.value(i, row, cells)
		switch why {
		case wrongType:
			c.words.add(row, c.Index, cells)
		case ambiguous:
			c.doubtful.add(row, c.Index, cells)
		}
		if v.unit != "" && !slices.Contains(c.units, v.unit) {
			c.units = append(c.units, strings.Clone(v.unit))
		}
		if v.unit == "%" && len(c.percents) <= maxNamed {
			c.percents = append(c.percents, fmt.Sprintf("%.40q", cmp.Or(label, fmt.Sprint("row ", row+1))))
		}
		c.unscaled = c.unscaled || v.numeric && v.number != 0 && v.unit != "%"
		if v.number > 20_000 && v.number < 80_000 && v.unit == "" { // 1954 to 2119
			c.serials++
		} else if v.numeric {
			c.others++
		}
		if numbers[i] = v.float(); v.text != "" {
			words, c.bytes = words+1, c.bytes+len(v.text)
		}
	}
	return words
}

// An unread gathers the cells that were left empty for one reason.
type unread struct {
	count    int
	examples []string
}

func (u *unread) add(row, column int, cells []extract.Cell) {
	if u.count++; u.count <= 3 {
		u.examples = append(u.examples, fmt.Sprintf("%s%d %.40q", extract.ColumnName(column), row+1, cells[column].Text))
	}
}

func (u *unread) warn(c *Column, reason string) {
	if u.count > 0 {
		c.Warning = strings.TrimSpace(fmt.Sprintf("%s %d cell(s) are NULL and in no sum (%s): %s", c.Warning, u.count, strings.Join(u.examples, ", "), reason))
	}
}

// described returns the column with its unit and warnings, once every row has been noted.
func (c *column) described(heading string) Column {
	out := c.Column
	out.Heading = heading
	if name := "_" + Name(heading); c.serials > 0 && c.others == 0 && (name == "_datum" || strings.HasSuffix(name, "_date") && !strings.HasSuffix(name, "_to_date")) {
		out.Warning = fmt.Sprintf("Column %s seems to hold dates as a spreadsheet's day numbers. Read one as date(x + 2415018.5).", extract.ColumnName(c.Index))
	}
	if c.Type == Date {
		c.words.warn(&out, "they are not dates.")
		c.doubtful.warn(&out, "they are ambiguous, since the day or the month could come first. Ask which, or have the dates written as YYYY-MM-DD.")
		return out
	}
	c.words.warn(&out, "they are not numbers.")
	c.doubtful.warn(&out, "they are ambiguous, since the separator could mark thousands or decimals. Ask which, or have the file saved as XLSX.")
	currencies := slices.DeleteFunc(slices.Clone(c.units), func(u string) bool { return u == "%" })
	if out.Unit = strings.Join(currencies, ", "); len(c.percents) > 0 && !c.unscaled {
		out.Unit = "percentages as fractions"
	}
	if len(currencies) > 1 && mixed(currencies) {
		out.Warning = strings.TrimSpace(fmt.Sprintf("%s Column %s mixes currencies (%s), so its sum means nothing.", out.Warning, extract.ColumnName(c.Index), strings.Join(currencies, ", ")))
	}
	return out
}

const maxNamed = 8

// percentRows names the rows that have percentages in columns of other numbers, if any do.
func (b *block) percentRows() string {
	var rows []string
	for _, c := range b.columns {
		for _, label := range c.percents {
			if c.unscaled && len(rows) <= maxNamed && !slices.Contains(rows, label) {
				rows = append(rows, label)
			}
		}
	}
	if len(rows) > maxNamed {
		rows[maxNamed] = "others"
	} else if len(rows) == 0 {
		return ""
	}
	return " These rows hold percentages, as fractions: " + strings.Join(rows, ", ") + "."
}

func (b *block) readNumber(c *column, cell extract.Cell) (value, flaw) {
	a, ok := parseAmount(cell.Text)
	var v value
	if ok {
		v.unit = a.unit
	}
	guessed := b.mark == 0 && a.unit != "" && a.unit != "%" && a.unit != "$" && a.exponent == 0 && strings.Contains(a.digits, ".") // "1.200 €"
	switch {
	case isExactNumber(cell):
		n, err := strconv.ParseFloat(cell.Value, 64)
		v.number, v.numeric = n, err == nil
	case ok && a.doubtful && c.mark == 0 && (a.unit == "$" || a.unit == "£"):
		v.number, v.numeric = a.value(point), true
	case ok && a.doubtful && (c.mark == 0 || c.mark == point|comma || guessed):
		return v, ambiguous
	case ok:
		v.number, v.numeric = a.value(c.mark), true
	case !isBlank(cell.Text) && !isTotalLabel(cell.Text):
		return v, wrongType
	}
	return v, sound
}

func mixed(currencies []string) bool {
	same := strings.NewReplacer("USD", "$", "US$", "$", "EUR", "€", "GBP", "£")
	return slices.ContainsFunc(currencies, func(c string) bool { return same.Replace(c) != same.Replace(currencies[0]) })
}

func readDate(c *column, text string) (value, flaw) {
	switch d, ok := extract.ParseDate(text); {
	case ok && d.Ambiguous(c.order):
		return value{}, ambiguous
	case ok:
		return value{text: d.ISO(c.order) + clockOf(d.Clock)}, sound
	case isTotalLabel(text):
		return value{text: text}, sound
	case !isBlank(text):
		return value{}, wrongType
	}
	return value{}, sound
}

// clockOf writes a time of day as SQL reads it, and midnight not at all.
func clockOf(text string) string {
	if text == "" {
		return ""
	}
	for _, layout := range []string{"15:04:05", "15:04", "3:04 PM", "3:04:05 PM", "15:04:05Z"} {
		if t, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return strings.TrimSuffix(t.Format(" 15:04:05"), " 00:00:00")
		}
	}
	return " " + text
}
