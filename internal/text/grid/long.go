package grid

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A periodColumn is a column that becomes rows of the long form.
type periodColumn struct {
	*column
	field     field
	name      string // of its period
	months    any    // the period's length, or nil
	n         int    // counts the periods from the left
	scenario  string
	preferred bool
}

// unpivot gives a table with periods across its columns a second form, with a row for each line and period.
// It also returns about how many bytes that form has. A table without periods gives one without Rows.
func (b *block) unpivot(long Table, fields []field) (_ Table, size int) {
	periods := b.periodColumns(fields)
	if len(periods) == 0 {
		return Table{}, 0
	}
	var labels []field
	taken := names{}
	for i, f := range fields {
		own := i < len(b.columns)
		if own && f.Type == Number && (b.columns[i].period.Known() || b.columns[i].index >= periods[0].index) {
			continue
		}
		labels = append(labels, f)
		long.Columns = append(long.Columns, f.Column)
		taken.claim(f.Name)
		if own {
			size += b.columns[i].tally.bytes
		}
	}
	unit := periods[0].field.Unit
	var warnings []string
	for _, p := range periods {
		if p.field.Unit != unit {
			unit = ""
		}
		if p.field.Warning != "" {
			warnings = append(warnings, p.field.Warning)
		}
	}
	if more := len(warnings) - 2; more > 0 {
		warnings = append(warnings[:2], fmt.Sprintf("%d more of its periods have such warnings.", more))
	}
	long.Warning = join(long.Warning, join(warnings...))
	amount := Column{Type: Number, Unit: unit, Note: periods[0].field.Note}
	if unit != "" {
		amount.Scale = periods[0].field.Scale
	}
	value, total := amount, amount
	value.Name, total.Name = "value", "total"
	for _, c := range []Column{
		{Name: "period", Type: Text}, {Name: "n", Type: Number}, {Name: "scenario", Type: Text},
		{Name: "preferred", Type: Number}, value, total,
		{Name: "cell", Type: Text}, {Name: "months", Type: Number},
	} {
		c.Name, c.Index = taken.claim(c.Name), -1
		long.Columns = append(long.Columns, c)
	}

	long.Suffix = "_long"
	long.About = "One row for each line and period. n counts the periods, months is a period's length, and preferred " +
		"is 1 for one column of each. A total row has its amount in total and not in value, " +
		"so sum(value) counts nothing twice."
	if slices.ContainsFunc(periods, func(p periodColumn) bool { return !p.preferred }) {
		long.Warning = join(long.Warning, "Some periods have several columns. Filter on scenario, "+
			"or on preferred = 1 for the actual where there is one and else the forecast.")
	}
	for _, l := range b.lines {
		if l.role == asHeading {
			continue
		}
		long.Len += len(periods)
		for s := l.section; s != nil; s = s.parent {
			size += 2 * len(s.name)
		}
	}
	long.Rows = func(yield func(Row) bool) { b.longRows(labels, periods, yield) }
	return long, 8*long.Len*len(long.Columns) + len(periods)*size
}

func (b *block) longRows(labels []field, periods []periodColumn, yield func(Row) bool) {
	var cells []extract.Cell
	var values []any
	for _, l := range b.lines {
		if l.role == asHeading {
			continue
		}
		cells = b.Row(l.row, cells)
		values = values[:0]
		for _, label := range labels {
			values = append(values, label.fill(l, cells))
		}
		for _, p := range periods {
			var value, total any = p.field.fill(l, cells), nil
			if l.role == asTotal {
				value, total = nil, value
			}
			values = append(values[:len(labels)],
				p.name, float64(p.n), p.scenario, flag(p.preferred), value, total, b.cellName(l.row, p.index), p.months)
			if !yield(Row{l.row, values}) {
				return
			}
		}
	}
}

// periodColumns returns the columns of the finest periods, since the others sum them.
// A statement for one period may give it only in its title.
func (b *block) periodColumns(fields []field) []periodColumn {
	periodOf := func(c *column) quantity.Period {
		if c.kind != Number || c.use != forItself {
			return quantity.Period{}
		}
		if b.periods == 0 && b.statement {
			return b.caption.Period
		}
		if isTotalLabel(c.measure) && b.periods > 1 {
			return quantity.Period{}
		}
		return c.period
	}
	grain := func(p quantity.Period) quantity.Grain { return min(p.Grain, quantity.Monthly) }
	finest, daily := quantity.Undated, false
	all := make([]quantity.Period, len(b.columns))
	for i := range b.columns {
		all[i] = periodOf(&b.columns[i])
		finest = max(finest, grain(all[i]))
		daily = daily || midMonth(all[i]) || all[i].Grain == quantity.Spanning && all[i].Months == 0
	}
	var periods []periodColumn
	best := map[string]int{} // the preferred column of each period
	for i, period := range all {
		if !period.Known() || grain(period) != finest {
			continue
		}
		c := &b.columns[i]
		p := periodColumn{column: c, field: fields[i], name: periodName(period, daily), n: len(best) + 1}
		if period.Months > 0 {
			p.months = float64(period.Months)
		}
		p.scenario = string(c.scenario)
		if !isTotalLabel(c.measure) {
			p.scenario = join(p.scenario, strings.ToLower(c.measure))
		}
		rival, seen := best[p.name]
		if seen {
			p.n = periods[rival].n
		}
		if !seen || c.standing() > periods[rival].standing() {
			best[p.name] = len(periods)
		}
		periods = append(periods, p)
	}
	for _, i := range best {
		periods[i].preferred = true
	}
	if len(periods) == 1 && !b.statement {
		return nil
	}
	return periods
}

// periodName gives a year or a quarter by its number, and any other period by the month or the day that it ends in.
func periodName(p quantity.Period, daily bool) string {
	numbered := p.Number > 0 || p.Grain == quantity.Yearly && len(quantity.Amounts(p.Label)) <= 2 && !namesMonth(p.Label)
	switch {
	case numbered || p.To.Year == 0:
		return strings.TrimPrefix(p.String(), "FY")
	case daily && p.Grain != quantity.Monthly:
		return p.To.String()
	}
	return p.Month()
}

func namesMonth(label string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(label, func(r rune) bool { return r < 'A' }), func(word string) bool {
		p, _ := quantity.ParsePeriod(word)
		return p.Grain == quantity.Monthly
	})
}

// standing ranks the columns of one period: an actual that has been filled in comes first.
func (c *column) standing() int {
	if !c.tally.inDetails {
		return -1
	}
	ranks := []quantity.Scenario{quantity.Variance, "", quantity.Budget, quantity.Forecast, quantity.Actual}
	return slices.Index(ranks, c.scenario)
}
