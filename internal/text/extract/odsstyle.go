package extract

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file reads how an .ods file shows its cells, which calamine leaves out. Each
// cell has its text as shown beside its value, so no number format has to be applied.

// An openSheet is a sheet while its rows and columns go by.
type openSheet struct {
	*Sheet
	row, column int // the next of each
}

func (o *office) styleOpenSheets(sheets []Sheet) error {
	byName, indents := sheetsByName(sheets), map[string]uint8{}
	var current openSheet
	var table *node
	wanted := func(path []*node) bool {
		name := path[len(path)-1].name
		if name != "table-row" && name != "table-column" {
			return name == "style"
		}
		const depth = 5 // of a sheet: below the nameless node, the document, its body and the spreadsheet
		if len(path) > depth && path[depth-1] != table {
			table = path[depth-1]
			current = openSheet{Sheet: byName[table.attr("name")]}
		}
		return true
	}
	o.stream("content.xml", wanted, func(_, n *node) {
		switch {
		case n.name == "style":
			indents[n.attr("name")] = indentOfMargin(n.at("paragraph-properties").attr("margin-left"))
		case current.Sheet == nil:
		case n.name == "table-column":
			end := current.column + repeatsOf(n, "number-columns-repeated")
			if isCollapsed(n) {
				current.hideColumns(current.column, end)
			}
			current.column = end
		default:
			end := min(current.row+repeatsOf(n, "number-rows-repeated"), current.Len())
			for ; current.row < end && o.err == nil; current.row++ {
				o.fail(o.restyle(current.Sheet, current.row, func(row []Cell) { styleOpenRow(row, n, indents) }))
				if isCollapsed(n) {
					current.hideRow(current.row)
				}
			}
		}
	})
	return o.err
}

func repeatsOf(n *node, attribute string) int { return min(max(n.number(attribute), 1), 3*MaxRows) }

func isCollapsed(n *node) bool { return cmp.Or(n.attr("visibility"), "visible") != "visible" }

// indentOfMargin counts a length such as "0.353cm" in spaces, of which three take about ten points.
func indentOfMargin(length string) uint8 {
	digits := strings.TrimRight(length, "cimnpt")
	size, _ := strconv.ParseFloat(digits, 64) // no margin is one of 0
	points := size * map[string]float64{"cm": 28.35, "mm": 2.835, "in": 72, "pt": 1}[length[len(digits):]]
	return uint8(min(max(math.Round(points*0.3), 0), maxIndent))
}

func styleOpenRow(row []Cell, n *node, indents map[string]uint8) {
	column := 0
	for _, cell := range n.children {
		end := min(column+repeatsOf(cell, "number-columns-repeated"), len(row))
		for ; column < end; column++ {
			switch c := &row[column]; {
			case c.Kind == Number:
				showOpenNumber(c, cell)
			case c.Kind == Plain && c.Text != "":
				c.Indent = min(c.Indent+indents[cell.attr("style-name")], maxIndent)
			}
		}
	}
}

// showOpenNumber gives a number the text that it is shown with, unless that hides it or its sign.
func showOpenNumber(c *Cell, n *node) {
	if n.attr("value-type") == "percentage" {
		c.Kind = Percent
	}
	shown := oneLine(n.at("p").content())
	amount, isAmount := quantity.ParseAmount(shown)
	value, _ := parseNumber(c.Value)
	if !isAmount || value < 0 && !showsSign(shown) {
		return
	}
	c.Text = shown
	// A format may show thousands or millions. Of the two readings of digits such as 1,234, the larger is meant.
	size := max(math.Abs(amount.With(quantity.Point).Float()), math.Abs(amount.With(quantity.Comma).Float()))
	if ratio := math.Abs(value) / size; size > 0 && ratio > 500 {
		c.Scale = uint8(3 * min(math.Round(math.Log10(ratio)/3), 4))
	}
}
