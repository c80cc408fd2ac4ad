package recognise

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file reads a statement that is laid out as a long list, with a row for each month and account.

// What such lists call their columns, the best name first.
const (
	monthNames   = "month period year_month fiscal_month fiscal_period posting_period month_end period_end date monat periode"
	accountNames = "account_name account_description account gl_account line_item line item metric measure " +
		"konto position category name description"
	sectionNames = "account_type account_class section account_group account_category type group category"
)

var (
	amountHeading = regexp.MustCompile(`^(net_|total_|closing_)?(amount|value|balance|total|betrag|wert)?$`)
	// wholeOfParts names the row that adds up an account's departments, or whatever else it is split by.
	wholeOfParts = regexp.MustCompile(`(?i)^(total|all|consolidated)\b`)
)

// A listed is one entity's statement in one currency, while its list is read.
type listed struct {
	entity, currency string
	rows             []*row
	byPath           map[string]*row
	wholes           map[*row][]slot // those that a row of the list gives whole

	last      *row
	lastMonth book.Month
}

// readLong reads a list with a month, an account and an amount in each row.
func (l *list) readLong() bool {
	account := l.findOf(grid.Text, accountNames)
	if account == absent || l.find(monthNames) == absent {
		return false
	}
	months := l.monthsOfRows()
	if len(months) == 0 {
		return false
	}
	var all []*listed
	unread := 0
	for fact := range l.Facts {
		scenario, usable := scenarioOf(fact.Scenario)
		path := l.pathAt(fact.Row, account)
		if !usable || fact.Date != "" || !amountHeading.MatchString(columnName(fact.Measure)) {
			continue
		}
		if months[fact.Row] == 0 || path == nil {
			if !fact.Total {
				unread++
			}
			continue
		}
		s := listedFor(&all, fact)
		s.add(fact, path, slot{months[fact.Row], scenario}, l.isWhole(fact.Row, account))
		if len(s.rows) > maxLines {
			return false
		}
	}
	// A list of customers may have a row of total revenue too.
	before := len(l.content.Statements)
	for _, s := range all {
		rows := s.lines()
		if l.find(customerNames) == absent || isStatement(rows) {
			own := *l
			own.Caption.Entity, own.Caption.Currency = s.entity, quantity.Currency(s.currency)
			own.Mismatches = nil // its totals are of a month, and not of the rows above them
			own.readStatement(rows)
		}
	}
	if len(l.content.Statements) == before {
		return false
	}
	if unread > 0 {
		l.note("%d amounts lack a month or an account, and are left out.", unread)
	}
	l.passOnWarnings(l.ofType(grid.Number)...)
	return true
}

// monthsOfRows returns each row's month, by its index in the sheet. It returns none unless the dates name months.
func (l *list) monthsOfRows() map[int]book.Month {
	column, year := l.find(monthNames), l.find("year jahr")
	months, days, read := map[int]book.Month{}, map[book.Month]book.Day{}, map[string]book.Day{}
	for r := l.Top; r < min(l.Bottom+marginRows, l.sheet.Len()); r++ { // its last rows may be totals
		at := grid.Row{Index: r}
		text := l.written(at, column)
		if year != absent && !strings.Contains(text, l.written(at, year)) {
			text = l.written(at, year) + "-" + strings.Repeat("0", max(0, 2-len(text))) + text
		}
		day, known := read[text]
		if !known {
			day = monthsDay(text)
			read[text] = day
		}
		if day == 0 {
			continue
		}
		if other, seen := days[day.Month()]; seen && other != day || day != day.Month().First() && day != day.Month().Last() {
			return nil // its rows are transactions
		}
		months[r], days[day.Month()] = day.Month(), day
	}
	areDays := slices.ContainsFunc(slices.Collect(maps.Values(days)), func(day book.Day) bool { return day != day.Month().First() })
	if (areDays || l.Columns[column].Type == grid.Date) && !l.Caption.Balances && !hasNeighbours(days) {
		return nil
	}
	return months
}

