package workbook

import (
	"strconv"
	"strings"
)

// A reference is a cell or a range as a formula writes it.
type reference struct {
	sheet    string // empty for the formula's own; "Jan:Dec" for a run of sheets
	from, to corner
	isRange  bool
}

// A corner has no row in "A:C", and no column in "1:3". A fixed part has a dollar sign.
type corner struct {
	row, column           int
	fixedRow, fixedColumn bool
}

// scanCorners reads the "B2", "B2:C9", "B:C" or "2:9" that text starts with. The length is 0 if there is none.
func scanCorners(text string) (ref reference, length int) {
	from, length := scanCorner(text)
	if length == 0 {
		return reference{}, 0
	}
	if strings.HasPrefix(text[length:], ":") {
		to, more := scanCorner(text[length+1:])
		if more > 0 && (to.row == 0) == (from.row == 0) && (to.column == 0) == (from.column == 0) {
			return reference{from: from, to: to, isRange: true}, length + 1 + more
		}
	}
	if from.row == 0 || from.column == 0 {
		return reference{}, 0
	}
	return reference{from: from, to: from}, length
}

func scanCorner(text string) (c corner, length int) {
	rest, fixed := strings.CutPrefix(text, "$")
	for len(rest) > 0 && rest[0]|0x20 >= 'a' && rest[0]|0x20 <= 'z' && c.column <= lastColumn {
		c.column = c.column*26 + int(rest[0]|0x20-'a') + 1
		rest = rest[1:]
	}
	if c.column > 0 {
		c.fixedColumn = fixed
		rest, fixed = strings.CutPrefix(rest, "$")
	}
	for len(rest) > 0 && isDigit(rest[0]) && c.row <= lastRow {
		c.row = c.row*10 + int(rest[0]-'0')
		c.fixedRow = fixed
		rest = rest[1:]
	}
	goesOn := rest != "" && (isNameByte(rest[0]) || strings.IndexByte("([!", rest[0]) >= 0)
	if goesOn || c.column > lastColumn || c.row > lastRow || c.row == 0 && c.column == 0 {
		return corner{}, 0
	}
	return c, len(text) - len(rest)
}

// moved returns the reference as it reads when its formula is copied so many rows down and columns right.
func (r reference) moved(rows, columns int) reference {
	r.from = r.from.moved(rows, columns)
	r.to = r.to.moved(rows, columns)
	return r
}

// moved wraps around the sheet's edges, as the relative references of defined names do.
func (c corner) moved(rows, columns int) corner {
	if c.row > 0 && !c.fixedRow {
		c.row = (c.row-1+rows+lastRow)%lastRow + 1
	}
	if c.column > 0 && !c.fixedColumn {
		c.column = (c.column-1+columns+lastColumn)%lastColumn + 1
	}
	return c
}

func (r reference) area(sheet int) Area {
	a := Area{
		Sheet: sheet,
		Top:   min(r.from.row, r.to.row), Bottom: max(r.from.row, r.to.row),
		Left: min(r.from.column, r.to.column), Right: max(r.from.column, r.to.column),
	}
	if a.Top == 0 {
		a.Top, a.Bottom = 1, lastRow
	}
	if a.Left == 0 {
		a.Left, a.Right = 1, lastColumn
	}
	return a
}

// fixedReference returns the area with a dollar sign on every part.
func fixedReference(sheet string, a Area) reference {
	return reference{
		sheet:   sheet,
		from:    corner{a.Top, a.Left, true, true},
		to:      corner{a.Bottom, a.Right, true, true},
		isRange: a.size() > 1,
	}
}

// local writes the reference without its sheet.
func (r reference) local() string {
	if r.isRange {
		return r.from.String() + ":" + r.to.String()
	}
	return r.from.String()
}

func (c corner) String() string {
	text := ""
	if c.fixedColumn {
		text = "$"
	}
	if c.column > 0 {
		text += columnName(c.column)
	}
	if c.fixedRow {
		text += "$"
	}
	if c.row > 0 {
		text += strconv.Itoa(c.row)
	}
	return text
}
