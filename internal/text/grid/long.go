package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// unpivot gives a table with periods across its columns a second form, with a row
// for each line and period. Only the finest periods are taken: the others sum them.
// It also returns about how many bytes that form has. A table without periods gives one without Rows.
func (b *block) unpivot(t Table, heads []heading) (long Table, size int) {
	finest := slices.MaxFunc(heads, func(x, y heading) int { return cmp.Compare(x.grain, y.grain) }).grain
	long = Table{Suffix: "_long", Titles: t.Titles, Place: t.Place, Warning: t.Warning}
	var labels, periods []int
	daily := false
	for i, c := range t.Columns {
		switch {
		case i >= len(heads) || (heads[i].grain == undated && (c.Type != Number || len(periods) == 0)):
			labels, long.Columns = append(labels, i), append(long.Columns, c)
		case heads[i].grain == finest && finest != undated && c.Type == Number && !isTotalLabel(heads[i].rest):
			periods, daily = append(periods, i), daily || (heads[i].day > 1 && heads[i].day < 28)
			if c.Warning != "" && len(long.Warning) < 600 {
				long.Warning += " " + c.Warning
			}
		}
	}
	if len(periods) < 2 {
		return Table{}, 0
	}
	named, order, preferred := map[int]string{}, map[string]int{}, map[string]int{}
	for _, i := range periods {
		name := heads[i].String()
		if daily {
			name += fmt.Sprintf("-%02d", heads[i].day)
		}
		if rival, seen := preferred[name]; !seen {
			order[name], preferred[name] = len(order)+1, i
		} else if b.columns[i].standing(heads[i]) > b.columns[rival].standing(heads[rival]) {
			preferred[name] = i
		}
		named[i] = name
	}
	taken := names{}
	for _, c := range long.Columns {
		taken.claim(c.Name)
	}
	for _, c := range []Column{{Name: "period", Type: Text}, {Name: "n", Type: Number}, {Name: "scenario", Type: Text}, {Name: "preferred", Type: Number},
		{Name: "value", Type: Number}, {Name: "total", Type: Number}, {Name: "cell", Type: Text}} {
		c.Name, c.Index = taken.claim(c.Name), -1
		long.Columns = append(long.Columns, c)
	}
	long.About = "One row for each line and period; n counts the periods, and preferred is 1 for one column of each. A total row has its amount in total and not in value, so sum(value) counts nothing twice."
	if len(order) < len(periods) {
		long.Warning += " Some periods have several columns. Filter on scenario, or on preferred = 1 for the actual where there is one and else the forecast."
	}
	long.Warning, long.Len = strings.TrimSpace(long.Warning), len(b.lines)*len(periods)
	long.Rows = func(yield func(Row) bool) {
		var cells []extract.Cell
		var wide, values []any
		for _, l := range b.lines {
			cells = b.Row(l.row, cells)
			wide, values = b.appendValues(wide[:0], l, cells), values[:0]
			for _, label := range labels {
				values = append(values, wide[label])
			}
			for _, i := range periods {
				var value, total any = wide[i], nil
				if l.total {
					value, total = nil, value
				}
				chosen := 0.0
				if preferred[named[i]] == i {
					chosen = 1
				}
				cell := b.Place(extract.Range{Top: l.row, Bottom: l.row, Left: b.used[i], Right: b.used[i]})
				scenario := strings.TrimSpace(heads[i].scenario + " " + heads[i].rest)
				values = append(values[:len(labels)], named[i], float64(order[named[i]]), scenario, chosen, value, total, cell)
				if !yield(Row{l.row, values}) {
					return
				}
			}
		}
	}
	return long, 8*long.Len*len(long.Columns) + len(periods)*b.labelBytes(labels)
}

// labelBytes measures the text of some columns, and of the sections.
func (b *block) labelBytes(labels []int) (size int) {
	for _, i := range labels {
		if i < len(b.columns) {
			size += b.columns[i].bytes
		}
	}
	for _, l := range b.lines {
		size += len(l.section)
	}
	return size
}

// standing ranks the columns of one period: an actual that has been filled in comes first.
func (c *column) standing(h heading) int {
	if !c.inRecords {
		return -1
	}
	return slices.Index([]string{"variance", "", "budget", "forecast", "actual"}, h.scenario)
}