// monthsDay is parseDay for a text that stands for a month, so that 01/07/2026 and 07/01/2026 are both 1 July.
func monthsDay(text string) book.Day {
	if serialDay.MatchString(text) {
		return fromSerial(text)
	}
	date, ok := quantity.ParseDate(text)
	if !ok || !date.Doubtful {
		return parseDay(text)
	}
	day := date.In(quantity.DayFirst)
	if day.Day != 1 {
		day = date.In(quantity.MonthFirst)
	}
	return book.DayOf(day.Time())
}

// hasNeighbours reports whether some months are one alone or follow each other, as the ends of quarters and years do not.
func hasNeighbours[T any](months map[book.Month]T) bool {
	for month := range months {
		if _, next := months[month+1]; next {
			return true
		}
	}
	return len(months) == 1
}

// pathAt returns a row's section, if the list has a column for it, and its account.
func (l *list) pathAt(index, account int) []string {
	at := grid.Row{Index: index}
	// A name that is typed in every row may differ in the form of its letters or a last full stop.
	text := func(column int) string { return strings.TrimSuffix(norm.NFKC.String(l.written(at, column)), ".") }
	name, section := text(account), ""
	if column := l.findOf(grid.Text, sectionNames); column != absent && column != account {
		section = text(column)
	}
	switch {
	case name == "":
		return nil
	case section == "" || section == name || quantity.ScenarioOf(section) != "":
		return []string{name}
	}
	return []string{section, name}
}

func (l *list) isWhole(index, account int) bool {
	return slices.ContainsFunc(l.ofType(grid.Text), func(column int) bool {
		return column != account && wholeOfParts.MatchString(l.written(grid.Row{Index: index}, column))
	})
}

// listedFor returns the statement of a fact's entity and currency.
func listedFor(all *[]*listed, fact grid.Fact) *listed {
	for _, s := range *all {
		if s.entity == fact.Entity && fact.Currency.Agrees(quantity.Currency(s.currency)) {
			s.currency = cmp.Or(s.currency, string(fact.Currency))
			return s
		}
	}
	s := &listed{entity: fact.Entity, currency: string(fact.Currency), byPath: map[string]*row{}, wholes: map[*row][]slot{}}
	*all = append(*all, s)
	return s
}

// add gives a line a figure. The rows of one account and month, such as its departments', are added up.
func (s *listed) add(fact grid.Fact, path []string, at slot, isWhole bool) {
	key := strings.ToLower(strings.Join(path, "\n"))
	line := s.byPath[key]
	if line == nil {
		line = new(newRow(fact, fact.Row, path))
		line.Total = line.Total || strings.HasPrefix(line.key, "total_")
		// An account that earlier months lack stands after its neighbour, and so before its total.
		place := len(s.rows)
		if s.lastMonth == at.month {
			place = slices.Index(s.rows, s.last) + 1
		}
		s.rows, s.byPath[key] = slices.Insert(s.rows, place, line), line
	}
	s.last, s.lastMonth = line, at.month
	figure := figureOf(fact, at, 0)
	switch i := indexOf(line.Figures, at); {
	case i < 0:
		line.Figures = append(line.Figures, figure)
	case isWhole:
		line.Figures[i] = figure
	case line.Unit != "%" && !slices.Contains(s.wholes[line], at):
		line.Figures[i].Amount += figure.Amount
		line.Figures[i].Places = append(line.Figures[i].Places, figure.Places...)
	}
	if isWhole {
		s.wholes[line] = append(s.wholes[line], at)
	}
}

func (s *listed) lines() []row {
	rows := make([]row, len(s.rows))
	for i, line := range s.rows {
		slices.SortStableFunc(line.Figures, func(a, b book.Figure) int { return cmp.Compare(a.Month, b.Month) })
		rows[i] = *line
	}
	return rows
}
