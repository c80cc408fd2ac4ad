package recognise

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file reads a table with months across into lines, before anything is known of what they are.

// maxLines is the most that a statement has. Only a table of customers is longer.
const maxLines = 2000

// A row is a line while it is read.
type row struct {
	book.Line
	index    int
	currency string
	key      string // its label, for matching: see keyOf
}

// A slot is one month of one scenario.
type slot struct {
	month    book.Month
	scenario string
}

// A monthColumn is a column that holds a slot's figures.
type monthColumn struct {
	slot
	index   int
	through book.Day
	rank    int // which of a slot's columns is the one to read: the highest
}

var (
	// These head a column that compares others, or adds up several months.
	comparison   = regexp.MustCompile(`(?i)over budget|under budget|varian|change|diff|remaining|ytd|year to date|%`)
	totalOfMoney = regexp.MustCompile(
		`^(grand_|sub_?)?total(_(net_|recurring_|monthly_)*(revenue|sales|income|[am]rr|customers|amount))?$`,
	)
	byCustomer = regexp.MustCompile(`(?i)\b(by|per) (customer|client|contact)|customer (revenue|mrr|sales)`)
)

// readAcross reads a statement, or revenue with a row for each customer.
func (r *reader) readAcross(l *list) {
	ofCustomers := l.find(customerNames) != absent || byCustomer.MatchString(l.Titles+" "+l.sheet.Name)
	if len(l.ofType(grid.Number)) == 0 || l.Len > maxLines && !ofCustomers {
		return
	}
	var rows []row
	if dates := l.find("month period date"); dates != absent && !ofCustomers && len(l.ofType(grid.Text)) <= 1 {
		rows = l.rowsDown()
	}
	if len(rows) == 0 {
		first := l.firstFacts()
		columns := l.monthColumns(first)
		rows = l.rowsAcross(columns)
		l.noteUnread(first, columns)
	}
	switch {
	case len(rows) == 0:
		l.noteNoMonths()
	case ofCustomers && l.Caption.Report == "" && !isStatement(rows):
		l.readCustomersAcross(rows)
	default:
		l.readStatement(rows)
	}
}

// firstFacts returns each column's first amount, by the column's index.
func (l *list) firstFacts() map[int]grid.Fact {
	first := map[int]grid.Fact{}
	for fact := range l.Facts {
		if _, seen := first[fact.Column]; !seen && fact.Date == "" && fact.Unit == "" {
			first[fact.Column] = fact
		}
	}
	l.takeYearFromName(first)
	return first
}

// monthColumns returns the one column to read for each month and scenario, by its index.
func (l *list) monthColumns(first map[int]grid.Fact) map[int]monthColumn {
	daysAreMonths := l.daysAreMonths(first)
	candidates := map[slot][]monthColumn{}
	for _, index := range slices.Sorted(maps.Keys(first)) {
		if column, ok := l.monthColumnOf(first[index], daysAreMonths); ok {
			candidates[column.slot] = append(candidates[column.slot], column)
		}
	}
	columns := map[int]monthColumn{}
	for _, all := range candidates {
		best := slices.MaxFunc(all, func(a, b monthColumn) int { return cmp.Compare(a.rank, b.rank) })
		// Several departments, or several weeks, with no total cannot be told from each other.
		if len(all) == 1 || best.rank > 0 {
			columns[best.index] = best
		}
	}
	return columns
}

// daysAreMonths reports whether a heading such as "31 Oct 2026" stands for its month, and not for a year or a week.
func (l *list) daysAreMonths(columns map[int]grid.Fact) bool {
	days := map[book.Month]quantity.Day{}
	for _, fact := range columns {
		if p := fact.Period; p.Grain == quantity.Daily && p.Dated() {
			month := book.MonthOf(p.To.Time())
			if other, seen := days[month]; seen && other != p.To {
				return false
			}
			days[month] = p.To
		}
	}
	return len(days) > 1 && hasNeighbours(days) || l.Caption.Balances || l.Caption.Period.Grain == quantity.Monthly
}

func (l *list) monthColumnOf(fact grid.Fact, daysAreMonths bool) (monthColumn, bool) {
	p := fact.Period
	if !p.Known() && (fact.Scenario != "" || fact.Measure == "") {
		p = l.Caption.Period
	}
	scenario, usable := scenarioOf(fact.Scenario)
	if !usable || !p.Dated() || !plausibleYear(p.To.Year) || comparison.MatchString(fact.Heading) {
		return monthColumn{}, false
	}
	from, to := book.DayOf(p.From.Time()), book.DayOf(p.To.Time())
	column := monthColumn{slot: slot{to.Month(), scenario}, index: fact.Column}
	switch {
	case l.Caption.Balances && (p.Grain != quantity.Daily || p.To.Day > 1):
		column.through = to
	case p.Grain == quantity.Daily && !daysAreMonths:
		return column, false
	case p.Grain == quantity.Daily:
	case from != column.month.First():
		return column, false
	default:
		column.through = to
	}
	if covers := l.Caption.Period; covers.Dated() && covers.Grain == quantity.Spanning {
		if end := book.DayOf(covers.To.Time()); end.Month() == column.month {
			column.through = end
		}
	}
	if column.through == column.month.Last() {
		column.through = 0
	}
	if fact.Across {
		column.rank = 1
	} else if fact.Measure == "" && column.through == 0 {
		column.rank = 2
	}
	return column, true
}

