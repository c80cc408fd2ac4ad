package figure

import (
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// addUnits gives a computed value the currency, the scale and the scenario that all the cells of its columns have.
func (q *query) addUnits(f *fact, column *queryColumn, label rowLabel) {
	if column.units == nil {
		column.units = q.unitsOf(column)
	}
	units := column.units
	f.Scales, f.entity = units.scales, units.entity
	if len(f.Periods) == 0 && len(units.months) == 1 && len(column.Constants) == 0 {
		f.Periods = mention.PeriodsOf(units.months[0])
	}
	if f.Scenario == "" && len(column.Constants) == 0 {
		f.Scenario = units.scenario
	}
	switch {
	case label.currency != "":
		f.Currency = label.currency
	case len(units.currencies) == 1 && len(column.working.inputs) == 0: // a constant may be a rate of exchange
		f.Currency = units.currencies[0]
	case len(units.currencies) > 1 && column.Adds && !q.sql.Mentions("currenc", "ccy"):
		f.Currency = mixedCurrency
	}
	for _, filter := range column.Filters {
		code := quantity.CurrencyOf(strings.ToUpper(filter))
		if len(filter) == 3 && code != "" && f.Currency == "" && len(column.working.inputs) == 0 {
			f.Currency = code
		}
	}
}

// columnUnits is what all the cells that a column of a result may have read have in common.
type columnUnits struct {
	currencies []quantity.Currency
	scales     []int
	months     []string // as YYYY-MM, and empty for a cell that is not of one day; the first two only
	scenario   string
	entity     string
}

func (q *query) unitsOf(column *queryColumn) *columnUnits {
	units := &columnUnits{}
	var scenarios, entities []string
	for _, file := range q.files {
		for _, cell := range file.facts {
			if cell.Kind != mention.Amount || !cell.isCell() || !q.mayRead(cell) {
				continue
			}
			if cell.Currency != "" && !slices.ContainsFunc(units.currencies, cell.Currency.Agrees) &&
				isInColumn(cell, column) {
				units.currencies = append(units.currencies, cell.Currency)
			}
			if p, _ := cell.period(); len(units.months) < 2 && p.Grain == quantity.Daily && !p.Instant {
				units.months = collect.Distinct(units.months, p.Month())
			} else if len(units.months) < 2 {
				units.months = collect.Distinct(units.months, "")
			}
			units.scales = collect.Distinct(units.scales, cell.Scales...)
			scenarios, entities = collect.Distinct(scenarios, cell.Scenario), collect.Distinct(entities, cell.entity)
		}
	}
	if len(scenarios) == 1 {
		units.scenario = scenarios[0]
	}
	if len(entities) == 1 {
		units.entity = entities[0]
	}
	return units
}

// isInColumn reports whether a cell's heading is among the names that a column reads. A period's
// column goes by many names.
func isInColumn(cell *fact, column *queryColumn) bool {
	heading := term.Of(cell.Column)
	return len(heading) == 0 || slices.ContainsFunc(heading, func(t term.Term) bool {
		return slices.ContainsFunc(column.terms, t.Matches)
	})
}

// mayRead reports whether a cell is on a sheet that the query read.
func (q *query) mayRead(cell *fact) bool {
	sheet, _, isOnSheet := strings.Cut(cell.place, "!")
	return !isOnSheet || !strings.Contains(q.Location, "!") || strings.Contains(q.Location, sheet+"!")
}

// cellsOf returns the cells of the files that a value may be a copy of. Several can hold the same number.
func (q *query) cellsOf(f *fact, column *queryColumn, label rowLabel) (cells []*fact) {
	isPlain := !column.Computes && !column.Adds && len(column.Constants) == 0 && len(column.Reads) > 0
	cellCount := 0
	for _, file := range q.files {
		cellCount += len(file.facts)
	}
	// What was computed may still be a cell, as the sum of one row is, if it has too many digits to be so by chance.
	if column.Counts || !isPlain && math.Pow10(f.Digits) < 100*float64(cellCount) {
		return nil
	}
	reach := slack * math.Abs(f.Value)
	if q.sql.Mentions("round", "printf", "cast") || f.Step < 1e-5 {
		reach = f.Step / 2 * (1 + slack)
	}
	for _, file := range q.files {
		cells = append(cells, file.near(f.Kind, f.position(), reach)...)
		for _, scale := range []float64{1e3, 1e6, 1e9} { // a table may give in ones what its sheet prints in thousands
			for _, cell := range file.near(mention.Amount, f.Value/scale, reach/scale) {
				if f.Value != 0 && math.Pow10(cell.scale()) == scale {
					cells = append(cells, cell)
				}
			}
		}
	}
	cells = slices.DeleteFunc(cells, func(cell *fact) bool { return !cell.isCell() || !q.mayRead(cell) })
	narrow := func(keep func(*fact) bool) {
		if slices.ContainsFunc(cells, keep) {
			cells = slices.DeleteFunc(cells, func(cell *fact) bool { return !keep(cell) })
		}
	}
	narrow(func(cell *fact) bool { return cell.Label != "" && strings.Contains(label.text, cell.Label) })
	narrow(func(cell *fact) bool { return sharesWord(cell.Own, slices.Concat(label.read, column.terms)) })
	narrow(func(cell *fact) bool { return bestPeriod(f.Periods, cell.Periods, 0) == agrees })
	narrow(func(cell *fact) bool { return isInColumn(cell, column) })
	const mostAlike = 24
	return cells[:min(len(cells), mostAlike)]
}

// explain gives a computed value its inputs, where it is the difference or the ratio of two cells beside it.
func (q *query) explain(f *fact, before []*fact) {
	if f.Kind != mention.Amount || f.isCopy {
		return
	}
	cells := slices.DeleteFunc(slices.Clone(before), func(g *fact) bool {
		return g == nil || g.Kind != mention.Amount || g.computed != nil
	})
	for _, a := range cells[:min(len(cells), 6)] {
		for _, b := range cells[:min(len(cells), 6)] {
			change := (a.Value - b.Value) / math.Abs(b.Value)
			for k, value := range []float64{a.Value - b.Value, change, 100 * change, a.Value / b.Value,
				100 * a.Value / b.Value} {
				if a == b || math.Abs(value-f.Value) > f.Step/2*(1+slack) || f.Digits < 2 {
					continue
				}
				f.use(input{fact: a})
				f.use(input{fact: b})
				f.Periods = slices.Concat(a.Periods, b.Periods)
				if k < 3 {
					f.Role, f.Scenario = mention.Change, ""
				}
				return
			}
		}
	}
}
