package extract

import (
	"cmp"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A dateColumn counts the typed dates of one column.
type dateColumn struct {
	dates    int
	standard int // dates that need no change
	others   int // cells with digits that are no dates
	order    quantity.DateOrder
	doubtful bool
}

// giveUpAfter is by how many the other numbers of a column may outnumber its dates before the rest is not looked at.
const giveUpAfter = 200

// standardiseDates rewrites as YYYY-MM-DD each column that is mostly dates with
// one reading, and returns the names of those that it left because they have two.
func (s *Sheet) standardiseDates() (ambiguous []string) {
	var columns []dateColumn
	var row []Cell
	for r := range s.Len() {
		row = s.Row(r, row)
		columns = append(columns, make([]dateColumn, max(0, len(row)-len(columns)))...)
		for i, cell := range row {
			c := &columns[i]
			if c.others > c.dates+c.standard+giveUpAfter || !strings.ContainsAny(cell.Text, "0123456789") {
				continue
			}
			switch d, ok := quantity.ParseDate(cell.Text); {
			case !ok || d.CodeLike:
				c.others++
			case strings.HasPrefix(cell.Text, d.In(0).String()):
				c.standard++
			default:
				c.dates, c.order, c.doubtful = c.dates+1, c.order|d.Shows, c.doubtful || d.Doubtful
			}
		}
	}
	// A column whose own dates do not show their order takes that of the others, if they agree.
	var shared quantity.DateOrder
	for _, c := range columns {
		if c.dates > c.others {
			shared |= c.order
		}
	}
	var changed []int
	for i := range columns {
		c := &columns[i]
		c.order = cmp.Or(c.order, shared)
		switch {
		case c.dates == 0 || c.dates+c.standard <= c.others:
		case quantity.Date{Doubtful: c.doubtful}.Ambiguous(c.order):
			ambiguous = append(ambiguous, ColumnName(i))
		default:
			changed = append(changed, i)
		}
	}
	if len(changed) == 0 {
		return ambiguous
	}
	s.rewrite(func(_ int, row []Cell) {
		for _, i := range changed {
			if i >= len(row) {
				break
			}
			d, ok := quantity.ParseDate(row[i].Text)
			if ok && !d.CodeLike && !strings.HasPrefix(row[i].Text, d.In(0).String()) {
				row[i].Text = strings.TrimSpace(d.Lead + d.In(columns[i].order).String() + " " + d.Clock)
			}
		}
	})
	return ambiguous
}
