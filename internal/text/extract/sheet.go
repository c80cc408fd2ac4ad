package extract

import (
	"fmt"
	"strings"
	"unicode"
)

// blockBytes is about how much of a sheet one part holds, so that a passage's place is a few rows.
const blockBytes = 900

// Place writes a range as a spreadsheet program does, such as "Plan!B4:F9".
// A PDF's table has its page before that: "page 5, Table2!B4".
func (s Sheet) Place(r Range) string {
	cells := fmt.Sprintf("%s%d", ColumnName(r.Left), r.Top+1)
	if r.Top != r.Bottom || r.Left != r.Right {
		cells += fmt.Sprintf(":%s%d", ColumnName(r.Right), r.Bottom+1)
	}
	page, _ := s.Spot(r.Top, r.Left)
	switch {
	case page > 0:
		return fmt.Sprintf("page %d, %s!%s", page, s.Name, cells)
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
	var text, line []byte
	var row []Cell
	var block Range
	var header string
	flush := func() {
		if len(text) > 0 {
			parts = append(parts, Part{Location: s.Place(block), Header: header, Text: string(text)})
			text = text[:0]
		}
	}
	last := -1
	for r := range s.Len() {
		row = s.Row(r, row)
		filled, figures := census(row)
		if filled == 0 {
			continue
		}
		wide := filled > 1 && filled*2 >= widest
		if r > last+1 && head.figuresBelow && s.startsTable(r, widest) {
			flush()
			head = sheetHead{titles: head.titles}
			if !wide {
				head.titles = ""
			}
		}
		line = appendRow(line[:0], row, columns)
		if s.RowHidden(r) {
			line = append(line, " | (hidden row)"...)
		}
		// A block grows with its header, which would otherwise outweigh the rows of a wide table.
		if len(text)+len(line) > max(blockBytes, min(len(header), pageBytes/2)) && (head.closed || len(text) > pageBytes/2) {
			flush()
		}
		if len(text) == 0 {
			block = Range{Top: r, Left: columns[0], Right: columns[0]}
			if now := head.String(); now != header {
				header = now // otherwise the parts share one copy
			}
			if len(parts) == 0 && s.Name != "" {
				text = append(text, s.title()+"\n"...)
			}
		} else {
			text = append(text, '\n')
		}
		text = append(text, line...)
		block.Bottom, block.Right, last = r, max(block.Right, len(row)-1), r
		head.see(line, wide || widest == 1, row[columns[0]].Text == "", figures > 0)
	}
	flush()
	return parts
}

// startsTable reports whether column names come at or just after a row, before any figure.
func (s Sheet) startsTable(r, widest int) bool {
	for i := range 4 {
		if filled, figures := census(s.Row(r+i, nil)); figures > 0 || filled > 1 && filled*2 >= widest {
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
	var row []Cell
	for r := range s.Len() {
		row = s.Row(r, row)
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

func appendRow(line []byte, row []Cell, columns []int) []byte {
	end := 0
	for i, c := range columns {
		if c >= len(row) {
			break
		}
		if i > 0 {
			line = append(line, " | "...)
		}
		if text := oneLine(row[c].Text); text != "" {
			line = append(line, text...)
			end = len(line)
		}
	}
	return line[:end]
}

// A sheetHead gathers the rows that stand above a table's data.
type sheetHead struct {
	titles, names string
	nameRows      int
	closed        bool // the data has begun
	figuresBelow  bool
}

func (h *sheetHead) see(line []byte, wide, indented, figures bool) {
	switch {
	case h.closed:
	case h.nameRows == 0 && !wide:
		if len(h.titles)+len(line) < 300 {
			h.titles += strings.TrimLeft(string(line), " |") + "\n"
		}
	case len(line) < pageBytes/2 && (h.nameRows == 0 || h.nameRows < 3 && !figures && (indented || strings.HasPrefix(h.names, " |") && wide)):
		h.names += string(line) + "\n"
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
