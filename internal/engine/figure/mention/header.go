package mention

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// isHeader reports whether a row heads the columns: it has words or periods beyond its first cell, and no values.
// Further down a table, only periods make it one.
func (t *table) isHeader(cells row, atTop bool) bool {
	dated := 0
	for _, c := range cells[1:] {
		if len(c.pieces) == 1 && c.pieces[0].period != nil && c.pieces[0].period.Grain != quantity.Daily {
			dated++
		}
	}
	if atTop && dated >= 2 && 2*dated >= len(cells) {
		return true // even if a footnote's mark has made "20181" of one year
	}
	words, periods := false, false
	for _, c := range cells[1:] {
		if p, isValue := c.value(); isValue && !t.isHeadingNumber(p, atTop) {
			return false
		}
		first := c.pieces.firstNumber()
		isAmount := first != nil && (first.Currency != "" || first.Unit == "%")
		if isAmount && cells[0].pieces.countTerms() > 0 && len(c.pieces.periods()) == 0 {
			return false // a range, or an amount with a remark
		}
		words = words || len(c.pieces) > 0 && strings.Trim(t.text(c.span), " -–—$") != ""
		periods = periods || len(c.pieces.periods()) > 0
	}
	if atTop {
		isSection := !words && len(t.columns) == 0 && len(cells[0].pieces.periods()) == 0 &&
			len(scalesIn(t.text(cells[0].span))) == 0
		return !isSection && (words || len(cells[0].pieces) > 0) && !t.holdsRecord(cells)
	}
	return periods && !t.holdsRecord(cells) || words && len(cells[0].pieces) == 0
}

// holdsRecord reports whether a row without numbers is a record with a date, under a column of dates.
func (t *table) holdsRecord(cells row) bool {
	hasDay := func(c cell) bool {
		return slices.ContainsFunc(c.pieces.periods(), func(p Period) bool { return p.Grain == quantity.Daily })
	}
	i := slices.IndexFunc(cells[1:], hasDay) + 1
	return i > 0 && cells[0].pieces.countTerms() > 0 && i < len(t.columns) && len(t.columns[i].pieces.periods()) == 0
}

// isHeadingNumber reports whether a number is a part of a heading, such as "$'000" or "1 year".
func (t *table) isHeadingNumber(p piece, atTop bool) bool {
	return atTop && len(t.columns) == 0 &&
		(strings.HasSuffix(t.text(p.span), "000") && p.number.Value == 0 || durations[p.number.Unit] != "")
}

// readHeader sets the columns' headings from some rows.
func (t *table) readHeader(rows []row) {
	width := 0
	for _, cells := range rows {
		width = max(width, len(cells))
	}
	columns := make([]heading, width)
	for k, cells := range rows {
		t.groups = append(t.groups, span{cells[0].from, cells[len(cells)-1].to})
		t.noteScales(t.text(t.groups[len(t.groups)-1]))
		t.corner = append(t.corner, t.text(cells[0].span))
		columns[0].add(t.text(cells[0].span), cells[0].pieces)
		for i, c := range spread(cells, rows[k+1:], width) {
			if i > 0 {
				columns[i].add(t.text(c.span), c.pieces)
			}
		}
	}
	t.common = strings.Join(t.corner, " ")
	isBare := !slices.ContainsFunc(columns[1:], func(h heading) bool { return len(h.pieces.periods()) > 0 })
	if isBare && len(t.columns) == len(columns) { // a row of units, or of new names under the same periods
		for i := range columns {
			old := slices.DeleteFunc(slices.Clone(t.columns[i].pieces), func(p piece) bool { return p.period == nil })
			columns[i].pieces = append(old, columns[i].pieces...)
		}
	}
	t.columns, t.section = columns, heading{}
}

// spread gives each column its cell of a header row, in which one cell may stand over several columns.
func spread(cells row, lower []row, width int) row {
	out := make(row, width)
	copy(out, cells)
	filled := func(cells row) (at []int) {
		for i, c := range cells {
			if i > 0 && len(c.pieces) > 0 {
				at = append(at, i)
			}
		}
		return at
	}
	own, under := filled(cells), []int(nil)
	for _, next := range lower {
		if at := filled(next); len(at) > len(under) {
			under = at
		}
	}
	switch {
	case len(own) == 0 || len(under) <= len(own):
	case len(under)%len(own) == 0 && coversEvenly(own, under):
		for k, i := range under {
			out[i] = cells[own[k/(len(under)/len(own))]]
		}
	default:
		for i := own[0] + 1; i < width; i++ {
			if len(out[i].pieces) == 0 {
				out[i] = out[i-1]
			}
		}
	}
	return out
}

// coversEvenly reports whether each upper cell stands within its equal share of the lower ones.
// Cells that are all packed to the left have lost their positions, and count as even too.
func coversEvenly(upper, lower []int) bool {
	share := len(lower) / len(upper)
	if upper[len(upper)-1] == len(upper) {
		return true
	}
	for k, at := range upper {
		if at < lower[k*share]-1 || at > lower[(k+1)*share-1] {
			return false
		}
	}
	return true
}
