package recognise

import (
	"maps"
	"regexp"
	"slices"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file has the headings that do not plainly name a month: those that can be made to, and those that never will.

var yearInName = regexp.MustCompile(`(?i)(fy[ _-]?)?\d{4,}`)

// takeYearFromName gives months that have no year that of a name such as "Budget 2027.xlsx", if they lie in one year.
func (l *list) takeYearFromName(first map[int]grid.Fact) {
	years := yearInName.FindAllString(l.Name, -1)
	if len(years) != 1 || !plausibleYear(quantity.YearOf(years[0])) {
		return
	}
	dated, last := map[int]grid.Fact{}, 0
	for _, index := range slices.Sorted(maps.Keys(first)) {
		fact := first[index]
		if fact.Period.Grain != quantity.Monthly {
			continue
		}
		if fact.Period.Year != 0 || fact.Period.To.Month < last {
			return
		}
		last = fact.Period.To.Month
		fact.Period = fact.Period.InYear(quantity.YearOf(years[0]))
		dated[index] = fact
	}
	if len(dated) > 0 {
		maps.Copy(first, dated)
		l.note("Its months have no year, so they are taken to be in %s, as in the file's name.", years[0])
	}
}

// noteUnread tells of a statement's periods that the books cannot keep, since they keep months.
// A quarter is not spread over its months: that would make up figures.
func (l *list) noteUnread(first map[int]grid.Fact, read map[int]monthColumn) {
	isReport := statementTitle.MatchString(l.Caption.Report)
	if !isReport && !planTitle.MatchString(l.about()) {
		return
	}
	months := map[book.Month]bool{}
	for _, column := range read {
		months[column.month] = true
	}
	var quarters []string
	yearless := false
	for _, index := range slices.Sorted(maps.Keys(first)) {
		p := first[index].Period
		yearless = yearless || p.Grain == quantity.Monthly && p.Year == 0
		isCovered := len(read) > 0 && (!p.Dated() || months[book.MonthOf(p.To.Time())] || months[book.MonthOf(p.From.Time())])
		if p.Grain == quantity.Quarterly && !isCovered {
			quarters = append(quarters, keep(p.Label))
		}
	}
	switch {
	case len(quarters) > 0:
		l.note("Its quarters, from %q on, are not in the books, which keep months. They can still be queried. "+
			"Export it with a column for each month to have them here.", quarters[0])
	case len(read) > 0:
	case yearless:
		l.note("Its months have no year. Write it in their headings, as in Jan 2027.")
	case isReport && l.Caption.Period.Grain != quantity.Monthly:
		l.note("%q has no column for each month. Export it again with its columns by month.", keep(l.Caption.Report))
	}
}

// noteNoMonths remembers a statement from which no month could be read, in case the file has no other.
func (l *list) noteNoMonths() {
	const looked = 1000
	count := 0
	for fact := range l.Facts {
		keys := keysOf(append([]string{fact.Measure}, fact.Subject...))
		isResult := func(key string) bool {
			return slices.Contains(labels[book.Revenue], key) || slices.Contains(labels[book.NetIncome], key)
		}
		l.lacksMonths = l.lacksMonths || slices.ContainsFunc(keys, isResult)
		count++
		if l.lacksMonths || count == looked {
			return
		}
	}
}

const noMonths = "It has no figures by month, and the books keep months: a quarter or a year is not spread over them. " +
	"It can still be queried. Export it with a column for each month, headed as in Jan 2027."
