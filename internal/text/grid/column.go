package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// readColumn gives the block's i-th column the type of most of its cells, and fills in the lines' values.
func (b *block) readColumn(lines []line, i int) Column {
	c := Column{Index: b.used[i], Type: Text}
	var filled, numbers, codes, dates int
	var mark decimalMark
	var order extract.DateOrder
	for _, l := range lines {
		cell := b.cell(l.Index, c.Index)
		if isBlank(cell.Text) && !isExactNumber(cell) || isPending(cell.Text) && !isExactNumber(cell) || isTotalLabel(cell.Text) {
			continue
		}
		filled++
		if isExactNumber(cell) {
			numbers++
		} else if a, ok := parseAmount(cell.Text); ok {
			numbers, mark = numbers+1, mark|a.shows
			if a.isCode() {
				codes++
			}
		} else if d, ok := extract.ParseDate(cell.Text); ok {
			dates, order = dates+1, order|d.Shows
		}
	}
	switch {
	case codes == 0 && numbers*2 >= filled && (filled > 0 || i > 0):
		c.Type = Number
		b.readNumbers(&c, lines, i, cmp.Or(mark, b.mark))
	case dates*2 > filled:
		c.Type = Date
		b.readDates(&c, lines, i, order)
	default:
		texts := shared{}
		for _, l := range lines {
			if text := b.cell(l.Index, c.Index).Text; text != "" {
				l.Values[i] = texts.value(text)
			}
		}
		if numbers > codes && codes == 0 && numbers*4 >= filled {
			c.Warning = fmt.Sprintf("Column %s mixes numbers with words and is kept as text, so do not sum it.", extract.ColumnName(c.Index))
		}
	}
	b.fillMerged(c, lines, i)
	return c
}

// shared keeps one copy of each of a column's texts, since a long column repeats few.
type shared map[string]any

func (s shared) value(text string) any {
	const most = 10_000
	v, known := s[text]
	if !known {
		if v = text; len(s) < most {
			s[text] = v
		}
	}
	return v
}

// fillMerged gives a label that is merged down several rows to each of them.
func (b *block) fillMerged(c Column, lines []line, i int) {
	for _, m := range b.sheet.Merges {
		if c.Type == Number || m.Left != c.Index {
			continue
		}
		first, found := slices.BinarySearchFunc(lines, m.Top, func(l line, row int) int { return l.Index - row })
		for k := first + 1; found && k < len(lines) && lines[k].Index <= m.Bottom; k++ {
			lines[k].Values[i] = lines[first].Values[i]
		}
	}
}

// An unread gathers the cells that were left empty for one reason.
type unread struct {
	count    int
	examples []string
}

func (u *unread) add(b *block, row, column int) {
	if u.count++; u.count <= 3 {
		u.examples = append(u.examples, fmt.Sprintf("%s%d %.40q", extract.ColumnName(column), row+1, b.cell(row, column).Text))
	}
}

func (u *unread) warn(c *Column, reason string) {
	if u.count > 0 {
		c.Warning = strings.TrimSpace(fmt.Sprintf("%s %d cell(s) are NULL and in no sum (%s): %s", c.Warning, u.count, strings.Join(u.examples, ", "), reason))
	}
}

func (b *block) readNumbers(c *Column, lines []line, i int, mark decimalMark) {
	// With no other sign, a file that needs no semicolons is taken to write decimals with a point.
	if mark == 0 && b.sheet.Separator != ';' {
		mark = point
	}
	var words, doubtful unread
	var units []string
	for _, l := range lines {
		cell := b.cell(l.Index, c.Index)
		a, ok := parseAmount(cell.Text)
		if ok && a.unit != "" && !slices.Contains(units, a.unit) {
			units = append(units, a.unit)
		}
		guessed := b.mark == 0 && a.unit != "" && a.unit != "%" && a.unit != "$" && a.exponent == 0 && strings.Contains(a.digits, ".") // "1.200 €"
		switch {
		case isExactNumber(cell):
			if n, err := strconv.ParseFloat(cell.Exact.Value, 64); err == nil {
				l.Values[i] = n
			}
		case ok && a.doubtful && mark == 0 && (a.unit == "$" || a.unit == "£"):
			l.Values[i] = a.value(point)
		case ok && a.doubtful && (mark == 0 || mark == point|comma || guessed):
			doubtful.add(b, l.Index, c.Index)
		case ok:
			l.Values[i] = a.value(mark)
		case !isBlank(cell.Text) && !isTotalLabel(cell.Text):
			words.add(b, l.Index, c.Index)
		}
	}
	words.warn(c, "they are not numbers.")
	doubtful.warn(c, "they are ambiguous, since the separator could mark thousands or decimals. Ask which, or have the file saved as XLSX.")
	c.Unit = strings.Replace(strings.Join(units, ", "), "%", "percentages as fractions", 1)
	if currencies := slices.DeleteFunc(units, func(u string) bool { return u == "%" }); mixed(currencies) {
		c.Warning = strings.TrimSpace(fmt.Sprintf("%s Column %s mixes currencies (%s), so its sum means nothing.", c.Warning, extract.ColumnName(c.Index), strings.Join(currencies, ", ")))
	}
}

func mixed(currencies []string) bool {
	same := strings.NewReplacer("USD", "$", "US$", "$", "EUR", "€", "GBP", "£")
	return slices.ContainsFunc(currencies, func(c string) bool { return same.Replace(c) != same.Replace(currencies[0]) })
}

func (b *block) readDates(c *Column, lines []line, i int, order extract.DateOrder) {
	var words, doubtful unread
	dates := shared{}
	for _, l := range lines {
		text := b.cell(l.Index, c.Index).Text
		switch d, ok := extract.ParseDate(text); {
		case ok && d.Ambiguous(order):
			doubtful.add(b, l.Index, c.Index)
		case ok:
			l.Values[i] = dates.value(d.ISO(order) + clockOf(d.Clock))
		case isTotalLabel(text):
			l.Values[i] = text
		case !isBlank(text):
			words.add(b, l.Index, c.Index)
		}
	}
	words.warn(c, "they are not dates.")
	doubtful.warn(c, "they are ambiguous, since the day or the month could come first. Ask which, or have the dates written as YYYY-MM-DD.")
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
