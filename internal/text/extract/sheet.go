package extract

import (
	"fmt"
	"strings"
	"unicode"
)

// blockBytes is about how much of a sheet one part holds, so that a passage's place is a few rows.
const blockBytes = 900

// Place writes a range as a spreadsheet program does, such as "Plan!B4:F9".
func (s Sheet) Place(r Range) string {
	cells := fmt.Sprintf("%s%d", ColumnName(r.Left), r.Top+1)
	if r.Top != r.Bottom || r.Left != r.Right {
		cells += fmt.Sprintf(":%s%d", ColumnName(r.Right), r.Bottom+1)
	}
	switch {
	case s.Name == "":
		return cells
	case strings.ContainsFunc(s.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }):
		return "'" + strings.ReplaceAll(s.Name, "'", "''") + "'!" + cells
	}
	return s.Name + "!" + cells
}

// ColumnName returns the letters of a column, "A" for 0.
func ColumnName(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return ColumnName(index/26-1) + ColumnName(index%26)
}

// parts writes the sheet in blocks of rows. Each later block carries the titles
// and column names above it, which give its figures their meaning and unit.
func (s Sheet) parts() []Part {
	columns, widest := s.usedColumns()
	var parts []Part
	var head sheetHead
	var text strings.Builder
	var block Range
	var header string
	flush := func() {
		if text.Len() > 0 {
			parts = append(parts, Part{Location: s.Place(block), Header: header, Text: text.String()})
			text.Reset()
		}
	}
	last := -1
	for r, row := range s.Rows {
		filled, figures := census(row)
		if filled == 0 {
			continue
		}
		wide := filled > 1 && filled*2 >= widest
		if r > last+1 && head.figuresBelow && s.startsTable(r, widest) {
			flush()
			if head = (sheetHead{titles: head.titles}); !wide {
				head.titles = ""
			}
		}
		line := rowText(row, columns)
		if text.Len()+len(line) > blockBytes && (head.closed || text.Len() > pageBytes/2) {
			flush()
		}
		if text.Len() == 0 {
			block, header = Range{Top: r, Left: columns[0], Right: columns[0]}, head.String()
			if len(parts) == 0 && s.Name != "" {
				text.WriteString(s.title() + "\n")
			}
		} else {
			text.WriteByte('\n')
		}
		text.WriteString(line)
		block.Bottom, block.Right, last = r, max(block.Right, len(row)-1), r
		head.see(line, wide || widest == 1, row[columns[0]].Text == "", figures > 0)
	}
	flush()
	return parts
}

// startsTable reports whether column names come at or just after a row, before any figure.
func (s Sheet) startsTable(r, widest int) bool {
	for _, row := range s.Rows[r:min(r+4, len(s.Rows))] {
		if filled, figures := census(row); figures > 0 || filled > 1 && filled*2 >= widest {
			return figures == 0
		}
	}
	return false
}

func (s Sheet) title() string {
	if s.Hidden {
		return "# " + s.Name + " (hidden sheet)"
	}
	return "# " + s.Name
}

// usedColumns lists the columns that hold anything, and counts the cells of the fullest row.
func (s Sheet) usedColumns() (columns []int, widest int) {
	var used []bool
	for _, row := range s.Rows {
		used = append(used, make([]bool, max(0, len(row)-len(used)))...)
		filled := 0
		for c, cell := range row {
			if cell.Text != "" {
				used[c] = true
				filled++
			}
		}
		widest = max(widest, filled)
	}
	for c, is := range used {
		if is {
			columns = append(columns, c)
		}
	}
	return columns, widest
}

// census counts a row's cells, and those of them that are amounts and not years or dates.
func census(row []Cell) (filled, figures int) {
	for _, cell := range row {
		t := cell.Text
		if t == "" {
			continue
		}
		filled++
		dated := (strings.HasPrefix(t, "19") || strings.HasPrefix(t, "20")) && (len(t) == 4 || len(t) > 4 && t[4] == '-')
		if !dated && strings.ContainsAny(t, "0123456789") && !strings.ContainsFunc(t, unicode.IsLetter) {
			figures++
		}
	}
	return filled, figures
}

func rowText(row []Cell, columns []int) string {
	cells := make([]string, 0, min(len(row), len(columns)))
	for _, c := range columns {
		if c >= len(row) {
			break
		}
		cells = append(cells, oneLine(row[c].Text))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return strings.Join(cells, " | ")
}

// A sheetHead gathers the rows that stand above a table's data.
type sheetHead struct {
	titles, names string
	nameRows      int
	closed        bool // the data has begun
	figuresBelow  bool
}

func (h *sheetHead) see(line string, wide, indented, figures bool) {
	switch {
	case h.closed:
	case h.nameRows == 0 && !wide:
		if len(h.titles)+len(line) < 300 {
			h.titles += strings.TrimLeft(line, " |") + "\n"
		}
	case len(line) < pageBytes/2 && (h.nameRows == 0 || h.nameRows < 3 && !figures && (indented || strings.HasPrefix(h.names, " |") && wide)):
		h.names += line + "\n"
		h.nameRows++
	default:
		h.closed = true
	}
	h.figuresBelow = h.figuresBelow || h.closed && figures
}

func (h *sheetHead) String() string {
	if h.nameRows == 0 {
		return ""
	}
	return strings.TrimSuffix(h.titles+h.names, "\n")
}
