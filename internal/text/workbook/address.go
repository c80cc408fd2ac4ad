package workbook

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// The size of a sheet in Excel.
const (
	lastRow    = 1 << 20
	lastColumn = 1 << 14
)

// An Address is a cell's place. Sheets count from 0, rows and columns from 1.
type Address struct{ Sheet, Row, Column int }

func compareAddresses(a, b Address) int {
	return cmp.Or(a.Sheet-b.Sheet, a.Row-b.Row, a.Column-b.Column)
}

// local writes the address without its sheet, as in "C9".
func (a Address) local() string { return columnName(a.Column) + strconv.Itoa(a.Row) }

// An Area is a block of cells on one sheet, both ends included.
type Area struct{ Sheet, Top, Left, Bottom, Right int }

func areaOf(a Address) Area { return Area{a.Sheet, a.Row, a.Column, a.Row, a.Column} }

func (a Area) first() Address { return Address{a.Sheet, a.Top, a.Left} }
func (a Area) last() Address  { return Address{a.Sheet, a.Bottom, a.Right} }
func (a Area) width() int     { return a.Right - a.Left + 1 }
func (a Area) height() int    { return a.Bottom - a.Top + 1 }
func (a Area) size() int64    { return int64(a.width()) * int64(a.height()) }

func (a Area) contains(at Address) bool {
	return at.Sheet == a.Sheet && at.Row >= a.Top && at.Row <= a.Bottom && at.Column >= a.Left && at.Column <= a.Right
}

// addresses yields every place in the area, filled or not, row by row.
func (a Area) addresses(yield func(Address) bool) {
	for row := a.Top; row <= a.Bottom; row++ {
		for column := a.Left; column <= a.Right; column++ {
			if !yield(Address{a.Sheet, row, column}) {
				return
			}
		}
	}
}

func (a Area) local() string {
	if a.size() == 1 {
		return a.first().local()
	}
	return a.first().local() + ":" + a.last().local()
}

// parseArea reads "C9" or "C9:F12", as the attributes of a sheet's XML have them.
func parseArea(sheet int, text string) (Area, bool) {
	ref, length := scanCorners(text)
	if length == 0 || length != len(text) {
		return Area{}, false
	}
	return ref.area(sheet), true
}

func columnName(column int) string {
	if column <= 26 {
		return string(rune('A' + column - 1))
	}
	return columnName((column-1)/26) + columnName((column-1)%26+1)
}

var looksLikeR1C1 = regexp.MustCompile(`^(\d.*|(?i)(R\d*)?(C\d*)?)$`)

// sheetPrefix returns what a formula puts before a cell of that sheet, such as 'Cash flow'!.
func sheetPrefix(name string) string {
	_, cellLike := scanCorners(name)
	odd := strings.ContainsFunc(
		name,
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' },
	)
	if odd || cellLike > 0 || looksLikeR1C1.MatchString(name) {
		return quote(name) + "!"
	}
	return name + "!"
}

func quote(name string) string { return "'" + strings.ReplaceAll(name, "'", "''") + "'" }

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