// scenarioOf returns a scenario as books keep it, and whether they keep it at all.
func scenarioOf(s quantity.Scenario) (string, bool) {
	switch {
	case s == "", s == quantity.Actual, s == quantity.Budget, s == quantity.Forecast:
		return string(s), true
	case strings.HasPrefix(string(s), "base"):
		return string(quantity.Forecast), true
	}
	return "", false
}

func (l *list) rowsAcross(columns map[int]monthColumn) (rows []row) {
	if len(columns) == 0 {
		return nil
	}
	periods := map[[2]string]quantity.Day{}
	for fact := range l.Facts {
		column, wanted := columns[fact.Column]
		scenario, usable := scenarioOf(fact.Scenario)
		if !wanted || fact.Date != "" || len(fact.Subject) == 0 || !usable {
			continue
		}
		// A line that comes again for another month is of a list, whose columns have no month of their own.
		line := [2]string{fact.Field, strings.Join(fact.Subject, "\n")}
		if period, seen := periods[line]; seen && period != fact.Period.To {
			return nil
		}
		if len(rows) <= maxLines {
			periods[line] = fact.Period.To
		}
		if len(rows) == 0 || rows[len(rows)-1].index != fact.Row {
			rows = append(rows, newRow(fact, fact.Row, fact.Subject))
		}
		last := &rows[len(rows)-1]
		last.Figures = append(last.Figures, figureOf(fact, slot{column.month, scenario}, column.through))
	}
	// "Ending balance" is that of the last section, such as Cash, or else of the sheet.
	section := l.sheet.Name
	for i, r := range rows {
		if n := len(r.Path); n > 1 {
			section = r.Path[n-2]
		}
		rows[i].key = cmp.Or(balanceKey(section+" "+r.Label()), r.key)
	}
	return rows
}

// rowsDown reads a table with a row for each month and a column for each measure.
func (l *list) rowsDown() (rows []row) {
	seen, days := map[[2]int]bool{}, map[book.Month]bool{}
	for fact := range l.Facts {
		scenario, usable := scenarioOf(fact.Scenario)
		p := fact.Period
		if !usable || fact.Date != "" || fact.Measure == "" || p.Grain < quantity.Monthly || !plausibleYear(p.To.Year) {
			continue
		}
		month := book.MonthOf(p.To.Time())
		at := [2]int{fact.Column, int(month)}
		if seen[at] {
			return nil // its rows are records, and not months
		}
		seen[at] = true
		if p.Grain == quantity.Daily {
			days[month] = true
		}
		i := slices.IndexFunc(rows, func(r row) bool { return r.index == fact.Column })
		if i < 0 {
			i, rows = len(rows), append(rows, newRow(fact, fact.Column, []string{fact.Measure}))
		}
		rows[i].Figures = append(rows[i].Figures, figureOf(fact, slot{month, scenario}, 0))
	}
	if len(days) > 0 && !hasNeighbours(days) && !l.Caption.Balances && newStatement(rows).hasAny(book.Revenue, book.NetIncome) {
		return nil // its days end quarters or years
	}
	return rows
}

func newRow(fact grid.Fact, index int, path []string) row {
	r := row{Line: book.Line{Total: fact.Total}, index: index, currency: string(fact.Currency)}
	for _, part := range path {
		r.Path = append(r.Path, keep(part))
	}
	r.key = keyOf(r.Label())
	if fact.Unit == quantity.Percent {
		r.Unit = "%"
	} else if counted.MatchString(r.key) {
		r.Unit = "count"
	}
	return r
}

func figureOf(fact grid.Fact, at slot, through book.Day) book.Figure {
	amount := fact.Value.InexactFloat64()
	if fact.Unit == quantity.Percent {
		amount *= 100
	}
	return book.Figure{
		Month:    at.month,
		Scenario: at.scenario,
		Amount:   amount,
		Through:  through,
		Places:   []string{fact.Place},
	}
}

func (l *list) readCustomersAcross(rows []row) {
	numbers := l.ofType(grid.Number)
	found := l.newCharges(book.CustomerRevenue, numbers[0])
	found.LastColumn = l.Columns[numbers[len(numbers)-1]].Index
	about := l.Titles + " " + l.sheet.Name + " " + l.Name
	found.IsRevenue = revenueWords.MatchString(about) && !strings.Contains(strings.ToLower(about), "mrr")
	customers := map[int]string{}
	if column := l.find(customerNames); column != absent {
		for record := range l.Rows {
			customers[record.Index] = textIn(record, column)
		}
	}
	sections := map[string]bool{}
	for i, r := range rows {
		for _, key := range keysOf(r.Path[:len(r.Path)-1]) {
			sections["total_"+key] = true
		}
		// "Total Logistics Co" is a customer, unless it closes a section of that name.
		namedLikeTotal := strings.HasPrefix(r.key, "total_") || strings.HasPrefix(r.key, "sum_")
		if r.Total && namedLikeTotal && i < len(rows)-1 && !sections[r.key] && !totalOfMoney.MatchString(r.key) {
			r.Total = false
		}
		if isMeasure(keyOf(cmp.Or(customers[r.index], r.Label()))) {
			continue
		}
		for _, f := range r.Figures {
			isPlan := f.Scenario != "" && f.Scenario != string(book.Actual)
			if r.Total || r.Unit == "%" || isPlan || f.Amount == 0 {
				continue
			}
			found.add(
				cmp.Or(customers[r.index], r.Label()),
				r.currency,
				book.Charge{From: f.Month, To: f.Month, Monthly: f.Amount},
			)
			if f.Month > found.Last {
				found.Last, found.Through = f.Month, f.Through
			}
		}
	}
	l.addBilling(found)
}
