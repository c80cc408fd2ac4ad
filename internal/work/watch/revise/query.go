package revise

import (
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Result finds a fact in a query's result, and returns what the same row and column hold in a later one.
func Result(f source.Fact, before, after source.Working) (string, bool) {
	column := slices.Index(before.Columns, f.Column)
	if column < 0 || !slices.Equal(before.Columns, after.Columns) {
		return "", false
	}
	var rows [][]string
	for _, row := range before.Rows {
		if _, isSame := inTermsOf(f, cellValue(row[column]), cellValue(row[column])); isSame {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return "", false
	}
	row := slices.MaxFunc(rows, func(a, b []string) int { return likeness(f, a, column) - likeness(f, b, column) })
	later := slices.DeleteFunc(slices.Clone(after.Rows), func(other []string) bool {
		return !slices.Equal(labelsOf(row, column), labelsOf(other, column))
	})
	switch {
	case slices.ContainsFunc(later, func(other []string) bool { return other[column] == row[column] }):
		return f.Value, true
	case len(later) != 1:
		return "", false
	}
	return inTermsOf(f, cellValue(row[column]), cellValue(later[0][column]))
}

func cellValue(cell string) string {
	if amount, ok := quantity.ParseAmount(cell); ok {
		return amount.Value().String()
	}
	day, _, _ := strings.Cut(cell, " ")
	return day
}

// labelsOf returns the cells that say what a row is about: those, outside one column, that are not amounts.
func labelsOf(row []string, skipped int) (labels []string) {
	for i, cell := range row {
		amount, isAmount := quantity.ParseAmount(cell)
		if i != skipped && cell != "" && (!isAmount || i == 0 && amount.YearLike()) {
			labels = append(labels, cell)
		}
	}
	return labels
}

// likeness counts what a row has in common with a fact, beside its digits.
func likeness(f source.Fact, row []string, column int) (n int) {
	own, _ := numberOf(f.Value)
	if value, _ := numberOf(cellValue(row[column])); near(value*math.Pow10(f.Scale), own, exactly) {
		n++
	}
	for _, label := range labelsOf(row, column) {
		period, isPeriod := quantity.ParsePeriod(label)
		if strings.Contains(f.Name(), label) || isPeriod && period.String() == f.Period {
			n++
		}
	}
	return n
}

// A Difference says in which periods a later file differs from an earlier one. The empty period stands for undated facts.
type Difference struct {
	earlier, later, changed map[string]bool
}

// Compare finds the periods that both files cover and in which a fact was changed, added or removed.
func Compare(earlier, later []source.Fact) Difference {
	type key struct{ subject, column, period, scenario, currency, value string }
	d := Difference{earlier: map[string]bool{}, later: map[string]bool{}, changed: map[string]bool{}}
	surplus := map[key]int{}
	count := func(facts []source.Fact, periods map[string]bool, by int) {
		for _, f := range facts {
			periods[monthOf(f.Period)] = true
			surplus[key{f.Name(), f.Column, f.Period, f.Scenario, f.Currency, f.Value}] += by
		}
	}
	count(earlier, d.earlier, 1)
	count(later, d.later, -1)
	for k, n := range surplus {
		period := monthOf(k.period)
		if n != 0 && d.earlier[period] && d.later[period] {
			d.changed[period] = true
		}
	}
	return d
}

// monthOf widens a day to its month, and leaves any other period as it is.
func monthOf(period string) string {
	const day, month = "2026-10-31", "2026-10"
	if len(period) == len(day) && strings.Count(period, "-") == 2 {
		return period[:len(month)]
	}
	return period
}

// Any reports whether anything changed.
func (d Difference) Any() bool { return len(d.changed) > 0 }

// Drops reports whether the earlier file has a period that the later one does not.
func (d Difference) Drops(period string) bool {
	return period != "" && d.earlier[monthOf(period)] && !d.later[monthOf(period)]
}

// Apart reports whether the files have no period in common.
func (d Difference) Apart() bool {
	for period := range d.earlier {
		if d.later[period] {
			return false
		}
	}
	return true
}

// SamePeriods reports whether both files cover the same periods.
func (d Difference) SamePeriods() bool {
	for period := range d.earlier {
		if !d.later[period] {
			return false
		}
	}
	return len(d.earlier) == len(d.later)
}
